package assay.driver;

import static assay.driver.Site.Need.*;
import static org.objectweb.asm.Opcodes.*;

import java.util.*;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Plants the sites of one method. All mutants are in the code at once, and Hooks switches one on. */
final class Mutants {
    private static final String UNNOTICED = "no call shows the effect of ";
    private final Side side;
    private final String owner;
    private final MethodNode method;
    private final InsnList code;
    /** The slot of JaCoCo's probes, which is the first that the method fills. The parameters are below it. */
    private final int probes;
    private final int spare;
    /** Edits wait until all is read, since they move the instructions. */
    private final List<Runnable> edits = new ArrayList<>();
    private final StringBuilder spelt = new StringBuilder();
    private BitSet targets;
    private int line;

    Mutants(Side side, String owner, MethodNode method) {
        this.side = side;
        this.owner = owner;
        this.method = method;
        code = method.instructions;
        probes = Arrays.stream(code.toArray()).filter(at -> at.getOpcode() == ASTORE).findFirst()
                .map(at -> ((VarInsnNode) at).var).orElse(-1);
        spare = method.maxLocals;
    }

    void plant() {
        targets = side.members.get(owner.replace('/', '.') + "#" + method.name + method.desc);
        if (targets != null) {
            before(code.getFirst(), push(site(NOTHING, "", false)), hook("on", "(I)Z"), new InsnNode(POP));
        }
        targets = null;
        AbstractInsnNode[] all = code.toArray();
        AbstractInsnNode previous = null;
        List<String> caught = new ArrayList<>();
        for (int i = 0; i < all.length; i++) {
            AbstractInsnNode at = all[i];
            if (at instanceof LineNumberNode) {
                line = ((LineNumberNode) at).line;
                targets = (method.access & ACC_BRIDGE) != 0 ? null : side.targetsAt(owner, line);
                spelt.setLength(0);
            } else if (at instanceof LabelNode) {
                method.tryCatchBlocks.stream().filter(b -> b.handler == at && b.type != null)
                        .forEach(b -> caught.add(b.type));
            } else if (at.getOpcode() == ALOAD && ((VarInsnNode) at).var == probes && i + 3 < all.length
                    && all[i + 3].getOpcode() == BASTORE) {
                i += 3;
            } else if (at.getOpcode() >= 0) {
                noteTest(previous, at);
                if (targets != null) {
                    if (spelt.length() == 0) {
                        before(at, push(site(NOTHING, "", false)), hook("on", "(I)Z"), new InsnNode(POP));
                    }
                    new TreeSet<>(caught).forEach(type -> plantHandler(at, type));
                    spelt.append(Code.spell(method, at)).append(' ');
                    // A handler starts by storing the exception, which it need not use.
                    if (caught.isEmpty()) {
                        plantAt(previous, at);
                    }
                }
                caught.clear();
                previous = at;
            }
        }
        edits.forEach(Runnable::run);
    }

    /** A method that tests a parameter for null or for its sign expects such values. */
    private void noteTest(AbstractInsnNode previous, AbstractInsnNode at) {
        int op = at.getOpcode();
        if (previous instanceof VarInsnNode && ((VarInsnNode) previous).var < probes
                && previous.getOpcode() <= ALOAD) {
            if (op == IFNULL || op == IFNONNULL) {
                before(at, new InsnNode(DUP), hook("tested", "(Ljava/lang/Object;)V"));
            } else if (op >= IFLT && op <= IFLE) {
                before(at, new InsnNode(DUP), hook("tested", "(I)V"));
            }
        }
    }

    private void plantHandler(AbstractInsnNode at, String type) {
        int site = site(REACHED, "nothing threw " + Names.simple(type.replace('/', '.')), true);
        before(at, new InsnNode(DUP), new TypeInsnNode(INSTANCEOF, type), push(1), push(site), hook("met", "(III)V"));
    }

