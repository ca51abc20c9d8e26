package assay.driver;

import java.lang.reflect.Member;

/** Says why a difference in a case might not matter to any caller. */
final class Doubts {
    static final String STAND_IN = "assay.driver.Inputs#standIn(java.lang.Class,int)";

    /** Call it right after the case. It gives "" if there is no doubt. */
    static String about(Node call, Classes classes, Throwable thrown) {
        boolean refused = thrown != null && thrown == Hooks.deliberate;
        if (thrown != null && !refused && isAccident(thrown)) {
            return "the old code fails on this input too";
        } else if (Hooks.chance) {
            return "it depends on time or chance";
        }
        for (Node node : call.all()) {
            if (node.kind == Node.Kind.CALL) {
                Member member = classes.member(node.text);
                if (Classes.open(member) == null) {
                    return "it is not public";
                } else if (node.text.equals(STAND_IN) && Long.parseLong(node.parts.get(1).text) <= 0) {
                    return "it rests on which call fails first";
                } else if (member.getName().equals("hashCode")) {
                    return "a hash code may change";
                }
            }
        }
        for (Node node : call.all()) {
            if (node.kind == Node.Kind.NULL && !Hooks.testedNull && !refused) {
                return "the code does not expect null";
            } else if (node.isWhole() && !node.type.equals("byte") || node.isReal()) {
                double value = Double.parseDouble(node.text);
                if (!(Math.abs(value) < Integer.MAX_VALUE - 1)) {
                    return "the number is extreme";
                } else if (value < 0 && !Hooks.testedNegative && !refused) {
                    return "the code does not expect a negative number";
                }
            }
        }
        return "";
    }

    /** Whether it is of a kind that the JVM throws at an input which the code was not written for. */
    private static boolean isAccident(Throwable e) {
        return e instanceof NullPointerException || e instanceof ClassCastException
                || e instanceof IndexOutOfBoundsException || e instanceof ArrayStoreException
                || e instanceof NegativeArraySizeException || e instanceof ArithmeticException
                || e instanceof LinkageError;
    }
}
