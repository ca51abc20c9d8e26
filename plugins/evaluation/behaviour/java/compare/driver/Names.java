package assay.driver;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Leads between this tree's names and the patched tree's. All messages use the latter, called common here. */
final class Names {
    private static final Pattern DOTTED = Pattern.compile("[\\w$]+(\\.[\\w$]+)*");
    private final Map<String, String> own = new HashMap<>();
    private final Map<String, String> common = new HashMap<>();
    private boolean classRenamed;

    void add(String commonName, String ownName) {
        own.put(commonName, ownName);
        common.put(ownName, commonName);
        if (!ownName.contains("#")) {
            classRenamed = true;
            common.putIfAbsent(simple(ownName), simple(commonName));
        }
    }

    static String simple(String name) {
        return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
    }

    String ownType(String name) {
        return type(own, name);
    }

    String commonType(String name) {
        return type(common, name);
    }

    /** Takes and gives class#member. */
    String ownMember(String owner, String name) {
        return own.getOrDefault(owner + "#" + name, ownType(owner) + "#" + name);
    }

    String commonMember(String owner, String name) {
        return common.getOrDefault(owner + "#" + name, commonType(owner) + "#" + name);
    }

    /** Renames the classes that a text names. */
    String commonText(String text) {
        if (!classRenamed) {
            return text;
        }
        StringBuffer out = new StringBuffer();
        Matcher m = DOTTED.matcher(text);
        while (m.find()) {
            m.appendReplacement(out, Matcher.quoteReplacement(commonType(m.group())));
        }
        return m.appendTail(out).toString();
    }

    private static String type(Map<String, String> names, String name) {
        if (name.endsWith("[]")) {
            return type(names, name.substring(0, name.length() - 2)) + "[]";
        }
        int nested = name.lastIndexOf('$');
        if (names.containsKey(name) || nested <= 0) {
            return names.getOrDefault(name, name);
        }
        return type(names, name.substring(0, nested)) + name.substring(nested);
    }
}