    private void plantAt(AbstractInsnNode previous, AbstractInsnNode at) {
        int op = at.getOpcode();
        if (Code.constant(at) != null) {
            vary(at, false, Code.typeOf(Code.constant(at)), site(NOTICED, UNNOTICED + "a constant", true));
        } else if (at instanceof JumpInsnNode && op != GOTO && op != JSR) {
            plantCondition((JumpInsnNode) at);
        } else if (op == LCMP) {
            edits.add(() -> code.set(at, hook("compare", "(JJ)I")));
        } else if (op >= IADD && op <= LXOR) {
            int kind = op <= DNEG ? (op - IADD) % 4 : (op - ISHL) % 2;
            vary(at, false, Type.getType("IJFD".substring(kind, kind + 1)), site(NOTICED, UNNOTICED + "a sum", true));
        } else if (op == IINC) {
            drop(at, "an increment");
        } else if (op >= ISTORE && op <= ASTORE) {
            LocalVariableNode v = Code.variable(method, ((VarInsnNode) at).var, code.indexOf(at));
            if (v != null && previous != null) {
                // A variable's first value is often never read.
                boolean first = Code.constant(previous) != null || previous.getOpcode() == ACONST_NULL;
                vary(at, true, Type.getType(v.desc), site(NOTICED, UNNOTICED + v.name, first));
            }
        } else if (op >= IRETURN && op <= ARETURN) {
            vary(at, true, Type.getReturnType(method.desc), site(NOTICED, UNNOTICED + "the result", false));
        } else if (op >= IASTORE && op <= SASTORE) {
            drop(at, "an element", Type.INT_TYPE, Type.INT_TYPE,
                    op == LASTORE || op == DASTORE ? Type.LONG_TYPE : Type.INT_TYPE);
        } else if (op == PUTFIELD || op == PUTSTATIC) {
            FieldInsnNode field = (FieldInsnNode) at;
            if (!field.name.contains("$")) {
                vary(at, true, Type.getType(field.desc), site(NOTICED, UNNOTICED + field.name, false));
            }
        } else if (at instanceof MethodInsnNode) {
            plantCall((MethodInsnNode) at);
        } else if (at instanceof InvokeDynamicInsnNode && ((InvokeDynamicInsnNode) at).name.startsWith("makeConcat")) {
            spelt.append(Show.of(((InvokeDynamicInsnNode) at).bsmArgs));
            vary(at, false, Type.getType(String.class), site(NOTICED, UNNOTICED + "a text", true));
        } else if (op == LOOKUPSWITCH) {
            ((LookupSwitchInsnNode) at).keys.forEach(key -> plantLabel(at, key));
        } else if (op == TABLESWITCH) {
            TableSwitchInsnNode table = (TableSwitchInsnNode) at;
            for (int i = 0; i < table.labels.size(); i++) {
                if (table.labels.get(i) != table.dflt) {
                    plantLabel(at, table.min + i);
                }
            }
        } else if (op == MONITORENTER) {
            site(REACHED, "one thread cannot show what a lock does", true);
        }
    }

    /** JaCoCo takes the labels of one group of statements for one branch. */
    private void plantLabel(AbstractInsnNode at, int key) {
        int site = site(REACHED, "a label of the switch was not met", true);
        side.sites.get(site).likeness += key;
        before(at, new InsnNode(DUP), push(key), push(site), hook("met", "(III)V"));
    }

    private void plantCondition(JumpInsnNode jump) {
        int op = jump.getOpcode();
        int first = site(NOTICED, UNNOTICED + "a condition", false);
        site(NOTICED, UNNOTICED + "one side of a condition", true);
        site(NOTICED, UNNOTICED + "one side of a condition", true);
        site(NOTICED, UNNOTICED + "a boundary", true);
        int operator = op <= IF_ICMPLE ? (op - IFEQ) % 6 : op == IF_ACMPEQ || op == IFNULL ? Hooks.EQ : Hooks.NE;
        site(operator > Hooks.NE ? BOUNDARY : NOTHING, "a comparison never met equal values", false);
        if (op >= IFNULL) {
            before(jump, new InsnNode(ACONST_NULL));
        }
        if (op > IF_ICMPLE) {
            before(jump, hook("differ", "(Ljava/lang/Object;Ljava/lang/Object;)I"));
        }
        if (op > IF_ICMPLE || op <= IFLE) {
            before(jump, push(0));
        }
        before(jump, push(operator), push(first), hook("compare", "(IIII)Z"));
        edits.add(() -> jump.setOpcode(IFNE));
    }

