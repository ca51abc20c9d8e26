package assay.driver;

import java.util.*;

/** What one case did. */
final class Seen {
    /** Starts the key of what a caller cannot see, or cannot rely on. */
    static final String HIDDEN = "~";

    final Map<String, String> values = new LinkedHashMap<>();
    /** The methods that gave some of the values. */
    final Map<String, java.lang.reflect.Method> getters = new HashMap<>();
    BitSet reached = new BitSet();
    final BitSet targets = new BitSet();
    /** Why there are no values: the limit that was reached, or "absent". */
    String ended = "";
    /** Why a caller might not be able to make this call. */
    String doubt = "";
    /** Whether the receiver and the arguments could be made. */
    boolean built;

    void write(Wire wire) {
        wire.row("seen", ended, doubt, targets.toString().replaceAll("[{} ]", ""));
        values.forEach((key, value) -> wire.row("value", key, value));
    }
}
