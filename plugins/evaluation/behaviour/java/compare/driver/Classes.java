package assay.driver;

import java.lang.reflect.*;
import java.util.*;

/** Finds the classes and members of one loader by their common names. */
final class Classes {
    static final Class<?>[] PRIMITIVES = {
        boolean.class, byte.class, short.class, char.class, int.class, long.class, float.class, double.class
    };
    final ClassLoader loader;
    final Names names;
    private final Map<String, Member> members = new HashMap<>();
    private final Map<Class<?>, List<Method>> methods = new HashMap<>();

    /** This version lacks something that a case names. */
    static final class Absent extends RuntimeException {
        private static final long serialVersionUID = 1;

        Absent(String what) {
            super(what, null, false, false);
        }
    }

    Classes(Side side) {
        loader = side.newLoader();
        names = side.names;
    }

    Class<?> type(String common) {
        return own(names.ownType(common));
    }

    Class<?> own(String name) {
        if (name.endsWith("[]")) {
            return Array.newInstance(own(name.substring(0, name.length() - 2)), 0).getClass();
        }
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException | LinkageError e) {
            throw new Absent(name);
        }
    }

    String name(Class<?> type) {
        return names.commonType(type.getTypeName());
    }

    String key(Member member) {
        String name = member instanceof Constructor ? "<init>" : member.getName();
        String key = names.commonMember(member.getDeclaringClass().getName(), name);
        if (member instanceof Field) {
            return key;
        }
        StringJoiner types = new StringJoiner(",", "(", ")");
        for (Class<?> type : ((Executable) member).getParameterTypes()) {
            types.add(name(type));
        }
        return key + types;
    }

    Member member(String key) {
        if (!members.containsKey(key)) {
            members.put(key, null);
            String[] parts = key.split("[#(,)]");
            Class<?>[] types = key.endsWith(")") ? new Class<?>[parts.length - 2] : null;
            for (int i = 2; i < parts.length; i++) {
                types[i - 2] = type(parts[i]);
            }
            // A rename does not say which overload it is about, so one that kept its name comes first.
            Member kept = find(names.ownType(parts[0]), parts[1], types);
            String[] own = names.ownMember(parts[0], parts[1]).split("#");
            Member renamed = find(own[0], own[1], types);
            members.put(key, renamed != null && (kept == null || !key(kept).equals(key)) ? renamed : kept);
        }
        if (members.get(key) == null) {
            throw new Absent(key);
        }
        return members.get(key);
    }

    private Member find(String owner, String name, Class<?>[] types) {
        try {
            for (Class<?> c : supertypes(own(owner))) {
                try {
                    AccessibleObject found = types == null ? c.getDeclaredField(name)
                            : name.equals("<init>") ? own(owner).getDeclaredConstructor(types)
                            : c.getDeclaredMethod(name, types);
                    if (!isJdk(c)) {
                        found.setAccessible(true);
                    }
                    return (Member) found;
                } catch (NoSuchFieldException | NoSuchMethodException e) {
                    // It may be inherited.
                }
            }
        } catch (Absent | LinkageError e) {
            // Then it cannot be called.
        }
        return null;
    }

    /** Lists a class's public methods, in an order that is the same in every JVM. */
    List<Method> methods(Class<?> type) {
        return methods.computeIfAbsent(type, c -> {
            List<Method> found = new ArrayList<>();
            try {
                found.addAll(Arrays.asList(c.getMethods()));
            } catch (LinkageError e) {
                // One of them names a class that is not there.
            }
            found.removeIf(m -> m.isSynthetic() || m.getDeclaringClass() == Object.class);
            found.sort(Comparator.comparing(Method::toString));
            return found;
        });
    }

    /** Gives the declaration through which code in another package can use a member, or null. */
    static Member open(Member member) {
        if (!Modifier.isPublic(member.getModifiers())) {
            return null;
        } else if (isPublic(member.getDeclaringClass())) {
            return member;
        } else if (member instanceof Method && !isStatic(member)) {
            for (Class<?> c : supertypes(member.getDeclaringClass())) {
                for (Method m : isPublic(c) ? c.getDeclaredMethods() : new Method[0]) {
                    if (m.getName().equals(member.getName()) && Modifier.isPublic(m.getModifiers())
                            && Arrays.equals(m.getParameterTypes(), ((Method) member).getParameterTypes())) {
                        return m;
                    }
                }
            }
        }
        return null;
    }

    static List<Class<?>> supertypes(Class<?> type) {
        List<Class<?>> found = new ArrayList<>();
        for (Class<?> c = type; c != null; c = c.getSuperclass()) {
            found.add(c);
        }
        for (int i = 0; i < found.size(); i++) {
            Arrays.stream(found.get(i).getInterfaces()).filter(c -> !found.contains(c)).forEach(found::add);
        }
        return found;
    }

    static boolean isPublic(Class<?> c) {
        return c.isArray() ? isPublic(c.getComponentType())
                : Modifier.isPublic(c.getModifiers()) && (c.getEnclosingClass() == null
                        || isPublic(c.getEnclosingClass()));
    }

    static boolean isJdk(Class<?> c) {
        return c.getClassLoader() == null || c.getClassLoader() == ClassLoader.getSystemClassLoader().getParent();
    }

    /** Whether a class is the project's or a library's, and not the JDK's, a proxy or one of the driver's. */
    static boolean isProject(Class<?> c) {
        return !isJdk(c) && !c.isArray() && !Proxy.isProxyClass(c) && !c.getName().startsWith("assay.driver.");
    }

    static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    static boolean hasReceiver(Member member) {
        return !(member instanceof Constructor) && !isStatic(member);
    }

    static Class<?> resultOf(Member member) {
        return member instanceof Method ? ((Method) member).getReturnType()
                : member instanceof Field ? ((Field) member).getType() : member.getDeclaringClass();
    }
}
