package assay.driver;

import java.lang.reflect.*;
import java.util.*;

/** Makes cases from signatures, and varies them. */
final class Generate {
    private static final int MAX_DEPTH = 4;
    private static final Map<Class<?>, Class<?>> UNBOXED = new HashMap<>();
    final Random random;
    final Classes classes;
    final Literals literals;
    private final Known known = new Known(this);
    private final Makers makers;
    /** How likely a reference is to be null in this case. Most have none, since those say more. */
    private double nulls;

    static {
        for (Class<?> c : Classes.PRIMITIVES) {
            UNBOXED.put(Array.get(Array.newInstance(c, 1), 0).getClass(), c);
            UNBOXED.put(c, c);
        }
    }

    Generate(Runner runner, long seed, List<String[]> rows) {
        random = new Random(seed);
        classes = runner.classes;
        literals = new Literals(random, rows);
        makers = new Makers(classes, runner.side.index);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String pick(String... choices) {
        return pick(Arrays.asList(choices));
    }

    /** Makes a case for an entry. Some go on to use its result or its receiver, to show what it did to them. */
    Node start(Member entry) {
        literals.used.clear();
        nulls = random.nextInt(4) == 0 ? 0.25 : 0;
        Node call = call(entry, null, 0);
        if (random.nextInt(4) > 0) {
            return call;
        }
        Class<?> result = Classes.resultOf(entry);
        boolean onResult = (result.isInterface() || Classes.isProject(result))
                && (!Classes.hasReceiver(entry) || random.nextBoolean());
        Method next = onResult ? method(result) : Classes.hasReceiver(entry) ? method(entry.getDeclaringClass()) : null;
        if (next == null) {
            return call;
        } else if (onResult) {
            return call(next, call, 0);
        }
        Node receiver = call.parts.get(0);
        return call(next, Node.of(Node.Kind.WITH, receiver, call.replace(receiver, Node.of(Node.Kind.SELF))), 0);
    }

    Node vary(Node call) {
        List<Node> nodes = call.all();
        nodes.removeIf(node -> node.wanted == null && !node.isWhole() && !node.isText());
        if (nodes.isEmpty()) {
            return call;
        }
        literals.used.clear();
        nodes.stream().filter(node -> node.kind == Node.Kind.LITERAL).forEach(literals.used::add);
        nulls = 0.08;
        Node old = pick(nodes);
        Node now;
        if ((old.isWhole() || old.isText()) && (old.wanted == null || random.nextBoolean())) {
            now = literals.nudge(old);
        } else if (old.kind == Node.Kind.ARRAY && !old.parts.isEmpty() && random.nextBoolean()) {
            List<Node> parts = new ArrayList<>(old.parts);
            Node item = pick(parts);
            parts.add(random.nextInt(parts.size() + 1), item.wanted == null ? item : value(item.wanted, 2));
            now = old.withParts(parts);
        } else if (Classes.isProject(erase(old.wanted)) && old.kind != Node.Kind.NULL && random.nextBoolean()) {
            now = typed(prepare(old, erase(old.wanted), 1), old.wanted);
        } else {
            now = value(old.wanted, 1);
        }
        Node varied = call.replace(old, now);
        return varied.all().size() > 300 ? call : varied;
    }

    private Node call(Member member, Node receiver, int depth) {
        List<Node> parts = new ArrayList<>();
        boolean bound = Classes.hasReceiver(member);
        if (bound) {
            parts.add(receiver != null ? receiver : some(member.getDeclaringClass(), depth));
        }
        if (member instanceof Executable) {
            Executable e = (Executable) member;
            // The generic ones leave out an inner class's outer object.
            Type[] types = e.getGenericParameterTypes().length == e.getParameterCount()
                    ? e.getGenericParameterTypes() : e.getParameterTypes();
            for (Type type : types) {
                boolean alike = bound && erase(type).isAssignableFrom(member.getDeclaringClass());
                int roll = alike && type instanceof Class ? random.nextInt(8) : -1;
                parts.add(roll == 0 ? Node.of(Node.Kind.SELF)
                        : roll == 1 && parts.get(0).kind != Node.Kind.SELF ? parts.get(0).copy()
                        : value(roll == 2 ? member.getDeclaringClass() : type, depth));
            }
        }
        return new Node(Node.Kind.CALL, "", classes.key(member), parts);
    }

    Node value(Type type, int depth) {
        boolean none = !erase(type).isPrimitive() && random.nextDouble() < nulls;
        return none ? typed(Node.of(Node.Kind.NULL), type) : some(type, depth);
    }

    Node typed(Node node, Type type) {
        node.wanted = type;
        return node;
    }

    private Node some(Type type, int depth) {
        Class<?> c = erase(type);
        Node node = null;
        if (UNBOXED.containsKey(c)) {
            node = literals.of(UNBOXED.get(c));
        } else if (c.isArray() && depth <= MAX_DEPTH + 1) {
            node = array(c, type instanceof GenericArrayType ? ((GenericArrayType) type).getGenericComponentType()
                    : c.getComponentType(), depth + 1);
        } else if (c == Object.class || c == Comparable.class) {
            // All type variables stand for String, so that they agree with each other.
            boolean any = type == Object.class && depth < MAX_DEPTH && random.nextInt(3) == 0;
            node = any ? some(pick(Arrays.<Type>asList(int.class, int.class, long.class, double.class, boolean.class,
                    char.class, int[].class, String[].class, List.class, Map.class)), depth + 1)
                    : literals.of(String.class);
        } else if (Classes.isJdk(c) && (depth <= MAX_DEPTH + 1 || c == String.class)) {
            node = known.make(c, type instanceof ParameterizedType
                    ? ((ParameterizedType) type).getActualTypeArguments() : new Type[0], depth + 1);
        }
        return typed(node != null ? node : object(c, depth + 1), type);
    }

    Node array(Class<?> type, Type element, int depth) {
        List<Node> parts = new ArrayList<>();
        int most = erase(element).isPrimitive() && random.nextBoolean() ? 12 : 4;
        int size = depth > MAX_DEPTH ? 0 : random.nextInt(most);
        while (parts.size() < size) {
            parts.add(value(element, depth));
        }
        return new Node(Node.Kind.ARRAY, classes.name(type), "", parts);
    }

    private Node object(Class<?> type, int depth) {
        List<Member> ways = new ArrayList<>(makers.of(type));
        if (depth >= MAX_DEPTH) {
            ways.removeIf(m -> Classes.hasReceiver(m) || m instanceof Executable && (depth > MAX_DEPTH + 1
                    || !Arrays.stream(((Executable) m).getParameterTypes()).allMatch(Classes::isJdk)));
        }
        if (ways.stream().anyMatch(m -> Classes.open(m) != null) && random.nextInt(8) > 0) {
            ways.removeIf(m -> Classes.open(m) == null);
        }
        if (type.isInterface() && (ways.isEmpty() || random.nextInt(depth == 1 ? 2 : 3) == 0)) {
            int seed = random.nextInt(8) == 0 ? -random.nextInt(3) : 1 + random.nextInt(50);
            return Node.call(Doubts.STAND_IN, Node.literal(Class.class, classes.name(type)),
                    Node.literal(int.class, seed));
        } else if (ways.isEmpty()) {
            return Node.of(Node.Kind.NULL);
        }
        Node node = call(pick(ways), null, depth);
        while (depth < MAX_DEPTH - 1 && Classes.isProject(type) && !type.isEnum() && random.nextInt(5) < 2) {
            node = prepare(node, type, depth + 1);
        }
        return node;
    }

    /** Calls one of an object's methods before it is used, to bring it into another state. */
    private Node prepare(Node object, Class<?> type, int depth) {
        Method method = method(type);
        for (int tries = 0; method != null && method.getName().matches("(get|is|has|to|equals).*") && tries < 5; ) {
            method = method(type);
            tries++;
        }
        if (method == null) {
            return object;
        } else if (type.isAssignableFrom(method.getReturnType()) && random.nextBoolean()) {
            return call(method, object, depth);
        }
        return Node.of(Node.Kind.WITH, object, call(method, Node.of(Node.Kind.SELF), depth));
    }

    private Method method(Class<?> type) {
        List<Method> methods = new ArrayList<>(classes.methods(type));
        methods.removeIf(m -> Classes.isStatic(m) || m.isDefault() && Classes.isJdk(m.getDeclaringClass())
                || Classes.isJdk(m.getDeclaringClass()) && Classes.open(m) != m);
        return methods.isEmpty() ? null : pick(methods);
    }

    static Class<?> erase(Type type) {
        if (type instanceof ParameterizedType) {
            return erase(((ParameterizedType) type).getRawType());
        } else if (type instanceof GenericArrayType) {
            return Array.newInstance(erase(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
        } else if (type instanceof WildcardType) {
            WildcardType w = (WildcardType) type;
            return erase(w.getLowerBounds().length > 0 ? w.getLowerBounds()[0] : w.getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? erase(((TypeVariable<?>) type).getBounds()[0]) : (Class<?>) type;
    }
}
