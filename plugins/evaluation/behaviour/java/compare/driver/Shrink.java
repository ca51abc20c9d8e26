package assay.driver;

import java.util.ArrayList;
import java.util.List;

/** Lists cases that are a little simpler than one, the boldest first. */
final class Shrink {
    private static final int MAX_CANDIDATES = 300;

    static List<Node> candidates(Node call) {
        List<Node> found = new ArrayList<>();
        for (Node node : call.all()) {
            if (node != call && node.kind == Node.Kind.CALL && !node.text.matches("(java|assay)\\..*")
                    && node.all().stream().noneMatch(n -> n.kind == Node.Kind.SELF)) {
                found.add(node);
            }
        }
        for (Node node : call.all()) {
            simpler(node).forEach(other -> found.add(call.replace(node, other)));
        }
        return found.subList(0, Math.min(found.size(), MAX_CANDIDATES));
    }

    private static List<Node> simpler(Node node) {
        List<Node> found = new ArrayList<>();
        String text = node.text;
        if (node.kind == Node.Kind.ARRAY || node.kind == Node.Kind.WITH) {
            int first = node.kind == Node.Kind.WITH ? 1 : 0;
            if (node.parts.size() > first) {
                found.add(node.withParts(node.parts.subList(0, first)));
            }
            for (int i = first; i < node.parts.size(); i++) {
                List<Node> parts = new ArrayList<>(node.parts);
                parts.remove(i);
                found.add(node.withParts(parts));
            }
        } else if (node.isWhole()) {
            long n = Long.parseLong(text);
            for (long other : new long[] {0, 1, -n, n / 2, n - Long.signum(n)}) {
                if (Math.abs((double) other) < Math.abs((double) n) || n < 0 && other > 0) {
                    found.add(node.withText(String.valueOf(other)));
                }
            }
        } else if (node.isReal() && !text.equals("0.0") && !text.equals("1.0")) {
            found.add(node.withText("0.0"));
            found.add(node.withText("1.0"));
        } else if (node.isText() && !text.isEmpty()) {
            found.add(node.withText(""));
            for (int size = (text.length() + 1) / 2; size > 0; size = text.length() / size > 8 ? 0 : size / 2) {
                for (int at = 0; at + size <= text.length(); at += size) {
                    found.add(node.withText(text.substring(0, at) + text.substring(at + size)));
                }
            }
        }
        return found;
    }
}
