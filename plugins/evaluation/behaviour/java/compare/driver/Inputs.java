package assay.driver;

import java.io.*;
import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.*;

/** Makes the inputs that note what is done to them: stand-ins for interfaces, streams, and files. */
public final class Inputs {
    /** The calls that give no result, and so are made for their effect. */
    public static final List<String> COMMANDS = new ArrayList<>();
    static final List<String> CALLS = new ArrayList<>();
    /** The methods whose answers were made up, and so may contradict each other. */
    static final Set<String> ASKED = new TreeSet<>();

    /** Its answers depend only on the seed and the call. With a seed of 0 or less, call number -seed throws. */
    public static Object standIn(Class<?> type, int seed) {
        int[] calls = {0};
        boolean single = type.isAnnotationPresent(FunctionalInterface.class);
        ClassLoader loader = type.getClassLoader() == null ? Inputs.class.getClassLoader() : type.getClassLoader();
        return Proxy.newProxyInstance(loader, new Class<?>[] {type}, (self, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class || method.getName().equals("equals")) {
                return arguments != null ? (Object) (self == arguments[0])
                        : method.getName().equals("hashCode") ? (Object) seed : "stand-in " + seed;
            }
            StringJoiner call = new StringJoiner(", ", method.getName() + "(", ")");
            for (Object a : arguments == null ? new Object[0] : arguments) {
                boolean usedUp = a instanceof Iterator || a instanceof Enumeration || a instanceof AutoCloseable;
                call.add(usedUp ? "an object" : Show.of(a));
            }
            note(call.toString(), method.getReturnType() == void.class);
            if (method.getReturnType() != void.class && !single) {
                ASKED.add(method.getName());
            }
            if (seed <= 0 && calls[0]++ == -seed) {
                Class<?>[] declared = method.getExceptionTypes();
                throw declared.length > 0 && declared[0].isAssignableFrom(IOException.class)
                        ? new IOException("it fails") : new IllegalStateException("it fails");
            }
            return answer(method.getReturnType(), new Random(seed * 7919L + call.toString().hashCode()).nextInt(997));
        });
    }

    private static Object answer(Class<?> type, int n) {
        Object[] simple = {n % 2 == 0, (byte) (n % 4), (short) (n % 4), (char) ('a' + n % 4), n % 4, n % 4L,
            n % 4f, n % 4d, "abcd".substring(n % 4)};
        Class<?>[] types = {boolean.class, byte.class, short.class, char.class, int.class, long.class, float.class,
            double.class, Object.class};
        for (int i = 0; i < simple.length; i++) {
            if (type == types[i] || type == simple[i].getClass()) {
                return simple[i];
            }
        }
        for (Object empty : new Object[] {new ArrayList<>(), new HashSet<>(), new HashMap<>(), Optional.empty(),
            Collections.emptyIterator(), java.util.stream.Stream.empty(), String.class}) {
            if (type.isInstance(empty)) {
                return empty;
            }
        }
        if (type.isEnum() && type.getEnumConstants().length > 0) {
            return type.getEnumConstants()[n % type.getEnumConstants().length];
        }
        return type.isArray() ? Array.newInstance(type.getComponentType(), 0)
                : type.isInterface() ? standIn(type, n + 1) : null;
    }

    private static void note(String call, boolean command) {
        if (CALLS.size() < 1000) {
            CALLS.add(call);
            if (command) {
                COMMANDS.add(call);
            }
        }
    }

    public static InputStream input(String text) {
        return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)) {
            @Override
            public void close() {
                note("close()", true);
            }
        };
    }

    /** Gives one byte at a time. It fails at its end if asked to. */
    public static InputStream slowInput(String text, boolean fails) {
        InputStream bytes = input(text);
        return new InputStream() {
            @Override
            public int read() throws IOException {
                if (fails && bytes.available() == 0) {
                    throw new IOException("it fails");
                }
                return bytes.read();
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return super.read(into, offset, offset + length > into.length ? length : Math.min(length, 1));
            }

            @Override
            public void close() throws IOException {
                bytes.close();
                if (fails) {
                    throw new IOException("it fails");
                }
            }
        };
    }

    public static Reader reader(String text) {
        return new StringReader(text) {
            @Override
            public void close() {
                note("close()", true);
            }
        };
    }

    public static OutputStream output(boolean fails) {
        return new ByteArrayOutputStream() {
            @Override
            public void flush() throws IOException {
                note("flush()", true);
                if (fails) {
                    throw new IOException("it fails");
                }
            }

            @Override
            public void close() throws IOException {
                note("close()", true);
                if (fails) {
                    throw new IOException("it fails");
                }
            }
        };
    }

    /** Gives a path in a folder that has a.txt, empty, and dir with b.txt. The files hold the text. */
    public static File file(String name, String text) throws IOException {
        File root = new File(Show.folder, "files");
        if (new File(root, "dir").mkdirs() && new File(root, "empty").mkdir()) {
            for (String one : new String[] {"a.txt", "dir/b.txt"}) {
                Files.write(new File(root, one).toPath(), text.getBytes(StandardCharsets.UTF_8));
                new File(root, one).setLastModified(one.length() * 100_000_000_000L);
            }
        }
        return new File(root, name.replaceAll("\\.\\.|[^\\w./]", "_"));
    }

    /** Lists what the folder holds now. */
    public static List<String> files() throws IOException {
        List<String> found = new ArrayList<>();
        for (Object path : Files.walk(new File(Show.folder).toPath()).sorted().skip(1).limit(100).toArray()) {
            File file = new File(path.toString());
            found.add(file + (file.isFile() ? " has " + new String(Files.readAllBytes(file.toPath()), "UTF-8") : ""));
        }
        return found;
    }
}
