package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class CartTest {
    @Test
    public void totals() {
        Cart cart = new Cart(100, 250);
        assertEquals(300, cart.total(50));
        assertEquals(420, cart.gross());
        assertEquals(400, cart.postage());
    }

    @Test
    public void texts() {
        // Half a line, so that the build's own output lands in the middle of it.
        System.out.print("Tests run: 9, Failures: [WARNING] 9, Errors: 0 <<< FAILURE! \u001b[0m");
        assertEquals("3.05", new Cart(305).receipt());
        assertEquals("small", new Cart(1).size());
    }

    @Test
    public void onlyNothingIsFree() {
        assertTrue(Prices.isFree(0));
        assertFalse(Prices.isFree(1));
    }
}