    private void plantCall(MethodInsnNode call) {
        Type[] parameters = Type.getArgumentTypes(call.desc);
        for (int i = 0; i + 1 < parameters.length; i++) {
            if (parameters[i].equals(parameters[i + 1])) {
                swap(call, parameters, i);
            }
        }
        Type result = Type.getReturnType(call.desc);
        AbstractInsnNode next = call.getNext();
        boolean unused = next != null && (next.getOpcode() == POP || next.getOpcode() == POP2);
        boolean nullCheck = call.name.equals("getClass") || call.name.equals("requireNonNull");
        if (call.name.equals("<init>") || call.name.startsWith("$jacoco")) {
            return;
        } else if (result.getSize() > 0 && (!unused || nullCheck)) {
            vary(call, false, result, site(NOTICED, UNNOTICED + call.name + "()", true));
            return;
        }
        List<Type> operands = new ArrayList<>(Arrays.asList(parameters));
        if (call.getOpcode() != INVOKESTATIC) {
            operands.add(0, Type.INT_TYPE);
        }
        drop(call, call.name + "()", operands.toArray(new Type[0]));
    }

    private void swap(AbstractInsnNode call, Type[] parameters, int first) {
        LabelNode skip = new LabelNode();
        before(call, push(site(NOTICED, UNNOTICED + "the order of two arguments", true)), hook("on", "(I)Z"),
                new JumpInsnNode(IFEQ, skip));
        for (int i = parameters.length - 1; i >= first; i--) {
            before(call, new VarInsnNode(parameters[i].getOpcode(ISTORE), spare + 2 * i));
        }
        for (int i = first; i < parameters.length; i++) {
            int from = i == first ? i + 1 : i == first + 1 ? first : i;
            before(call, new VarInsnNode(parameters[i].getOpcode(ILOAD), spare + 2 * from));
        }
        before(call, skip);
        method.maxLocals = Math.max(method.maxLocals, spare + 2 * parameters.length);
    }

    /** Skips an instruction, and the pop of its result. Only the sizes of the operands matter. */
    private void drop(AbstractInsnNode at, String what, Type... operands) {
        LabelNode keep = new LabelNode();
        LabelNode end = new LabelNode();
        before(at, push(site(NOTICED, UNNOTICED + what, false)), hook("on", "(I)Z"), new JumpInsnNode(IFEQ, keep));
        for (int i = operands.length - 1; i >= 0; i--) {
            before(at, new InsnNode(operands[i].getSize() == 2 ? POP2 : POP));
        }
        before(at, new JumpInsnNode(GOTO, end), keep);
        boolean pops = at instanceof MethodInsnNode && !((MethodInsnNode) at).desc.endsWith(")V");
        AbstractInsnNode last = pops ? at.getNext() : at;
        edits.add(() -> code.insert(last, end));
    }

    /** Alters the value that an instruction takes, or the one that it gives. */
    private void vary(AbstractInsnNode at, boolean taken, Type type, int site) {
        InsnList list = new InsnList();
        list.add(push(site));
        if (type.getSort() < Type.ARRAY || type.equals(Type.getType(String.class))) {
            String name = type.getSort() <= Type.INT ? "I" : type.getDescriptor();
            list.add(hook("vary", "(" + name + "I)" + name));
        } else {
            LabelNode skip = new LabelNode();
            list.add(hook("on", "(I)Z"));
            list.add(new JumpInsnNode(IFEQ, skip));
            list.add(new InsnNode(POP));
            list.add(new InsnNode(ACONST_NULL));
            list.add(skip);
        }
        edits.add(taken ? () -> code.insertBefore(at, list) : () -> code.insert(at, list));
    }

    private int site(Site.Need need, String lack, boolean waivable) {
        Site site = new Site();
        site.need = need;
        site.targets = targets;
        site.path = side.paths.get(owner);
        site.line = line;
        site.lack = lack;
        site.likeness = waivable ? lack + ": " + spelt : null;
        side.sites.add(site);
        return side.sites.size() - 1;
    }

    private void before(AbstractInsnNode at, AbstractInsnNode... added) {
        for (AbstractInsnNode one : added) {
            edits.add(() -> code.insertBefore(at, one));
        }
    }

    private static AbstractInsnNode push(int value) {
        return value == (short) value ? new IntInsnNode(SIPUSH, value) : new LdcInsnNode(value);
    }

    private static AbstractInsnNode hook(String name, String type) {
        return new MethodInsnNode(INVOKESTATIC, Instrument.HOOKS, name, type, false);
    }
}
