package assay.driver;

import java.util.BitSet;

/** A place on a differing line where something must be seen to happen. */
final class Site {
    enum Need {
        /** It only tells which cases bear on a target. */
        NOTHING,
        /** Some case must reach it. */
        REACHED,
        /** Some case must reach it, if one evaluates its condition. */
        BOUNDARY,
        /** If a case reaches it, some case must notice its mutant. */
        NOTICED
    }

    Need need;
    BitSet targets;
    String path;
    int line;
    /** What to say if the need is not met. */
    String lack;
    /** If not null, the code that leads to it. The need is waived where the other version has the same. */
    String likeness;
}
