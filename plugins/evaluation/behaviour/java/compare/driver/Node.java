package assay.driver;

import java.io.*;
import java.lang.reflect.Type;
import java.util.*;

/** An expression that makes a value. A case is one such tree, in common names, so any version can evaluate it. */
final class Node {
    enum Kind {
        NULL,
        /** The text is a primitive's value, a string, or a class's name. */
        LITERAL,
        ARRAY,
        /** The text is class#member(type,type), or class#field. The receiver is the first part. */
        CALL,
        /** The first part's value, after the other parts were called on it. */
        WITH,
        /** The receiver of the call around it. */
        SELF
    }

    final Kind kind;
    /** The class of a literal or of an array. */
    final String type;
    final String text;
    final List<Node> parts;
    /** What it was made for, so that another can be made. It does not leave the JVM. */
    Type wanted;

    Node(Kind kind, String type, String text, List<Node> parts) {
        this.kind = kind;
        this.type = type;
        this.text = text;
        this.parts = parts;
    }

    static Node of(Kind kind, Node... parts) {
        return new Node(kind, "", "", Arrays.asList(parts));
    }

    static Node literal(Class<?> type, Object value) {
        return new Node(Kind.LITERAL, type.getName(), String.valueOf(value), Collections.emptyList());
    }

    static Node call(String key, Node... parts) {
        return new Node(Kind.CALL, "", key, Arrays.asList(parts));
    }

    Node withText(String other) {
        Node copy = new Node(kind, type, other, parts);
        copy.wanted = wanted;
        return copy;
    }

    Node withParts(List<Node> others) {
        Node copy = new Node(kind, type, text, others);
        copy.wanted = wanted;
        return copy;
    }

    Node copy() {
        List<Node> others = new ArrayList<>(parts);
        others.replaceAll(Node::copy);
        return withParts(others);
    }

    boolean isWhole() {
        return kind == Kind.LITERAL && Arrays.asList("int", "long", "short", "byte").contains(type);
    }

    boolean isReal() {
        return kind == Kind.LITERAL && (type.equals("double") || type.equals("float"));
    }

    boolean isText() {
        return kind == Kind.LITERAL && type.equals("java.lang.String");
    }

    /** Lists this node and all below it. */
    List<Node> all() {
        List<Node> found = new ArrayList<>(Collections.singleton(this));
        for (int i = 0; i < found.size(); i++) {
            found.addAll(found.get(i).parts);
        }
        return found;
    }

    Node replace(Node old, Node now) {
        if (this == old || parts.isEmpty()) {
            return this == old ? now : this;
        }
        List<Node> others = new ArrayList<>(parts);
        others.replaceAll(part -> part.replace(old, now));
        return withParts(others);
    }

    String encode() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        write(new DataOutputStream(bytes));
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    private void write(DataOutput out) throws IOException {
        out.writeByte(kind.ordinal());
        out.writeUTF(type);
        out.writeUTF(text);
        out.writeShort(parts.size());
        for (Node part : parts) {
            part.write(out);
        }
    }

    static Node decode(String text) throws IOException {
        return read(new DataInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(text))));
    }

    private static Node read(DataInput in) throws IOException {
        Node node = new Node(Kind.values()[in.readByte()], in.readUTF(), in.readUTF(), new ArrayList<>());
        for (int left = in.readShort(); left > 0; left--) {
            node.parts.add(read(in));
        }
        return node;
    }
}
