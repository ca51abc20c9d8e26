package assay.driver;

import static assay.driver.Node.call;

import java.io.*;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.*;
import java.util.function.Supplier;

/** Makes values of the JDK's classes, in the ways that callers do. */
final class Known {
    private static final String INPUTS = "assay.driver.Inputs#", TEXT = "(java.lang.String)";
    private final Generate generate;
    private final Map<Class<?>, Supplier<Node>> ways = new LinkedHashMap<>();
    /** The type arguments of the value that is being made, and its depth. */
    private Type[] arguments;
    private int depth;

    Known(Generate g) {
        generate = g;
        ways.put(String.class, this::text);
        ways.put(StringBuilder.class, () -> call("java.lang.StringBuilder#<init>" + TEXT, text()));
        ways.put(StringBuffer.class, () -> call("java.lang.StringBuffer#<init>" + TEXT, text()));
        for (Class<?> c : new Class<?>[] {ArrayList.class, LinkedHashSet.class, ArrayDeque.class, TreeSet.class,
            LinkedList.class, Vector.class}) {
            ways.put(c, () -> call(c.getName() + "#<init>(java.util.Collection)", list()));
        }
        for (Class<?> c : new Class<?>[] {LinkedHashMap.class, TreeMap.class, Properties.class,
            java.util.concurrent.ConcurrentHashMap.class}) {
            ways.put(c, () -> map(c));
        }
        ways.put(ListIterator.class, () -> call("java.util.List#listIterator()", list()));
        ways.put(Enumeration.class, () -> call("java.util.Collections#enumeration(java.util.Collection)", list()));
        ways.put(java.util.stream.Stream.class, () -> call("java.util.Collection#stream()", list()));
        ways.put(Optional.class, () -> g.random.nextBoolean() ? call("java.util.Optional#empty()")
                : call("java.util.Optional#of(java.lang.Object)", g.value(argument(0), depth)));
        ways.put(Comparator.class, () -> call("java.util.Comparator#" + g.pick("naturalOrder()", "reverseOrder()")));
        ways.put(InputStream.class, this::input);
        ways.put(OutputStream.class, () -> call(INPUTS + "output(boolean)", rarely()));
        ways.put(Reader.class, () -> g.random.nextInt(4) > 0 ? call(INPUTS + "reader" + TEXT, text())
                : call("java.io.InputStreamReader#<init>(java.io.InputStream)", input()));
        ways.put(StringWriter.class, () -> call("java.io.StringWriter#<init>()"));
        ways.put(PrintStream.class, () -> call("java.io.PrintStream#<init>(java.io.OutputStream)",
                call(INPUTS + "output(boolean)", rarely())));
        ways.put(PrintWriter.class, () -> call("java.io.PrintWriter#<init>(java.io.Writer)",
                call("java.io.StringWriter#<init>()")));
        ways.put(File.class, this::file);
        ways.put(Path.class, () -> call("java.io.File#toPath()", file()));
        ways.put(java.net.URI.class, () -> call("java.io.File#toURI()", file()));
        ways.put(java.net.URL.class, () -> call("java.net.URI#toURL()", call("java.io.File#toURI()", file())));
        ways.put(Charset.class, () -> call("java.nio.charset.StandardCharsets#"
                + g.pick("UTF_8", "UTF_8", "ISO_8859_1", "UTF_16", "US_ASCII")));
        ways.put(ByteBuffer.class, () -> call("java.nio.ByteBuffer#wrap(byte[])", g.value(byte[].class, depth)));
        ways.put(CharBuffer.class, () -> call("java.nio.CharBuffer#wrap(char[])", g.value(char[].class, depth)));
        ways.put(Integer.class, () -> g.literals.of(int.class));
        ways.put(BigInteger.class, () -> call("java.math.BigInteger#valueOf(long)", g.literals.of(long.class)));
        ways.put(BigDecimal.class, () -> call("java.math.BigDecimal#valueOf(double)", g.literals.of(double.class)));
        ways.put(Locale.class, () -> call("java.util.Locale#" + g.pick("US", "ROOT", "GERMANY", "FRENCH", "JAPAN")));
        ways.put(TimeZone.class, () -> call("java.util.TimeZone#getTimeZone" + TEXT,
                Node.literal(String.class, g.pick("UTC", "Europe/Berlin", "America/New_York"))));
        ways.put(Date.class, () -> call("java.util.Date#<init>(long)", g.literals.of(long.class)));
        ways.put(GregorianCalendar.class, () -> call("java.util.GregorianCalendar#<init>(int,int,int,int,int,int)",
                below(2030), below(12), below(32), below(24), below(60), below(60)));
        ways.put(Random.class, () -> call("java.util.Random#<init>(long)", g.literals.of(long.class)));
        ways.put(java.util.regex.Pattern.class, () -> call("java.util.regex.Pattern#compile" + TEXT, text()));
        ways.put(Class.class, this::type);
        for (Class<?> c : new Class<?>[] {IllegalStateException.class, IOException.class, Error.class}) {
            ways.put(c, () -> call(c.getName() + "#<init>" + TEXT, text()));
        }
    }

