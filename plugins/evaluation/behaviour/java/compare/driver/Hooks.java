package assay.driver;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** What the project's instrumented code calls. */
public final class Hooks {
    static final int STEPS = 100_000;
    static final int EQ = 0, NE = 1, LT = 2, GE = 3, GT = 4, LE = 5;
    /** The sites of one condition, as offsets from the first. */
    static final int NEGATED = 0, ALWAYS = 1, NEVER = 2, SHIFTED = 3, EQUAL = 4;

    /** JaCoCo's probes, by class. */
    static final Map<String, boolean[]> PROBES = new HashMap<>();
    /** Pairs of numbers that were compared lately. Putting one in place of the other turns a condition. */
    static final long[] OPERANDS = new long[64];
    static int operands;

    static BitSet reached = new BitSet();
    /** The site whose mutant is switched on, or -1. */
    static int mutant = -1;
    static volatile String limit;
    static int steps, refills;
    static Throwable deliberate;
    static boolean chance, testedNull, testedNegative;

    /** Ends a case. */
    static final class Stop extends Error {
        private static final long serialVersionUID = 1;

        Stop() {
            super(null, null, false, false);
        }
    }

    /** Marks the case as ended, even if its code catches the error. */
    static Stop limit(String what) {
        if (limit == null) {
            limit = what;
        }
        steps = 0;
        return new Stop();
    }

    public static void step() {
        if (--steps >= 0) {
            return;
        }
        if (++refills > 500 || !Guard.initialising()) {
            throw limit("does not end");
        }
        steps = STEPS;
    }

    public static synchronized boolean[] probes(String name, int count) {
        return PROBES.computeIfAbsent(name, n -> new boolean[count]);
    }

    public static boolean on(int site) {
        reached.set(site);
        return site == mutant;
    }

    public static void met(int a, int b, int site) {
        if (a == b) {
            reached.set(site);
        }
    }

    public static boolean compare(int a, int b, int operator, int site) {
        note(a, b);
        boolean holds = operator <= NE ? a == b : operator <= GE ? a < b : a > b;
        holds ^= operator % 2 == 1;
        if (a == b && operator > NE) {
            reached.set(site + EQUAL);
            holds ^= on(site + SHIFTED);
        }
        return holds ^ (on(site + NEGATED) | on(site + (holds ? NEVER : ALWAYS)));
    }

    public static int compare(long a, long b) {
        note(a, b);
        return Long.compare(a, b);
    }

    private static void note(long a, long b) {
        int last = (operands - 2) & (OPERANDS.length - 1);
        if (a != b && (OPERANDS[last] != a || OPERANDS[last + 1] != b)) {
            OPERANDS[operands++ & (OPERANDS.length - 1)] = a;
            OPERANDS[operands++ & (OPERANDS.length - 1)] = b;
        }
    }

    public static int differ(Object a, Object b) {
        return a == b ? 0 : 1;
    }

    public static int vary(int value, int site) {
        return on(site) ? value ^ 1 : value;
    }

    public static long vary(long value, int site) {
        return on(site) ? value + 1 : value;
    }

    public static float vary(float value, int site) {
        return on(site) ? value + 1 : value;
    }

    public static double vary(double value, int site) {
        return on(site) ? value + 1 : value;
    }

    public static String vary(String value, int site) {
        return on(site) ? value + "s" : value;
    }

    public static void tested(Object parameter) {
        testedNull |= parameter == null;
    }

    public static void tested(int parameter) {
        testedNegative |= parameter < 0;
    }

    public static void thrown(Throwable e) {
        deliberate = e;
    }

    public static void chance() {
        chance = true;
    }
}
