package shop;

public class Cart {
    private final int[] cents;

    public Cart(int... cents) {
        this.cents = cents;
    }

    public int total(int discount) {
        int sum = 0;
        for (int price : cents) {
            sum += price;
        }
        return Math.max(0, sum - discount);
    }

    public String size() {
        if (isLarge()) {
            return "large";
        }
        return "small";
    }

    private boolean isLarge() {
        return cents.length > 3 && cents[0] > 0;
    }

    public String receipt() {
        int amount = total(0);
        StringBuilder text = new StringBuilder();
        text.append(amount / 100);
        text.append('.');
        text.append(String.format("%02d", amount % 100));
        return text.toString();
    }

    static int tax(int net) {
        int tenths = net * 2;
        int rounded = (tenths + 5) / 10;
        return rounded;
    }

    public int gross() {
        return total(0) + tax(total(0));
    }

    public int postage() {
        int parcels = cents.length;
        return Prices.shipping(parcels);
    }
}
