package shop;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class PricesTest {
    @Test
    public void aRefundIsNotFree() {
        assertFalse(Prices.isFree(-1));
    }

    @Test
    public void onlyNothingIsFree() {
        assertTrue(Prices.isFree(0));
        assertFalse(Prices.isFree(1));
    }
}
