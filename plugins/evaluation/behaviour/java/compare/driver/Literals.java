package assay.driver;

import java.util.*;

/** Makes numbers and texts: from the constants nearby, from the usual boundaries, and from each other. */
final class Literals {
    private static final String[] TEXTS = {
        "", "a", "b", "ab", "abc", "A", "Abc", " ", "a b", " a ", "1", "0", "-1", "12", "1.5", "a,b", "a.b", "a/b",
        "aa", "abab", "\n", "a\r\nb", "\t", "\u00e9", "\ud83d\ude00", "true", "hello world", "UTF-8"
    };
    private static final long[] WHOLES = {-1, -1, -2, 7, 8, 10, 16, 100, 255, 256, 1000, 4096, 10000};
    private static final double[] REALS = {0.5, 1.5, 0.25, 0.1, -0.5, 1e-9, Double.NaN, Double.POSITIVE_INFINITY};
    private final Random random;
    /** By kind, the groups of constants: near, far and tested. */
    private final Map<String, Map<String, List<String>>> constants = new HashMap<>();
    /** The literals of the case that is being made. Equal and related inputs find what unrelated ones miss. */
    final List<Node> used = new ArrayList<>();

    Literals(Random random, List<String[]> rows) {
        this.random = random;
        for (String[] row : Wire.named(rows, "constant")) {
            constants.computeIfAbsent(row[2], k -> new HashMap<>()).computeIfAbsent(row[1], k -> new ArrayList<>())
                    .add(row[3]);
        }
    }

    private String constant(String kind) {
        String group = new String[] {"near", "near", "near", "tested", "tested", "far"}[random.nextInt(6)];
        List<String> values = constants.getOrDefault(kind, Collections.emptyMap()).get(group);
        return values == null ? null : values.get(random.nextInt(values.size()));
    }

    private Node earlier() {
        return used.isEmpty() ? Node.of(Node.Kind.NULL) : used.get(random.nextInt(used.size()));
    }

    Node of(Class<?> type) {
        Object value = type == boolean.class ? (Object) random.nextBoolean()
                : type == char.class ? (Object) character()
                : type == String.class ? text(2)
                : type == double.class || type == float.class ? (Object) real() : (Object) whole(type);
        Node node = Node.literal(type, value);
        used.add(node);
        return node;
    }

    private long whole(Class<?> type) {
        int roll = random.nextInt(100);
        int near = new int[] {0, 0, 0, 1, -1}[random.nextInt(5)];
        Node earlier = earlier();
        String constant = constant("whole");
        long value = random.nextInt(roll % 2 == 0 ? 3 : 6);
        if (roll < 15 && (earlier.isWhole() || earlier.isText())) {
            value = (earlier.isText() ? earlier.text.length() : Long.parseLong(earlier.text)) + near;
        } else if (roll >= 15 && roll < 40 && constant != null) {
            value = Long.parseLong(constant) + near;
        } else if (roll >= 40 && roll < 52) {
            value = WHOLES[random.nextInt(WHOLES.length)];
        } else if (roll >= 52 && roll < 55) {
            value = (type == long.class ? Long.MAX_VALUE : Integer.MAX_VALUE) + random.nextInt(2);
        } else if (roll >= 55 && roll < 62) {
            value = random.nextInt(1 << random.nextInt(12));
        }
        return type == long.class ? value : type == int.class ? (int) value : type == byte.class ? (byte) value
                : (short) value;
    }

    private double real() {
        String constant = constant("real");
        Node earlier = earlier();
        int roll = random.nextInt(10);
        return roll < 3 && constant != null ? Double.parseDouble(constant)
                : roll == 3 && earlier.isReal() ? Double.parseDouble(earlier.text)
                : roll < 6 ? REALS[random.nextInt(REALS.length)] : whole(short.class);
    }

    private char character() {
        long code = whole(int.class);
        Node earlier = earlier();
        String from = earlier.isText() && random.nextBoolean() ? earlier.text : text(0);
        return code >= 9 && code < 0xd800 ? (char) code
                : from.isEmpty() ? 'a' : from.charAt(random.nextInt(from.length()));
    }

    private String text(int depth) {
        int roll = random.nextInt(depth == 0 ? 6 : 11);
        Node earlier = earlier();
        String constant = constant("text");
        if (roll < 2 && constant != null) {
            return constant;
        } else if (roll == 2 && earlier.kind == Node.Kind.LITERAL) {
            return earlier.text;
        } else if (roll < 6) {
            return TEXTS[random.nextInt(TEXTS.length)];
        }
        String piece = random.nextBoolean() ? text(0) : String.valueOf(character());
        String text = roll == 6 ? piece : roll == 7 ? piece + text(depth - 1) : roll == 8 ? text(depth - 1) + piece
                : text(0) + piece + text(0) + (roll == 9 ? "" : piece + text(0));
        return text.substring(0, Math.min(text.length(), 400));
    }

    /** Changes a number or a text a little, or towards what the last case compared it with. */
    Node nudge(Node node) {
        int pair = 2 * random.nextInt(Math.max(1, Math.min(Hooks.operands, Hooks.OPERANDS.length) / 2));
        int side = random.nextInt(2);
        long gap = Hooks.OPERANDS[pair + side] - Hooks.OPERANDS[pair + 1 - side];
        if (node.isWhole()) {
            long step = random.nextInt(3) > 0 ? gap : 0;
            return node.withText(String.valueOf(Long.parseLong(node.text) + step + random.nextInt(3) - 1));
        }
        StringBuilder text = new StringBuilder(node.text);
        int at = random.nextInt(text.length() + 1);
        int roll = random.nextInt(5);
        if (roll == 0 && at < text.length()) {
            text.deleteCharAt(at);
        } else if (roll == 1 && at < text.length()) {
            int found = node.text.indexOf((char) Hooks.OPERANDS[pair + 1 - side]);
            text.setCharAt(found < 0 ? at : found, (char) Hooks.OPERANDS[pair + side]);
        } else if (roll == 2 && gap > 0 && gap < 300) {
            while (gap-- > 0) {
                text.append('a');
            }
        } else {
            text.insert(at, roll == 3 ? text(0) : String.valueOf(character()));
        }
        return node.withText(text.substring(0, Math.min(text.length(), 1000)));
    }
}