    /** Gives null if it knows no way. */
    Node make(Class<?> type, Type[] typeArguments, int atDepth) {
        List<Class<?>> fitting = new ArrayList<>(ways.keySet());
        fitting.removeIf(c -> !type.isAssignableFrom(c));
        if (fitting.isEmpty()) {
            return null;
        }
        Type[] outerArguments = arguments;
        int outerDepth = depth;
        arguments = typeArguments;
        depth = atDepth;
        // The first is the usual one.
        Node node = ways.get(generate.random.nextInt(3) > 0 ? fitting.get(0) : generate.pick(fitting)).get();
        arguments = outerArguments;
        depth = outerDepth;
        return node;
    }

    private Type argument(int i) {
        return i < arguments.length ? arguments[i] : String.class;
    }

    private Node text() {
        return generate.typed(generate.literals.of(String.class), String.class);
    }

    private Node below(int bound) {
        return Node.literal(int.class, generate.random.nextInt(bound));
    }

    private Node rarely() {
        return Node.literal(boolean.class, generate.random.nextInt(5) == 0);
    }

    private Node list() {
        return call("java.util.Arrays#asList(java.lang.Object[])", generate.array(Object[].class, argument(0), depth));
    }

    private Node map(Class<?> type) {
        List<Node> parts = new ArrayList<>(Collections.singleton(call(type.getName() + "#<init>()")));
        for (int left = generate.random.nextInt(4); left > 0; left--) {
            parts.add(call("java.util.Map#put(java.lang.Object,java.lang.Object)", Node.of(Node.Kind.SELF),
                    generate.value(argument(0), depth), generate.value(argument(1), depth)));
        }
        return Node.of(Node.Kind.WITH).withParts(parts);
    }

    private Node input() {
        return generate.random.nextInt(3) > 0 ? call(INPUTS + "input" + TEXT, text())
                : call(INPUTS + "slowInput(java.lang.String,boolean)", text(), generate.literals.of(boolean.class));
    }

    private Node file() {
        String name = generate.pick("a.txt", "a.txt", "dir", "dir", "dir/b.txt", "empty", "new.txt", "new/c.txt");
        return call(INPUTS + "file(java.lang.String,java.lang.String)", Node.literal(String.class, name), text());
    }

    private Node type() {
        Class<?> bound = arguments.length == 0 ? Object.class : Generate.erase(arguments[0]);
        List<Class<?>> types = new ArrayList<>(Arrays.asList(bound, String.class, Object.class, int.class,
                Integer.class, long.class, Number.class, List.class, ArrayList.class, Map.Entry.class, int[].class,
                String[].class, Thread.State.class, IOException.class, Deprecated.class));
        types.removeIf(c -> bound != Object.class && !bound.isAssignableFrom(c));
        return Node.literal(Class.class, generate.classes.name(generate.pick(types)));
    }
}
