import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import gr.uom.java.xmi.UMLClass;
import gr.uom.java.xmi.UMLModel;
import gr.uom.java.xmi.diff.CodeRange;
import gr.uom.java.xmi.diff.UMLModelDiff;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.refactoringminer.api.PurityCheckResult;
import org.refactoringminer.api.PurityChecker;
import org.refactoringminer.api.Refactoring;
import org.refactoringminer.api.RefactoringHandler;
import org.refactoringminer.rm1.GitHistoryRefactoringMinerImpl;

/**
 * Runs RefactoringMiner on two sets of files. Its own command line needs a git repository, gives no purity, and
 * exits with 0 after a failure. This reads {before, after}, each a map of path to text, and writes one JSON object.
 */
public class Detect {
    static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    static final JavaFileManager FILES = JAVAC.getStandardFileManager(null, null, null);
    static final Set<String> IGNORED = new TreeSet<>();

    static List<Refactoring> refactorings;
    static UMLModelDiff diff;

    public static void main(String[] args) throws IOException {
        PrintStream stdout = System.out;
        System.setOut(System.err);
        JsonFactory factory = new JsonFactory();
        JsonParser in = factory.createParser(System.in);
        in.nextToken();
        Map<String, String> before = readFiles(in), after = readFiles(in);

        String failure = "";
        try {
            // The detector removes files from the maps that it is given.
            detect(new TreeMap<>(before), new TreeMap<>(after));
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
            e.printStackTrace();
            failure = e.toString();
        }
        try (JsonGenerator out = factory.createGenerator(stdout)) {
            out.writeStartObject();
            out.writeStringField("failure", failure);
            out.writeArrayFieldStart("detections");
            for (Refactoring r : failure.isEmpty() ? refactorings : List.<Refactoring>of()) {
                writeDetection(out, r);
            }
            out.writeEndArray();
            out.writeArrayFieldStart("ignored");
            for (String path : IGNORED) {
                out.writeString(path);
            }
            out.writeEndArray();
            writeSyntaxErrors(out, before, after);
            out.writeEndObject();
        }
        System.exit(0);
    }

    static Map<String, String> readFiles(JsonParser in) throws IOException {
        Map<String, String> files = new TreeMap<>();
        in.nextFieldName();
        in.nextToken();
        for (String path; (path = in.nextFieldName()) != null; ) {
            files.put(path, in.nextTextValue());
        }
        return files;
    }

    static void detect(Map<String, String> before, Map<String, String> after) {
        // Not a lambda: the handler is a class up to 3.0.11, and an interface since.
        new GitHistoryRefactoringMinerImpl().detectAtFileContents(before, after, new RefactoringHandler() {
            public void handle(String id, List<Refactoring> found) {}

            public void handleException(String id, Exception e) {
                throw new IllegalStateException(e);
            }

            public void handleModelDiff(String id, List<Refactoring> found, UMLModelDiff modelDiff) {
                refactorings = found;
                diff = modelDiff;
            }
        });
        if (diff == null) {
            throw new IllegalStateException("the detector gave no result");
        }
        noteIgnored(before, diff.getParentModel());
        noteIgnored(after, diff.getChildModel());
    }

    /** The detector drops a file without a word if reading it throws, or if it looks generated. */
    static void noteIgnored(Map<String, String> files, UMLModel model) {
        Set<String> missing = new HashSet<>(files.keySet());
        for (UMLClass c : model.getClassList()) {
            missing.remove(c.getSourceFile());
        }
        for (String path : missing) {
            if (parse(files.get(path)).declaresClass) {
                IGNORED.add(path);
            }
        }
    }

    static void writeDetection(JsonGenerator out, Refactoring r) throws IOException {
        out.writeStartObject();
        out.writeStringField("type", r.getName());
        out.writeStringField("description", r.toString().replace('\t', ' '));
        writeLocations(out, "left", r.leftSide());
        writeLocations(out, "right", r.rightSide());
        try {
            PurityCheckResult purity = PurityChecker.check(r, refactorings, diff);
            if (purity != null) {
                out.writeBooleanField("pure", purity.isPure());
                out.writeStringField("purity", purity.getDescription());
            }
        } catch (RuntimeException | StackOverflowError e) {
            System.err.println("purity was not measured for " + r + ": " + e);
        }
        out.writeEndObject();
    }

    static void writeLocations(JsonGenerator out, String name, List<CodeRange> ranges) throws IOException {
        out.writeArrayFieldStart(name);
        for (CodeRange range : ranges) {
            out.writeStartObject();
            out.writeStringField("role", range.getDescription());
            out.writeStringField("element", range.getCodeElement());
            out.writeStringField("file", range.getFilePath());
            out.writeNumberField("startLine", range.getStartLine());
            out.writeNumberField("endLine", range.getEndLine());
            out.writeEndObject();
        }
        out.writeEndArray();
    }

    /** Lists the files that the patch broke. One that was broken before, such as a linter's sample, does not count. */
    static void writeSyntaxErrors(JsonGenerator out, Map<String, String> before, Map<String, String> after)
            throws IOException {
        out.writeObjectFieldStart("syntaxErrors");
        for (Map.Entry<String, String> file : after.entrySet()) {
            String error = parse(file.getValue()).error;
            if (error != null && parse(before.getOrDefault(file.getKey(), "")).error == null) {
                out.writeStringField(file.getKey(), error);
            }
        }
        out.writeEndObject();
    }

    record Parsed(String error, boolean declaresClass) {}

    /** Asks the compiler's parser, since the detector's own recovers from errors in silence. */
    static Parsed parse(String text) {
        URI name = URI.create("string:///Source.java");
        JavaFileObject source = new SimpleJavaFileObject(name, JavaFileObject.Kind.SOURCE) {
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
        DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
        List<Tree> types = new ArrayList<>();
        try {
            List<String> options = List.of("-proc:none");
            JavacTask task = (JavacTask) JAVAC.getTask(null, FILES, problems, options, null, List.of(source));
            for (CompilationUnitTree unit : task.parse()) {
                types.addAll(unit.getTypeDecls());
            }
        } catch (IOException | RuntimeException | StackOverflowError e) {
            return new Parsed("the compiler's parser fails on it: " + e, false);
        }
        for (Diagnostic<? extends JavaFileObject> d : problems.getDiagnostics()) {
            if (d.getKind() == Diagnostic.Kind.ERROR) {
                String message = d.getMessage(Locale.ROOT).lines().findFirst().orElse("");
                return new Parsed("line " + d.getLineNumber() + ": " + message, false);
            }
        }
        boolean declaresClass =
                types.stream().anyMatch(t -> t instanceof ClassTree && t.getKind() != Tree.Kind.ANNOTATION_TYPE);
        return new Parsed(null, declaresClass);
    }
}
