package assay.driver;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Member;
import java.util.*;

/** Looks for cases that reach the targets. It keeps those that reach something new and a sample of the rest. */
final class Explore {
    private static final int SAMPLE = 250, MAX_SAMPLED = 1500;
    private final Runner runner;
    private final Generate generate;
    private final List<Entry> entries = new ArrayList<>();
    private final BitSet wanted = new BitSet();
    private final int tries;
    private final long nanos;
    private final BitSet reached = new BitSet();
    private final Set<String> known = new HashSet<>();
    /** The cases that are worth varying. */
    private final List<Node> corpus = new ArrayList<>();
    private final Map<Integer, Integer> sampled = new HashMap<>();
    private int probes, taken;

    private static final class Entry {
        Member member;
        int tried, hits, limits;
    }

    Explore(Side side, List<String[]> rows) {
        String[] budget = Wire.named(rows, "budget").get(0);
        tries = Integer.parseInt(budget[2]);
        nanos = Long.parseLong(budget[3]) * 1_000_000;
        Hooks.PROBES.clear();
        runner = new Runner(side);
        runner.thorough = false;
        generate = new Generate(runner, Long.parseLong(budget[1]), rows);
        Wire.named(rows, "target").forEach(row -> wanted.set(Integer.parseInt(row[1])));
        for (String[] row : Wire.named(rows, "entry")) {
            try {
                Entry entry = new Entry();
                entry.member = runner.classes.member(row[1]);
                entries.add(entry);
            } catch (Classes.Absent e) {
                // Only the other version has it.
            }
        }
    }

    private static long processorTime() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    void run(List<Node> earlier, Wire wire) throws IOException {
        for (Node call : earlier) {
            known.add(call.encode());
            Seen seen = runner.run(call);
            if (isNew(seen) && seen.targets.intersects(wanted)) {
                corpus.add(call);
            }
        }
        long end = processorTime() + nanos;
        Map<String, Integer> limits = new HashMap<>();
        for (int i = 0, stopped = 0; i < tries && !entries.isEmpty() && processorTime() < end && stopped < 100; i++) {
            Entry entry = corpus.isEmpty() || generate.random.nextBoolean() ? choose() : null;
            Node call = next(entry);
            if (call == null || !known.add(call.encode())) {
                continue;
            }
            Seen seen = runner.run(call);
            boolean bears = seen.targets.intersects(wanted);
            boolean limited = !seen.ended.isEmpty() && !seen.ended.equals("absent");
            if (entry != null) {
                entry.hits += bears && seen.built ? 1 : 0;
                entry.limits += limited ? 1 : 0;
            }
            if (limited) {
                // Waiting takes no processor time, so it has a bound of its own.
                stopped += seen.ended.equals("waits") ? 1 : 0;
                if (bears && limits.merge(seen.ended + seen.targets, 1, Integer::sum) <= 10) {
                    // The other version may end on this input.
                    seen.targets.stream().forEach(target -> wire.row("limit", target, seen.ended));
                    wire.row("case", call.encode());
                }
            } else if (seen.ended.isEmpty() && seen.built) {
                boolean novel = isNew(seen);
                if (novel) {
                    corpus.addAll(Collections.nCopies(bears ? 3 : 1, call));
                }
                if (bears && (novel | isSampled(call, seen))) {
                    wire.row("case", call.encode());
                    // A later case may end the JVM.
                    wire.flush();
                }
            }
        }
    }

    /** Prefers the entries that have been tried least, for what they gave. */
    private Entry choose() {
        Entry entry = Collections.min(entries, Comparator.comparingDouble(
                e -> (e.tried + 10.0 * e.limits) / (1 + 4.0 * e.hits / (e.tried + 1))));
        entry.tried++;
        return entry;
    }

    private Node next(Entry entry) {
        try {
            if (entry != null) {
                return generate.start(entry.member);
            }
            Node call = generate.pick(corpus);
            // The run leaves what it compared, which the variation aims at.
            Hooks.operands = 0;
            runner.run(call);
            do {
                call = generate.vary(call);
            } while (generate.random.nextInt(3) == 0);
            return call;
        } catch (Classes.Absent | LinkageError | TypeNotPresentException e) {
            return null;
        }
    }

    private boolean isNew(Seen seen) {
        int before = probes + reached.cardinality();
        reached.or(seen.reached);
        probes = 0;
        for (boolean[] ofClass : Hooks.PROBES.values()) {
            for (boolean hit : ofClass) {
                probes += hit ? 1 : 0;
            }
        }
        return probes + reached.cardinality() > before;
    }

    /** Takes many cases of each path, since one that is not new may be the one that differs. Rare paths get in. */
    private boolean isSampled(Node call, Seen seen) {
        // A private method's cases must not crowd out its callers', which alone can show a difference.
        int path = Objects.hash(call.text, seen.reached, seen.doubt);
        int alike = sampled.merge(path, 1, Integer::sum);
        int share = Math.max(6, SAMPLE * wanted.cardinality() / sampled.size());
        int most = alike == 1 ? MAX_SAMPLED : Math.min(MAX_SAMPLED, 2 * SAMPLE * wanted.cardinality());
        if (alike > share || taken >= most) {
            return false;
        }
        taken++;
        return true;
    }
}
