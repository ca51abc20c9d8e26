package assay.driver;

import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jacoco.core.instr.Instrumenter;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Rewrites classes as they are loaded. It writes no stack map frames, so the JVM must not verify them. */
final class Instrument {
    static final String HOOKS = "assay/driver/Hooks";
    private static final Pattern CHANCE = Pattern.compile("java/(util/(concurrent/)?|security/)\\w*Random\\.next.*"
            + "|java/.*\\.(random|randomUUID|shuffle|now|nanoTime|currentTimeMillis|identityHashCode|createTemp.*)");

    /** Adds JaCoCo's probes and the sites. */
    static byte[] watched(Side side, byte[] bytes) throws IOException {
        Instrumenter jacoco = new Instrumenter((id, name, count, code) -> {
            code.visitLdcInsn(name);
            code.visitLdcInsn(count);
            code.visitMethodInsn(INVOKESTATIC, HOOKS, "probes", "(Ljava/lang/String;I)[Z", false);
            return 2;
        });
        ClassNode c = new ClassNode();
        new ClassReader(jacoco.instrument(bytes, "a changed class")).accept(c, ClassReader.SKIP_FRAMES);
        for (MethodNode method : c.methods) {
            if (method.instructions.size() > 0 && !method.name.startsWith("$jacoco")) {
                new Mutants(side, c.name, method).plant();
            }
        }
        ClassWriter out = new ClassWriter(0);
        c.accept(limited(out));
        return out.toByteArray();
    }

    static byte[] other(ClassReader in) {
        ClassWriter out = new ClassWriter(in, 0);
        in.accept(limited(out), ClassReader.SKIP_FRAMES);
        return out.toByteArray();
    }

    private static ClassVisitor limited(ClassVisitor out) {
        return new ClassVisitor(ASM9, out) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return new Limited(super.visitMethod(access, name, type, generic, thrown));
            }
        };
    }

    /** Counts calls and turns of loops, and notes what is thrown on purpose and what depends on chance. */
    private static final class Limited extends MethodVisitor {
        private final Set<Label> passed = new HashSet<>();
        private boolean made;

        Limited(MethodVisitor out) {
            super(ASM9, out);
        }

        private void hook(String name, String type) {
            super.visitMethodInsn(INVOKESTATIC, HOOKS, name, type, false);
        }

        @Override
        public void visitCode() {
            super.visitCode();
            hook("step", "()V");
        }

        @Override
        public void visitLabel(Label label) {
            passed.add(label);
            super.visitLabel(label);
        }

        @Override
        public void visitJumpInsn(int opcode, Label label) {
            if (passed.contains(label)) {
                hook("step", "()V");
            }
            super.visitJumpInsn(opcode, label);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
            if (owner.startsWith("java/") && CHANCE.matcher(owner + "." + name).matches()) {
                hook("chance", "()V");
            }
            made |= !owner.equals(HOOKS);
            super.visitMethodInsn(opcode, owner, name, type, isInterface);
        }

        @Override
        public void visitVarInsn(int opcode, int variable) {
            // A handler that stores an exception and throws it again has not made it.
            made &= opcode != ASTORE;
            super.visitVarInsn(opcode, variable);
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == ATHROW && made) {
                super.visitInsn(DUP);
                hook("thrown", "(Ljava/lang/Throwable;)V");
            }
            super.visitInsn(opcode);
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            super.visitMaxs(stack + 5, locals);
        }
    }
}
