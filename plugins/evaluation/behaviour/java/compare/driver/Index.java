package assay.driver;

import static org.objectweb.asm.Opcodes.*;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.*;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Reads class files, and runs nothing: who calls the targets, who makes a class, and which constants are near. */
final class Index {
    private static final int MAX_ENTRIES = 16, MAX_DISTANCE = 5, MAX_SEARCHED = 6000;
    final Map<String, ClassNode> classes = new TreeMap<>();
    final Map<String, ClassNode> tests = new TreeMap<>();
    private final Side side;
    /** The methods that use each method, field or class. Methods go by name and descriptor, to meet overrides. */
    private final Map<String, Set<Use>> users = new HashMap<>();
    private final List<Use> methods = new ArrayList<>();
    private Map<String, Set<String>> subtypes;

    Index(Side side) {
        this.side = side;
    }

    /** A method, with its class. */
    final class Use {
        final ClassNode owner;
        final MethodNode method;

        Use(ClassNode owner, MethodNode method) {
            this.owner = owner;
            this.method = method;
        }

        /** Gives class#member(type,type), in common names. */
        String key() {
            StringJoiner types = new StringJoiner(",", "(", ")");
            for (Type type : Type.getArgumentTypes(method.desc)) {
                types.add(side.names.commonType(type.getClassName()));
            }
            return side.names.commonMember(owner.name.replace('/', '.'), method.name) + types;
        }

        boolean isPublic() {
            return (method.access & owner.access & ACC_PUBLIC) != 0;
        }

        Set<Use> callers() {
            Set<Use> found = new LinkedHashSet<>(usersOf(name(owner.name, method.name, method.desc)));
            found.removeIf(use -> (method.access & ACC_PRIVATE) != 0 && !top(use.owner).equals(top(owner)));
            if ((owner.access & ACC_PUBLIC) == 0 && (method.access & (ACC_PRIVATE | ACC_STATIC)) == 0) {
                // Whoever makes such an object may hand it out.
                found.addAll(usersOf(owner.name));
            }
            if (method.name.equals("<clinit>")) {
                owner.fields.forEach(field -> found.addAll(usersOf(owner.name + "." + field.name)));
            }
            return found;
        }
    }

    private static String top(ClassNode c) {
        return c.name.replaceFirst("\\$.*", "");
    }

    private static String name(String owner, String method, String descriptor) {
        return (method.equals("<init>") ? owner : "") + method + descriptor;
    }

    /** Gives the methods that make a class, or use a member. */
    Set<Use> usersOf(String name) {
        return users.getOrDefault(name, Collections.emptySet());
    }

    private void link() {
        for (ClassNode c : classes.values()) {
            for (MethodNode method : c.methods) {
                Use use = new Use(c, method);
                methods.add(use);
                for (AbstractInsnNode at : method.instructions) {
                    for (String name : named(at)) {
                        users.computeIfAbsent(name, k -> new LinkedHashSet<>()).add(use);
                    }
                }
            }
        }
    }

