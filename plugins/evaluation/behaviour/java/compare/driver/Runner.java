package assay.driver;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.lang.reflect.*;
import java.util.*;

/** Runs cases, one after another, on classes that it has loaded for itself. */
final class Runner {
    static final Capture OUTPUT = new Capture(), ERRORS = new Capture();
    private static long count;

    final Side side;
    final Classes classes;
    /** The sites that initialising the watched classes reached. */
    final BitSet initial;
    /** The static fields of those classes. */
    final List<Field> statics = new ArrayList<>();
    /** Whether to note effects and private state. Exploring needs only what may run more of the project's code. */
    boolean thorough = true;
    private final Map<Field, Object> restored = new HashMap<>();
    private final Properties properties = (Properties) System.getProperties().clone();
    private final Observe observe;

    /** Keeps what a case prints. */
    static final class Capture extends ByteArrayOutputStream {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            if (size() + length > 1 << 20) {
                throw Hooks.limit("floods its output");
            }
            super.write(bytes, offset, length);
        }
    }

    Runner(Side side) {
        this.side = side;
        classes = new Classes(side);
        observe = new Observe(this);
        Thread.currentThread().setContextClassLoader(classes.loader);
        initial = Hooks.reached = new BitSet();
        for (String name : side.watched.keySet()) {
            start();
            try {
                for (Field field : Class.forName(name.replace('/', '.'), true, classes.loader).getDeclaredFields()) {
                    if (Classes.isStatic(field) && !field.getName().contains("$")) {
                        field.setAccessible(true);
                        statics.add(field);
                        if (!Modifier.isFinal(field.getModifiers())) {
                            restored.put(field, field.get(null));
                        }
                    }
                }
            } catch (Throwable e) {
                // The cases that use the class will fail too.
            }
            finish();
        }
    }

    private void start() {
        Hooks.limit = null;
        Hooks.deliberate = null;
        Hooks.steps = Hooks.STEPS;
        Hooks.refills = 0;
        Hooks.chance = Hooks.testedNull = Hooks.testedNegative = false;
        OUTPUT.reset();
        ERRORS.reset();
        Inputs.COMMANDS.clear();
        Inputs.CALLS.clear();
        Inputs.ASKED.clear();
        Guard.running = ++count;
    }

    private void finish() {
        Guard.running = 0;
        Thread.interrupted();
        if (Guard.wrote) {
            empty(new File(Show.folder));
            Guard.wrote = false;
        }
        restored.forEach((field, value) -> {
            try {
                field.set(null, value);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e);
            }
        });
        if (!properties.equals(System.getProperties())) {
            System.setProperties((Properties) properties.clone());
        }
    }

    private static void empty(File folder) {
        folder.setWritable(true);
        folder.setReadable(true);
        folder.setExecutable(true);
        File[] files = folder.listFiles();
        for (File file : files == null ? new File[0] : files) {
            if (file.isDirectory()) {
                empty(file);
            }
            file.delete();
        }
    }

    Seen run(Node call) {
        Seen seen = new Seen();
        Hooks.reached = seen.reached;
        start();
        try {
            perform(call, seen);
        } catch (Classes.Absent e) {
            seen.ended = "absent";
        } catch (Throwable e) {
            noteLimit(e);
            seen.values.put(Seen.HIDDEN + "making the inputs", "threw " + classes.name(e.getClass()));
        }
        if (Hooks.limit != null) {
            seen.ended = Hooks.limit;
        }
        Hooks.reached = new BitSet();
        finish();
        if (!seen.ended.isEmpty()) {
            seen.values.clear();
        }
        seen.values.replaceAll((key, value) -> side.names.commonText(value));
        seen.reached.stream().forEach(site -> seen.targets.or(side.sites.get(site).targets));
        return seen;
    }

    private static void noteLimit(Throwable e) {
        if (e instanceof VirtualMachineError) {
            Hooks.limit("runs out of memory or stack");
        }
    }

    private void perform(Node call, Seen seen) throws Throwable {
        Member member = classes.member(call.text);
        Object[] operands = operands(call, null);
        seen.built = true;
        // What ran when the class was initialised bears on every use of its file.
        String path = side.paths.get(member.getDeclaringClass().getName().replace('.', '/'));
        initial.stream().mapToObj(side.sites::get).filter(site -> site.path.equals(path))
                .forEach(site -> seen.targets.or(site.targets));
        seen.values.put(Seen.HIDDEN + "making the inputs", "worked");
        Object result = null;
        Throwable thrown = null;
        try {
            result = invoke(member, operands);
        } catch (Classes.Absent e) {
            throw e;
        } catch (Throwable e) {
            noteLimit(thrown = e);
        }
        if (Hooks.limit == null) {
            seen.doubt = Doubts.about(call, classes, thrown);
            observe.all(seen, member, operands, result, thrown);
        }
    }

    private Object[] operands(Node call, Object self) throws Throwable {
        Object[] values = new Object[call.parts.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = evaluate(call.parts.get(i), i == 0 ? self : values[0]);
        }
        return values;
    }

    private Object evaluate(Node node, Object self) throws Throwable {
        switch (node.kind) {
            case LITERAL:
                return literal(node);
            case ARRAY:
                Object array = Array.newInstance(classes.type(node.type).getComponentType(), node.parts.size());
                for (int i = 0; i < node.parts.size(); i++) {
                    Array.set(array, i, evaluate(node.parts.get(i), self));
                }
                return array;
            case CALL:
                return invoke(classes.member(node.text), operands(node, self));
            case WITH:
                Object value = evaluate(node.parts.get(0), self);
                for (Node call : node.parts.subList(1, node.parts.size())) {
                    evaluate(call, value);
                }
                return value;
            default:
                return node.kind == Node.Kind.SELF ? self : null;
        }
    }

    private Object literal(Node node) {
        switch (node.type) {
            case "boolean":
                return Boolean.valueOf(node.text);
            case "char":
                return node.text.charAt(0);
            case "byte":
                return (byte) Long.parseLong(node.text);
            case "short":
                return (short) Long.parseLong(node.text);
            case "int":
                return (int) Long.parseLong(node.text);
            case "long":
                return Long.valueOf(node.text);
            case "float":
                return Float.valueOf(node.text);
            case "double":
                return Double.valueOf(node.text);
            case "java.lang.Class":
                return classes.type(node.text);
            default:
                return node.text.intern();
        }
    }

    private static Object invoke(Member member, Object[] operands) throws Throwable {
        boolean bound = Classes.hasReceiver(member);
        if (bound && (operands.length == 0 || !member.getDeclaringClass().isInstance(operands[0]))) {
            throw new Classes.Absent("a receiver");
        }
        try {
            if (member instanceof Field) {
                return ((Field) member).get(null);
            } else if (member instanceof Constructor) {
                return ((Constructor<?>) member).newInstance(operands);
            }
            return ((Method) member).invoke(bound ? operands[0] : null,
                    Arrays.copyOfRange(operands, bound ? 1 : 0, operands.length));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        } catch (IllegalArgumentException | ReflectiveOperationException e) {
            throw new Classes.Absent("a member that takes these values");
        }
    }
}
