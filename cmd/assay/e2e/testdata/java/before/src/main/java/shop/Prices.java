package shop;

final class Prices {
    static boolean isFree(int price) {
        return price == 0;
    }

    static int shipping(int parcels) {
        int fee = 300;
        fee += parcels * 50;
        return Math.min(fee, 900);
    }
}
