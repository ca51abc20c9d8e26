package assay.driver;

import java.util.ArrayList;
import java.util.List;

/** Serves one version of a project: it answers the requests that driver.go describes, until its input ends. */
public final class Main {
    /** The exit code that asks for a JVM which allows a security manager. */
    private static final int NEEDS_MANAGER = 3;

    public static void main(String[] args) throws Exception {
        Wire wire = new Wire();
        try {
            Guard.install();
        } catch (UnsupportedOperationException e) {
            Runtime.getRuntime().halt(NEEDS_MANAGER);
        }
        Side side = null;
        try {
            for (List<String[]> rows; (rows = wire.read()) != null; wire.end()) {
                String request = rows.remove(0)[0];
                if (request.equals("open")) {
                    side = new Side(rows);
                    side.describe(wire);
                } else {
                    answer(side, request, rows, wire);
                }
            }
        } catch (Throwable e) {
            e.printStackTrace(wire.log);
        }
        // The project's threads and shutdown hooks must not keep the process.
        Runtime.getRuntime().halt(0);
    }

    private static void answer(Side side, String request, List<String[]> rows, Wire wire) throws Exception {
        List<Node> cases = new ArrayList<>();
        for (String[] row : Wire.named(rows, "case")) {
            cases.add(Node.decode(row[1]));
        }
        switch (request) {
            case "explore":
                new Explore(side, rows).run(cases, wire);
                break;
            case "run":
                Runner runner = new Runner(side);
                for (Node call : cases) {
                    runner.run(call).write(wire);
                }
                break;
            case "judge":
                new Judge(side, cases, rows).run(wire);
                break;
            case "shrink":
                for (Node smaller : Shrink.candidates(cases.get(0))) {
                    wire.row("case", smaller.encode());
                }
                break;
            case "program":
                new Program(new Runner(side)).write(cases.get(0), rows.get(1)[1], wire);
                break;
            default:
                throw new IllegalArgumentException(request);
        }
    }
}
