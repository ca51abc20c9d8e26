package assay.driver;

import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Reads single instructions. */
final class Code {
    /** Gives the number or string that an instruction pushes, or null. */
    static Object constant(AbstractInsnNode at) {
        int op = at.getOpcode();
        if (op >= ICONST_M1 && op <= ICONST_5) {
            return op - ICONST_0;
        } else if (op == LCONST_0 || op == LCONST_1) {
            return (long) (op - LCONST_0);
        } else if (op >= FCONST_0 && op <= FCONST_2) {
            return (float) (op - FCONST_0);
        } else if (op == DCONST_0 || op == DCONST_1) {
            return (double) (op - DCONST_0);
        } else if (op == BIPUSH || op == SIPUSH) {
            return ((IntInsnNode) at).operand;
        }
        Object value = op == LDC ? ((LdcInsnNode) at).cst : null;
        return value instanceof Number || value instanceof String ? value : null;
    }

    static Type typeOf(Object constant) {
        return Type.getType(constant instanceof String ? String.class : constant instanceof Long ? long.class
                : constant instanceof Float ? float.class : constant instanceof Double ? double.class : int.class);
    }

    /** Finds the variable that an instruction loads or stores. It is null for one that javac made up. */
    static LocalVariableNode variable(MethodNode method, int slot, int position) {
        if (method.localVariables != null) {
            for (LocalVariableNode v : method.localVariables) {
                // A variable's range starts just after its first store.
                if (v.index == slot && method.instructions.indexOf(v.start) <= position + 1
                        && position <= method.instructions.indexOf(v.end)) {
                    return v;
                }
            }
        }
        return null;
    }

    /** Spells an instruction so that it reads the same after a move to another method or class. */
    static String spell(MethodNode method, AbstractInsnNode at) {
        int op = at.getOpcode();
        if (constant(at) != null) {
            return Show.of(constant(at));
        } else if (at instanceof VarInsnNode) {
            LocalVariableNode v = variable(method, ((VarInsnNode) at).var, method.instructions.indexOf(at));
            return v == null ? "" : v.name;
        } else if (at instanceof FieldInsnNode) {
            return ((FieldInsnNode) at).name;
        } else if (at instanceof MethodInsnNode) {
            return ((MethodInsnNode) at).name + "()";
        } else if (op >= IFEQ && op <= IF_ICMPLE) {
            // JaCoCo turns some conditions round, so one and its opposite are spelt alike.
            return "if" + (op - IFEQ) / 2;
        }
        return at instanceof JumpInsnNode ? "" : "op" + op;
    }
}
