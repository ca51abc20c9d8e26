package shop;

final class Prices {
    static boolean isFree(int price) {
        return price == 0;
    }

    static String format(int amount) {
        StringBuilder text = new StringBuilder();
        text.append(amount / 100);
        text.append('.');
        text.append(String.format("%02d", amount % 100));
        return text.toString();
    }

    static int taxOn(int net) {
        int tenths = net * 2;
        int rounded = (tenths + 5) / 10;
        return rounded;
    }
}
