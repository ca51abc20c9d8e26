package assay.driver;

import java.lang.reflect.*;
import java.util.*;

/** Finds the constructors, factories, constants and builders that give an object of a class. */
final class Makers {
    private static final int MAX_SUBTYPES = 12;
    private final Classes classes;
    private final Index index;
    private final Map<Class<?>, List<Member>> found = new HashMap<>();

    Makers(Classes classes, Index index) {
        this.classes = classes;
        this.index = index;
    }

    List<Member> of(Class<?> type) {
        return found.computeIfAbsent(type, this::find);
    }

    private List<Member> find(Class<?> type) {
        List<Member> makers = new ArrayList<>();
        List<Class<?>> kinds = new ArrayList<>(Collections.singleton(type));
        for (int i = 0; i < kinds.size() && i < MAX_SUBTYPES; i++) {
            Class<?> c = kinds.get(i);
            try {
                addOwn(c, makers);
                if (Classes.isProject(c)) {
                    addUsers(c, makers);
                    for (String name : Modifier.isAbstract(c.getModifiers()) && !c.isEnum()
                            ? index.subtypesOf(c.getName().replace('.', '/')) : Collections.<String>emptySet()) {
                        kinds.add(classes.own(name.replace('/', '.')));
                    }
                }
            } catch (Classes.Absent | LinkageError e) {
                // It needs a class that is not there.
            }
        }
        makers.removeIf(m -> m.isSynthetic() || Classes.isJdk(m.getDeclaringClass()) && !isSafe(m));
        makers.sort(Comparator.comparing(Member::toString));
        return makers;
    }

    /** Of the JDK, only what makes plain values. */
    private static boolean isSafe(Member m) {
        return Classes.open(m) != null && !m.getName().matches("now|random.*|system.*") && m.getDeclaringClass()
                .getName().matches("java\\.(util(\\.concurrent\\.atomic|\\.regex)?|text|time(\\.\\w+)?|math|nio\\.\\w+)"
                        + "\\.[\\w$]+|.*(Exception|Error|TimeUnit)|java\\.io\\.(Buffered|ByteArray|String|Data)\\w+");
    }

    private void addOwn(Class<?> c, List<Member> makers) {
        if (!Modifier.isAbstract(c.getModifiers()) && !c.isEnum() && !c.isAnonymousClass() && !c.isLocalClass()) {
            makers.addAll(Arrays.asList(c.getDeclaredConstructors()));
        }
        for (Field field : c.getFields()) {
            if (Classes.isStatic(field) && c.isAssignableFrom(field.getType())) {
                makers.add(field);
            }
        }
        for (Method m : c.isEnum() ? Collections.<Method>emptyList() : classes.methods(c)) {
            if (Classes.isStatic(m) && c.isAssignableFrom(m.getReturnType())) {
                makers.add(m);
            }
        }
        for (Class<?> builder : Classes.isProject(c) ? c.getClasses() : new Class<?>[0]) {
            classes.methods(builder).stream().filter(m -> m.getReturnType() == c && m.getParameterCount() == 0)
                    .forEach(makers::add);
        }
    }

    /** Adds the methods that make one and may return it, as an iterator() does, and the methods that call those. */
    private void addUsers(Class<?> c, List<Member> makers) {
        Set<Index.Use> level = index.usersOf(c.getName().replace('.', '/'));
        for (int distance = 0; distance < 3; distance++) {
            Set<Index.Use> next = new LinkedHashSet<>();
            for (Index.Use use : level) {
                if (use.method.name.startsWith("<") || makers.size() > 60) {
                    continue;
                }
                Member m = classes.member(use.key());
                Class<?> result = Classes.resultOf(m);
                if (result != Object.class && result.isAssignableFrom(c)) {
                    makers.add(m);
                    if (Classes.open(m) == null) {
                        next.addAll(use.callers());
                    }
                }
            }
            level = next;
        }
    }
}