    private static List<String> named(AbstractInsnNode at) {
        List<String> names = new ArrayList<>(1);
        if (at instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) at;
            names.add(name(call.owner, call.name, call.desc));
        } else if (at.getOpcode() == NEW) {
            names.add(((TypeInsnNode) at).desc);
        } else if (at.getOpcode() == GETSTATIC) {
            names.add(((FieldInsnNode) at).owner + "." + ((FieldInsnNode) at).name);
        } else if (at instanceof InvokeDynamicInsnNode) {
            for (Object argument : ((InvokeDynamicInsnNode) at).bsmArgs) {
                if (argument instanceof Handle) {
                    Handle h = (Handle) argument;
                    names.add(name(h.getOwner(), h.getName(), h.getDesc()));
                }
            }
        }
        return names;
    }

    /** Writes what can be called to reach each target, and the constants. */
    void describe(Wire wire) {
        link();
        Map<Integer, Set<Use>> holders = new TreeMap<>();
        for (Use use : methods) {
            if (side.watched.containsKey(use.owner.name)) {
                wire.row("method", use.key(), String.join(",", parameters(use.method)));
                targetsIn(use, wire).stream()
                        .forEach(t -> holders.computeIfAbsent(t, k -> new LinkedHashSet<>()).add(use));
            }
        }
        holders.forEach((target, level) -> writeCallers(target, level, wire));
        methods.stream().filter(use -> side.watched.containsKey(use.owner.name))
                .forEach(use -> writeConstants("far", use.method, wire));
        writeTestConstants(holders.values(), wire);
    }

    private static List<String> parameters(MethodNode method) {
        List<String> names = new ArrayList<>();
        int slot = (method.access & ACC_STATIC) != 0 ? 0 : 1;
        for (Type type : Type.getArgumentTypes(method.desc)) {
            LocalVariableNode v = Code.variable(method, slot, 0);
            names.add(v == null ? "" : v.name);
            slot += type.getSize();
        }
        return names;
    }

    private BitSet targetsIn(Use use, Wire wire) {
        BitSet found = new BitSet();
        String owner = use.owner.name.replace('/', '.');
        found.or(side.members.getOrDefault(owner + "#" + use.method.name + use.method.desc, found));
        BitSet here = null;
        for (AbstractInsnNode at : use.method.instructions) {
            if (at instanceof LineNumberNode && (here = side.targetsAt(use.owner.name, ((LineNumberNode) at).line))
                    != null) {
                found.or(here);
                here.stream().forEach(target -> wire.row("code", target));
            } else if (here != null && at.getOpcode() == PUTSTATIC && use.method.name.equals("<clinit>")) {
                String field = side.names.commonMember(owner, ((FieldInsnNode) at).name);
                here.stream().forEach(target -> wire.row("entry", target, field, 0));
            }
        }
        return found;
    }

    private void writeCallers(int target, Set<Use> level, Wire wire) {
        Set<Use> seen = new HashSet<>(level);
        for (int distance = 0, written = 0, open = 0; distance <= MAX_DISTANCE && open < 4; distance++) {
            Set<Use> next = new LinkedHashSet<>();
            List<Use> sorted = new ArrayList<>(level);
            sorted.sort(Comparator.comparing((Use use) -> !side.watched.containsKey(use.owner.name))
                    .thenComparing(use -> !use.isPublic()));
            for (Use use : sorted.subList(0, distance == 0 ? sorted.size() : Math.min(sorted.size(), 50))) {
                boolean callable = (use.method.access & ACC_SYNTHETIC) == 0 && !use.method.name.equals("<clinit>");
                if (callable && (distance == 0 || written++ < MAX_ENTRIES)) {
                    wire.row("entry", target, use.key(), distance);
                    open += use.isPublic() ? 1 : 0;
                }
                if (distance <= 1) {
                    writeConstants("near", use.method, wire);
                }
                use.callers().stream().filter(seen::add).forEach(next::add);
            }
            level = next;
        }
    }

    /** The tests' constants are the inputs that the project's authors chose. */
    private void writeTestConstants(Collection<Set<Use>> holders, Wire wire) {
        Set<String> wanted = new HashSet<>();
        for (Set<Use> uses : holders) {
            for (Use use : uses) {
                wanted.add(name(use.owner.name, use.method.name, use.method.desc));
                use.callers().forEach(c -> wanted.add(name(c.owner.name, c.method.name, c.method.desc)));
            }
        }
        for (ClassNode c : tests.values()) {
            for (MethodNode method : c.methods) {
                if (Arrays.stream(method.instructions.toArray()).anyMatch(at -> at instanceof MethodInsnNode
                        && wanted.contains(named(at).get(0)))) {
                    writeConstants("tested", method, wire);
                }
            }
        }
    }

    private static void writeConstants(String group, MethodNode method, Wire wire) {
        for (AbstractInsnNode at : method.instructions) {
            List<Object> values = new ArrayList<>(Collections.singleton(Code.constant(at)));
            if (at instanceof LookupSwitchInsnNode) {
                values.addAll(((LookupSwitchInsnNode) at).keys);
            } else if (at instanceof TableSwitchInsnNode) {
                TableSwitchInsnNode table = (TableSwitchInsnNode) at;
                for (int i = 0; i < table.labels.size(); i++) {
                    values.add(table.min + i);
                }
            }
            for (Object value : values) {
                if (value != null && value.toString().length() <= 200) {
                    String kind = value instanceof String ? "text"
                            : value instanceof Float || value instanceof Double ? "real" : "whole";
                    wire.row("constant", group, kind, value);
                }
            }
        }
    }

    /** Gives the internal names of a class's direct subtypes in the project. */
    Set<String> subtypesOf(String name) {
        if (subtypes == null) {
            subtypes = new HashMap<>();
            classes.values().forEach(c -> addSubtype(c.name, c.superName, c.interfaces));
            Set<String> roots = new TreeSet<>();
            side.watched.keySet().forEach(c -> roots.add(c.replaceFirst("^((?:[^/]+/){0,3}).*", "$1")));
            int[] left = {MAX_SEARCHED};
            for (File entry : side.classPath) {
                for (String root : roots) {
                    search(entry, root, left);
                }
            }
        }
        return subtypes.getOrDefault(name, Collections.emptySet());
    }

    private void search(File entry, String root, int[] left) {
        try {
            if (new File(entry, root).isDirectory()) {
                for (Object path : Files.walk(new File(entry, root).toPath()).sorted().toArray()) {
                    if (isCandidate(path.toString()) && left[0]-- > 0) {
                        addSubtype(new ClassReader(Files.readAllBytes((java.nio.file.Path) path)));
                    }
                }
            } else if (entry.isFile() && !root.isEmpty()) {
                try (JarFile jar = new JarFile(entry)) {
                    for (JarEntry e : Collections.list(jar.entries())) {
                        if (e.getName().startsWith(root) && isCandidate(e.getName()) && left[0]-- > 0) {
                            try (InputStream in = jar.getInputStream(e)) {
                                addSubtype(new ClassReader(in));
                            }
                        }
                    }
                }
            }
        } catch (IOException | RuntimeException e) {
            // The JVM cannot load from it either.
        }
    }

    private static boolean isCandidate(String file) {
        return file.endsWith(".class") && !file.contains("$") && !file.substring(file.lastIndexOf('/') + 1)
                .contains("Test");
    }

    private void addSubtype(ClassReader c) {
        addSubtype(c.getClassName(), c.getSuperName(), Arrays.asList(c.getInterfaces()));
    }

    private void addSubtype(String name, String base, List<String> interfaces) {
        subtypes.computeIfAbsent(base, k -> new TreeSet<>()).add(name);
        interfaces.forEach(i -> subtypes.computeIfAbsent(i, k -> new TreeSet<>()).add(name));
    }
}
