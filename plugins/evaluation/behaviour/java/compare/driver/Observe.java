package assay.driver;

import static assay.driver.Seen.HIDDEN;

import java.io.IOException;
import java.lang.reflect.*;
import java.util.*;
import java.util.regex.Pattern;

/** Notes what a call did: first the private state, and then what a caller can see, which may use values up. */
final class Observe {
    private static final Pattern GETTER = Pattern.compile("(get|is|has)([A-Z].*)?|size|length|count");
    private static final int MAX_GETTERS = 30, MAX_FIELDS = 150;
    private final Runner runner;
    private final Classes classes;
    private final Map<Class<?>, List<Method>> getters = new HashMap<>();
    private final Map<Class<?>, Map<String, Field>> fields = new HashMap<>();
    private final Map<Object, String> visited = new IdentityHashMap<>();
    private Seen seen;
    private int room;

    Observe(Runner runner) {
        this.runner = runner;
        classes = runner.classes;
    }

    void all(Seen into, Member member, Object[] operands, Object result, Throwable thrown) throws IOException {
        seen = into;
        Map<String, Object> values = new LinkedHashMap<>();
        for (int i = 0; i < operands.length; i++) {
            values.put(Program.operand(member, i), operands[i]);
        }
        values.put("result", result);
        Map<String, String> effects = new LinkedHashMap<>();
        if (runner.thorough) {
            effects.put("calls", Show.of(Inputs.COMMANDS));
            effects.put("output", Show.of(Runner.OUTPUT));
            effects.put("files", Guard.wrote ? Show.of(Inputs.files()) : "[]");
            effects.put(HIDDEN + "all calls", Show.of(Inputs.CALLS));
            effects.put(HIDDEN + "error output", Show.of(Runner.ERRORS.toString().replaceAll("(?m)^\\s+at .*\n", "")));
            effects.put(HIDDEN + "asked", Inputs.ASKED.toString());
            states(values);
        }
        boolean gives = Classes.resultOf(member) != void.class;
        seen.values.put("outcome", thrown != null ? "threw " + thrown.getClass().getName()
                : gives ? "returned " + Show.of(result) : "returned");
        // The JVM's and the JDK's messages are theirs to word.
        String message = thrown == null ? "" : Show.of(thrown.getMessage());
        seen.values.put("message", thrown == Hooks.deliberate ? message : "");
        seen.values.put(HIDDEN + "exception", thrown == null ? "" : Show.of(thrown));
        seen.values.putAll(effects);
        values.forEach((name, value) -> {
            if (!name.equals("result")) {
                seen.values.put(name, Show.of(value));
            }
            if (value != null && Hooks.limit == null) {
                getters(value.getClass()).forEach(getter -> get(name, value, getter));
            }
        });
    }

    private void states(Map<String, Object> values) {
        visited.clear();
        values.forEach((name, value) -> {
            room = MAX_FIELDS;
            state(HIDDEN + name, value, 4);
        });
        room = MAX_FIELDS;
        for (Field field : runner.statics) {
            Object value = read(field, null);
            boolean constant = value instanceof String || value instanceof Enum || field.getType().isPrimitive();
            if (!constant || !Modifier.isFinal(field.getModifiers())) {
                room = Math.max(room, 1);
                state(HIDDEN + Names.simple(classes.key(field)).replace('#', '.'), value, 1);
            }
        }
    }

    private List<Method> getters(Class<?> type) {
        return getters.computeIfAbsent(type, c -> {
            List<Method> found = new ArrayList<>();
            for (Method m : Classes.isProject(c) ? classes.methods(c) : Collections.<Method>emptyList()) {
                if (m.getParameterCount() == 0 && m.getReturnType() != void.class && !Classes.isStatic(m)
                        && GETTER.matcher(m.getName()).matches() && Classes.isProject(m.getDeclaringClass())
                        && Classes.open(m) != null && found.size() < MAX_GETTERS) {
                    found.add((Method) Classes.open(m));
                }
            }
            return found;
        });
    }

    private void get(String name, Object value, Method getter) {
        String key = name + "." + getter.getName() + "()";
        Hooks.steps = Hooks.STEPS / 10;
        try {
            seen.values.put(key, Show.of(getter.invoke(value)));
        } catch (InvocationTargetException e) {
            seen.values.put(key, "threw " + e.getCause().getClass().getName());
        } catch (IllegalAccessException | Hooks.Stop e) {
            // It says nothing then.
        }
        // A getter that reaches a limit does not end the case.
        if (Hooks.limit != null) {
            seen.values.remove(key);
        }
        seen.values.put(HIDDEN + key, Hooks.limit == null ? "ends" : Hooks.limit);
        seen.getters.put(key, getter);
        Hooks.limit = null;
        Hooks.steps = Hooks.STEPS;
        Thread.interrupted();
    }

    private void state(String path, Object value, int depth) {
        if (room-- <= 0) {
            return;
        }
        Class<?> type = value == null ? Object.class : value.getClass();
        boolean project = Classes.isProject(type) && !(value instanceof Enum) && !(value instanceof Throwable);
        boolean container = value instanceof Object[] || Classes.isJdk(type)
                && (value instanceof Collection || value instanceof Map);
        if ((project || container || type.isArray()) && visited.putIfAbsent(value, path) != null) {
            // Whether two places share an object matters to whoever changes it next.
            seen.values.put(path, "the same object as " + visited.get(value).replaceFirst("[.\\[].*", "'s"));
        } else if (project) {
            boolean named = !type.isSynthetic() && !type.getName().matches(".*\\$\\d.*");
            seen.values.put(path, named ? classes.name(type) : "an object");
            if (depth > 0) {
                fields(type).forEach((name, field) -> state(path + "." + name, read(field, value), depth - 1));
            }
        } else if (container) {
            elements(path, value, depth);
        } else {
            boolean usedUp = value instanceof Iterator || value instanceof Enumeration
                    || value instanceof java.io.InputStream || value instanceof java.io.Reader
                    || value instanceof java.util.stream.BaseStream;
            seen.values.put(path, usedUp ? "a stream" : Show.of(value));
        }
    }

    private void elements(String path, Object value, int depth) {
        Object[] items;
        try {
            items = value instanceof Object[] ? (Object[]) value
                    : (value instanceof Map ? ((Map<?, ?>) value).values() : (Collection<?>) value).toArray();
        } catch (RuntimeException e) {
            items = new Object[0];
        }
        // The class tells whether it keeps its order, and whether it can be changed.
        String kind = value.getClass().getSimpleName().replaceAll("^(Array|Linked)List$", "List");
        seen.values.put(path, kind + " " + Show.of(value));
        for (int i = 0; depth > 0 && i < Math.min(items.length, 8); i++) {
            if (items[i] != null && Classes.isProject(items[i].getClass())) {
                state(path + "[" + i + "]", items[i], depth - 1);
            }
        }
    }

    private Map<String, Field> fields(Class<?> type) {
        return fields.computeIfAbsent(type, t -> {
            Map<String, Field> found = new TreeMap<>();
            try {
                for (Class<?> c = t; c != null && Classes.isProject(c); c = c.getSuperclass()) {
                    for (Field field : c.getDeclaredFields()) {
                        if (!Classes.isStatic(field) && !field.getName().contains("$")) {
                            field.setAccessible(true);
                            found.putIfAbsent(classes.key(field).split("#")[1], field);
                        }
                    }
                }
            } catch (LinkageError e) {
                // A field's class is not there.
            }
            return found;
        });
    }

    private static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
