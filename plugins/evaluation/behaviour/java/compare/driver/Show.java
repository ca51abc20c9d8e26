package assay.driver;

import java.io.*;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.nio.*;
import java.util.*;
import java.util.stream.BaseStream;

/** Spells a value as a caller sees it. Iterators and streams are used up. */
public final class Show {
    /** The folder that a case may write in. Its name differs from run to run, so it is left out. */
    static String folder = System.getProperty("user.dir");

    public static String of(Object value) {
        String text = of(value, 4).replace(folder, "FOLDER");
        return text.length() <= 300 ? text : text.substring(0, 280) + "... #" + text.hashCode();
    }

    private static String of(Object v, int depth) {
        try {
            if (v == null || v instanceof Number || v instanceof Boolean) {
                return String.valueOf(v);
            } else if (Proxy.isProxyClass(v.getClass()) || depth == 0) {
                return "an object";
            } else if (v instanceof Character) {
                return quote(v.toString(), '\'');
            } else if (v instanceof CharSequence || v instanceof StringWriter || v instanceof CharArrayWriter) {
                return quote(v.toString(), '"');
            } else if (v instanceof ByteArrayOutputStream) {
                return quote(((ByteArrayOutputStream) v).toString("ISO-8859-1"), '"');
            } else if (v instanceof InputStream || v instanceof Reader) {
                return rest(v instanceof Reader ? (Reader) v : new InputStreamReader((InputStream) v, "ISO-8859-1"));
            } else if (v instanceof ByteBuffer && ((ByteBuffer) v).hasArray()) {
                return ((Buffer) v).position() + ".." + ((Buffer) v).limit() + " of " + of(((Buffer) v).array(), 1);
            } else if (v instanceof Throwable) {
                Throwable e = (Throwable) v;
                return e.getClass().getName() + " " + of(e.getMessage(), 1)
                        + (e.getCause() == null ? "" : " from " + of(e.getCause(), depth - 1));
            } else if (v instanceof Optional) {
                return "Optional[" + of(((Optional<?>) v).orElse(null), depth - 1) + "]";
            } else if (v instanceof Map.Entry) {
                Map.Entry<?, ?> e = (Map.Entry<?, ?>) v;
                return of(e.getKey(), depth) + "=" + of(e.getValue(), depth - 1);
            } else if (v instanceof Map) {
                return of(((Map<?, ?>) v).entrySet(), depth);
            }
            Iterator<?> items = items(v);
            if (items == null) {
                return v.getClass().getMethod("toString").getDeclaringClass() == Object.class ? "an object"
                        : quote(String.valueOf(v.toString()).replaceAll("@\\p{XDigit}{5,8}\\b", ""), '`');
            }
            List<String> shown = new ArrayList<>();
            while (shown.size() < 1000 && items.hasNext()) {
                shown.add(of(items.next(), depth - 1));
            }
            if (v instanceof Set && !(v instanceof SortedSet)) {
                Collections.sort(shown);
            }
            return shown.toString();
        } catch (Exception e) {
            return "something that throws " + e.getClass().getName();
        }
    }

    private static Iterator<?> items(Object v) {
        if (v.getClass().isArray()) {
            return java.util.stream.IntStream.range(0, Array.getLength(v)).mapToObj(i -> Array.get(v, i)).iterator();
        } else if (v instanceof Enumeration) {
            return Collections.list((Enumeration<?>) v).iterator();
        } else if (v instanceof Iterable && !(v instanceof java.nio.file.Path)) {
            return ((Iterable<?>) v).iterator();
        }
        return v instanceof BaseStream ? ((BaseStream<?, ?>) v).iterator()
                : v instanceof Iterator ? (Iterator<?>) v : null;
    }

    private static String rest(Reader in) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int c; text.length() < 1000 && (c = in.read()) >= 0; ) {
            text.append((char) c);
        }
        return "a stream of " + quote(text.toString(), '"');
    }

    /** Spells a text as a literal, in ASCII. */
    static String quote(String text, char mark) {
        StringBuilder out = new StringBuilder().append(mark);
        for (char c : text.toCharArray()) {
            int named = "\n\r\t\\".indexOf(c);
            if (named >= 0 || c == mark) {
                out.append('\\').append(named >= 0 ? "nrt\\".charAt(named) : c);
            } else if (c < ' ' || c > '~') {
                out.append('\\').append('u').append(Integer.toHexString(0x10000 + c).substring(1));
            } else {
                out.append(c);
            }
        }
        return out.append(mark).toString();
    }
}
