package shop;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class PricesTest {
    @Test
    public void aRefundIsNotFree() {
        assertFalse(Prices.isFree(-1));
    }
}
