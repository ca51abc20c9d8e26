package assay.driver;

import java.io.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.*;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** One version of the project: its classes, and where the targets are in them. */
final class Side {
    final Names names = new Names();
    final List<File> classPath = new ArrayList<>();
    final List<Site> sites = new ArrayList<>();
    /** The classes of the files that have a target, as javac wrote them, by internal name. */
    final Map<String, byte[]> watched = new TreeMap<>();
    /** The source path of each of those. */
    final Map<String, String> paths = new HashMap<>();
    /** The targets that need each path:line. */
    final Map<String, BitSet> lines = new HashMap<>();
    /** The targets that each method is, by class#name and descriptor. */
    final Map<String, BitSet> members = new TreeMap<>();
    final Index index = new Index(this);

    private final Map<String, byte[]> instrumented = new HashMap<>();
    private final URLClassLoader resources;

    Side(List<String[]> rows) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String[] row : rows) {
            switch (row[0]) {
                case "path":
                    classPath.add(new File(row[1]));
                    urls.add(new File(row[1]).toURI().toURL());
                    break;
                case "name":
                    names.add(row[1], row[2]);
                    break;
                case "line":
                    lines.computeIfAbsent(row[2], k -> new BitSet()).set(Integer.parseInt(row[1]));
                    break;
                case "member":
                    members.computeIfAbsent(row[2], k -> new BitSet()).set(Integer.parseInt(row[1]));
                    break;
                default:
                    read(row[0], row[1], Files.readAllBytes(new File(row[2]).toPath()));
            }
        }
        resources = new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getSystemClassLoader().getParent());
        for (Map.Entry<String, byte[]> c : watched.entrySet()) {
            instrumented.put(c.getKey(), Instrument.watched(this, c.getValue()));
        }
    }

    private void read(String role, String path, byte[] bytes) {
        ClassNode c = new ClassNode();
        new ClassReader(bytes).accept(c, ClassReader.SKIP_FRAMES);
        if (role.equals("watched")) {
            watched.put(c.name, bytes);
            paths.put(c.name, path);
        }
        (role.equals("test") ? index.tests : index.classes).put(c.name, c);
    }

    BitSet targetsAt(String className, int line) {
        return lines.get(paths.get(className) + ":" + line);
    }

    void describe(Wire wire) {
        for (Site site : sites) {
            if (site.likeness != null) {
                site.targets.stream().forEach(target -> wire.row("site", target, site.likeness));
            }
        }
        index.describe(wire);
    }

    /** Gives the classes anew, with their static fields as at the start. */
    ClassLoader newLoader() {
        return new Loader();
    }

    private final class Loader extends ClassLoader {
        Loader() {
            super(resources.getParent());
        }

        @Override
        protected URL findResource(String name) {
            return resources.findResource(name);
        }

        @Override
        protected Enumeration<URL> findResources(String name) throws IOException {
            return resources.findResources(name);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.startsWith("assay.driver.")) {
                return Class.forName(name);
            }
            String internal = name.replace('.', '/');
            URL url = findResource(internal + ".class");
            if (url == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = instrumented.get(internal);
            if (bytes == null) {
                try (InputStream in = url.openStream()) {
                    bytes = Instrument.other(new ClassReader(in));
                } catch (IOException | RuntimeException e) {
                    throw new ClassNotFoundException(name, e);
                }
                instrumented.put(internal, bytes);
            }
            ProtectionDomain domain = new ProtectionDomain(new CodeSource(url, (CodeSigner[]) null), null);
            return defineClass(name, bytes, 0, bytes.length, domain);
        }
    }
}
