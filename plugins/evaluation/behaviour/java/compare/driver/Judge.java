package assay.driver;

import java.io.IOException;
import java.util.*;
import org.jacoco.core.analysis.*;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.internal.data.CRC64;

/** Says what the cases, on which both versions agree, leave open: lines, branches, boundaries and mutants. */
final class Judge {
    private static final int MAX_TRIES = 200;
    private final Side side;
    private final List<Node> cases;
    /** For each case, the keys that were not compared. A mutant that only they show is not noticed. */
    private final List<Set<String>> ignored = new ArrayList<>();
    /** Each is a target's number and the likeness of a site that both versions have. */
    private final Set<String> shared = new HashSet<>();
    private final BitSet open = new BitSet();
    private final List<Seen> seen = new ArrayList<>();
    private Runner runner;

    Judge(Side side, List<Node> cases, List<String[]> rows) {
        this.side = side;
        this.cases = cases;
        Wire.named(rows, "case").forEach(row -> ignored.add(new HashSet<>(Arrays.asList(row).subList(2, row.length))));
        Wire.named(rows, "shared").forEach(row -> shared.add(row[1] + " " + row[2]));
        Wire.named(rows, "target").forEach(row -> open.set(Integer.parseInt(row[1])));
    }

    void run(Wire wire) throws IOException {
        Hooks.PROBES.clear();
        runner = new Runner(side);
        BitSet reached = (BitSet) runner.initial.clone();
        for (Node call : cases) {
            seen.add(runner.run(call));
            reached.or(seen.get(seen.size() - 1).reached);
        }
        writeUncovered(wire);
        for (int id = 0; id < side.sites.size(); id++) {
            Site site = side.sites.get(id);
            BitSet needing = (BitSet) site.targets.clone();
            needing.and(open);
            site.targets.stream().filter(t -> shared.contains(t + " " + site.likeness)).forEach(needing::clear);
            if (!needing.isEmpty() && lacks(site, id, reached)) {
                writeOpen(wire, needing, site.path, site.line, site.lack);
            }
        }
    }

    private boolean lacks(Site site, int id, BitSet reached) {
        switch (site.need) {
            case REACHED:
                return !reached.get(id);
            case BOUNDARY:
                return reached.get(id - Hooks.EQUAL) && !reached.get(id);
            case NOTICED:
                return reached.get(id) && !isNoticed(id) && !(runner.initial.get(id) && isNoticedOnLoading(id));
            default:
                return false;
        }
    }

    private void writeOpen(Wire wire, BitSet targets, String path, int line, String lack) {
        targets.stream().filter(open::get).forEach(target -> wire.row("open", target, path, line, lack));
        // One cause is enough, and mutants take time.
        open.andNot(targets);
    }

    private void writeUncovered(Wire wire) throws IOException {
        ExecutionDataStore store = new ExecutionDataStore();
        Hooks.PROBES.forEach((name, probes) ->
                store.put(new ExecutionData(CRC64.classId(side.watched.get(name)), name, probes)));
        CoverageBuilder coverage = new CoverageBuilder();
        Analyzer analyzer = new Analyzer(store, coverage);
        for (Map.Entry<String, byte[]> c : side.watched.entrySet()) {
            analyzer.analyzeClass(c.getValue(), c.getKey());
        }
        List<IClassCoverage> classes = new ArrayList<>(coverage.getClasses());
        classes.sort(Comparator.comparing(IClassCoverage::getName));
        Set<String> counted = new HashSet<>();
        for (IClassCoverage c : classes) {
            for (int number = c.getFirstLine(); number > 0 && number <= c.getLastLine(); number++) {
                BitSet targets = side.targetsAt(c.getName(), number);
                ILine line = c.getLine(number);
                String path = side.paths.get(c.getName());
                if (line.getStatus() != ICounter.EMPTY) {
                    counted.add(path + ":" + number);
                }
                if (targets != null && line.getStatus() == ICounter.NOT_COVERED) {
                    writeOpen(wire, targets, path, number, "no call ran it to its end");
                } else if (targets != null && line.getStatus() == ICounter.PARTLY_COVERED) {
                    writeOpen(wire, targets, path, number, "a branch was never taken");
                }
            }
        }
        // JaCoCo leaves out what it takes for generated code, which must run all the same.
        Set<String> ran = new HashSet<>(counted);
        for (int id = 0; id < side.sites.size(); id++) {
            int site = id;
            if (runner.initial.get(site) || seen.stream().anyMatch(one -> one.reached.get(site))) {
                ran.add(side.sites.get(id).path + ":" + side.sites.get(id).line);
            }
        }
        for (Site site : side.sites) {
            if (site.line > 0 && !ran.contains(site.path + ":" + site.line)) {
                writeOpen(wire, site.targets, site.path, site.line, "no call ran it");
            }
        }
    }

    private boolean isNoticed(int site) {
        for (int i = 0, tries = 0; i < cases.size() && tries < MAX_TRIES; i++) {
            if (seen.get(i).reached.get(site)) {
                tries++;
                Hooks.mutant = site;
                Seen mutated = runner.run(cases.get(i));
                Hooks.mutant = -1;
                Set<String> changed = changed(i, mutated);
                // An earlier mutant may have left the difference behind, in a static field.
                if (!changed.isEmpty() && !changed(i, runner.run(cases.get(i))).containsAll(changed)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean isNoticedOnLoading(int site) {
        Hooks.mutant = site;
        Runner mutated = new Runner(side);
        Hooks.mutant = -1;
        for (int i = 0; i < Math.min(cases.size(), MAX_TRIES); i++) {
            if (!changed(i, mutated.run(cases.get(i))).isEmpty()) {
                return true;
            }
        }
        return false;
    }

    private Set<String> changed(int i, Seen now) {
        Set<String> keys = new HashSet<>();
        if (!now.ended.equals(seen.get(i).ended)) {
            keys.add("");
        }
        seen.get(i).values.forEach((key, value) -> {
            if (!value.equals(now.values.getOrDefault(key, value)) && !ignored.get(i).contains(key)) {
                keys.add(key);
            }
        });
        return keys;
    }
}
