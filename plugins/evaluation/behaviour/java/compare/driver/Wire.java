package assay.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.util.ArrayList;
import java.util.List;

/** Reads and writes messages: rows of fields, and then an empty line. It keeps the standard streams to itself. */
final class Wire {
    final PrintStream log = System.err;
    private final BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    private final PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out, UTF_8)));

    Wire() throws IOException {
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(Runner.OUTPUT, true, "UTF-8"));
        System.setErr(new PrintStream(Runner.ERRORS, true, "UTF-8"));
    }

    /** Returns null at the end of the input. */
    List<String[]> read() throws IOException {
        List<String[]> rows = new ArrayList<>();
        for (String line; (line = in.readLine()) != null; ) {
            if (line.isEmpty()) {
                return rows;
            }
            String[] row = line.split("\t", -1);
            for (int i = 0; i < row.length; i++) {
                row[i] = row[i].replace("%t", "\t").replace("%n", "\n").replace("%r", "\r").replace("%p", "%");
            }
            rows.add(row);
        }
        return null;
    }

    void row(Object... fields) {
        for (int i = 0; i < fields.length; i++) {
            String text = String.valueOf(fields[i]);
            out.print(text.replace("%", "%p").replace("\t", "%t").replace("\n", "%n").replace("\r", "%r"));
            out.print(i + 1 < fields.length ? '\t' : '\n');
        }
    }

    void flush() {
        out.flush();
    }

    void end() {
        out.print('\n');
        out.flush();
    }

    static List<String[]> named(List<String[]> rows, String name) {
        List<String[]> found = new ArrayList<>(rows);
        found.removeIf(row -> !row[0].equals(name));
        return found;
    }
}
