package shop;

public class Cart {
    private final int[] cents;

    public Cart(int... cents) {
        this.cents = cents;
    }

    public int total(int discount) {
        int sum = subtotal();
        return Math.max(0, sum - discount);
    }

    private int subtotal() {
        int sum = 0;
        for (int price : cents) {
            sum += price;
        }
        return sum;
    }

    public String size() {
        if (cents.length > 3 && cents[0] > 0) {
            return "large";
        }
        return "small";
    }

    public String receipt() {
        int amount = total(0);
        return Prices.format(amount);
    }

    public int gross() {
        return total(0) + Prices.taxOn(total(0));
    }

    public int postage() {
        int parcels = cents.length;
        int fee = 300;
        fee += parcels * 50;
        return Math.min(fee, 900);
    }
}
