package assay.driver;

import java.lang.reflect.*;
import java.util.*;

/** Spells a case as Java, in this version's names. */
final class Program {
    private final Runner runner;
    private final Classes classes;
    private final List<String> statements = new ArrayList<>();
    /** Whether the text is for a sentence, which needs no packages, casts or variables. */
    private boolean brief;
    private int variables;

    /** An expression, and its type as javac sees it. That is null where it depends on a type variable. */
    private static final class Expression {
        final String code;
        final Class<?> type;

        Expression(String code, Class<?> type) {
            this.code = code;
            this.type = type;
        }
    }

    Program(Runner runner) {
        this.runner = runner;
        classes = runner.classes;
    }

    static String operand(Member member, int i) {
        return !Classes.hasReceiver(member) ? "argument" + (i + 1) : i == 0 ? "receiver" : "argument" + i;
    }

    static String name(Class<?> type) {
        String name = type.getCanonicalName() == null ? type.getName() : type.getCanonicalName();
        return name.replaceFirst("^(java\\.lang|assay\\.driver)\\.(?=[A-Z])", "");
    }

    /** Writes the statements that make the operands, the call, and the expression that gives a key's value. */
    void write(Node call, String key, Wire wire) {
        Seen seen = runner.run(call);
        Member member = declaration(call);
        List<Expression> operands = new ArrayList<>();
        for (Node part : call.parts) {
            int i = operands.size();
            Class<?> type = operandType(member, i);
            Expression value = expression(part, i == 0 ? null : operands.get(0));
            statements.add(name(type) + " " + operand(member, i) + " = "
                    + (value.type != null && type.isAssignableFrom(value.type) ? value.code : cast(value, type)) + ";");
            operands.add(new Expression(operand(member, i), type));
        }
        statements.forEach(statement -> wire.row("statement", statement));
        wire.row("call", call(member, operands).code, name(Classes.resultOf(member)));
        Method getter = seen.getters.get(key);
        wire.row("observed", key.equals("calls") ? "Inputs.COMMANDS" : key.equals("files") ? "Inputs.files()"
                : getter == null ? key : "((" + name(getter.getDeclaringClass()) + ") " + key.replace(".", ")."));
        brief = true;
        wire.row("brief", expression(call, null).code);
    }

    private Member declaration(Node call) {
        Member member = classes.member(call.text);
        return Classes.open(member) != null ? Classes.open(member) : member;
    }

    private static Class<?> operandType(Member member, int i) {
        int first = Classes.hasReceiver(member) ? 1 : 0;
        return i < first ? member.getDeclaringClass() : ((Executable) member).getParameterTypes()[i - first];
    }

    private String spell(Class<?> type) {
        return brief ? name(type).replaceFirst("^([a-z_]\\w*\\.)+", "") : name(type);
    }

    private String cast(Expression e, Class<?> type) {
        return e.type == type || brief ? e.code : "(" + name(type) + ") " + e.code;
    }

    private Expression expression(Node node, Expression self) {
        List<Expression> parts = new ArrayList<>();
        switch (node.kind) {
            case LITERAL:
                return new Expression(literal(node), classes.type(node.type));
            case ARRAY:
                Class<?> type = classes.type(node.type);
                StringJoiner items = new StringJoiner(", ", brief ? "[" : "new " + name(type) + " {",
                        brief ? "]" : "}");
                for (Node part : node.parts) {
                    Expression item = expression(part, self);
                    items.add(type == Object[].class ? item.code : cast(item, type.getComponentType()));
                }
                return new Expression(items.toString(), type);
            case CALL:
                node.parts.forEach(part -> parts.add(expression(part, parts.isEmpty() ? self : parts.get(0))));
                boolean wraps = node.text.matches("java.util.\\w+#<init>.java.util.Collection.")
                        || node.text.startsWith("java.util.Arrays#asList");
                return brief && wraps ? parts.get(0) : keep(call(declaration(node), parts));
            case WITH:
                Expression value = expression(node.parts.get(0), self);
                StringBuilder chain = new StringBuilder(value.code);
                for (Node call : node.parts.subList(1, node.parts.size())) {
                    String step = expression(call, brief ? new Expression("", null) : value).code;
                    chain.append(brief ? " then " + step : "");
                }
                return brief && node.parts.size() > 1 ? new Expression("(" + chain + ")", null) : value;
            case SELF:
                return self == null ? new Expression("null", null) : self;
            default:
                return new Expression("null", null);
        }
    }

    /** Gives each call a statement, so that they run in the order in which the driver runs them. */
    private Expression keep(Expression call) {
        if (brief) {
            return call;
        } else if (call.type == void.class) {
            statements.add(call.code + ";");
            return call;
        }
        Class<?> type = call.type == null || !Classes.isPublic(call.type) ? Object.class : call.type;
        String variable = "v" + ++variables;
        statements.add(name(type) + " " + variable + " = " + call.code + ";");
        return new Expression(variable, type);
    }

    private Expression call(Member member, List<Expression> operands) {
        boolean bound = Classes.hasReceiver(member);
        StringJoiner arguments = new StringJoiner(", ", "(", ")");
        for (int i = bound ? 1 : 0; i < operands.size(); i++) {
            arguments.add(cast(operands.get(i), operandType(member, i)));
        }
        String owner = spell(member.getDeclaringClass());
        if (member instanceof Constructor) {
            return new Expression("new " + owner + arguments, member.getDeclaringClass());
        } else if (bound) {
            owner = cast(operands.get(0), member.getDeclaringClass());
            owner = owner.startsWith("(") && !brief ? "(" + owner + ")" : owner;
        }
        return new Expression(owner + "." + member.getName() + (member instanceof Field ? "" : arguments),
                Classes.resultOf(member));
    }

    private String literal(Node node) {
        switch (node.type) {
            case "char":
                return Show.quote(node.text, '\'');
            case "java.lang.String":
                return Show.quote(node.text, '"');
            case "java.lang.Class":
                return spell(classes.type(node.text)) + ".class";
            case "long":
                return node.text + "L";
            case "int":
                return String.valueOf((int) Long.parseLong(node.text));
            case "boolean":
            case "double":
                return node.text;
            default:
                return (brief ? "" : "(" + node.type + ") ") + node.text;
        }
    }
}
