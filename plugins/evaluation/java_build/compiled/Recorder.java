import java.io.*;
import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.zip.*;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.*;
import org.apache.maven.model.*;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/** An extension of Maven that notes how a build compiles and tests, and keeps what it made. See record.go. */
@javax.inject.Named
@javax.inject.Singleton
public class Recorder extends AbstractMavenLifecycleParticipant implements MojoExecutionListener {
  static final Path ROOT = Paths.get("").toAbsolutePath();
  static final Path INTO = Paths.get(System.getenv("ASSAY_DEPENDENCIES"), "build");
  static final Map<Path, Module> modules = new LinkedHashMap<>();
  static final List<Object> compilations = new ArrayList<>();
  static final Set<Path> kept = new HashSet<>(), onClassPaths = new TreeSet<>();
  static ZipOutputStream zip;
  static Throwable fault;

  static class Module {
    MavenProject project;
    final List<Object> steps = new ArrayList<>(), testRuns = new ArrayList<>();
    final Set<String> compiled = new HashSet<>();
    /** The checksum of each file as the compiler left it. */
    final Map<Path, Long> written = new TreeMap<>();
    /** Those that another step changed or removed. It is null until the module's files are kept. */
    List<Path> altered;
  }

  interface Work { void run() throws Exception; }

  /** A fault here costs the record, and never the build. */
  static synchronized void safely(Work work) {
    try {
      if (fault == null) work.run();
    } catch (Throwable t) {
      fault = t;
    }
  }

  @Override public void beforeMojoExecution(MojoExecutionEvent e) {
    safely(() -> {
      Module m = modules.computeIfAbsent(e.getProject().getBasedir().toPath(), dir -> new Module());
      if (m.project == null) m.project = e.getProject();
      MojoExecution step = e.getExecution();
      List<Object> uses = new ArrayList<>();
      for (Dependency d : step.getPlugin().getDependencies()) uses.add(d.getGroupId() + ":" + d.getArtifactId());
      m.steps.add(map("plugin", step.getGroupId() + ":" + step.getArtifactId(), "goal", step.getGoal(),
          "phase", step.getLifecyclePhase(), "uses", uses));
      if (step.getArtifactId().equals("maven-compiler-plugin") && step.getGoal().matches("compile|testCompile")) {
        watchCompiler(m, e);
      } else if (step.getArtifactId().equals("maven-surefire-plugin") && step.getGoal().equals("test")) {
        keep(m); // before a test can change anything
        m.testRuns.add(testRun(e));
        if (e.getSession().getUserProperties().containsKey("test")) runNoTest(e);
      }
    });
  }

  /** Surefire gets its runner only when it has a class to run. An empty one will do, and a real one can take minutes. */
  static void runNoTest(MojoExecutionEvent e) throws Exception {
    Path classes = Paths.get(e.getProject().getBuild().getTestOutputDirectory());
    if (!Files.isDirectory(classes)) return;
    try (java.util.stream.Stream<Path> files = Files.walk(classes)) {
      if (files.noneMatch(f -> f.getFileName().toString().matches(".*Test.*\\.class"))) return;
    }
    Files.createDirectories(emptyClass(e).getParent());
    Files.copy(Paths.get(System.getenv("TMPDIR"), "recorder", "assayempty", "AssayEmpty.class"), emptyClass(e));
    field(e.getMojo(), "test").set(e.getMojo(), "AssayEmpty");
    field(e.getMojo(), "failIfNoTests").set(e.getMojo(), false);
  }

  static Path emptyClass(MojoExecutionEvent e) {
    return Paths.get(e.getProject().getBuild().getTestOutputDirectory(), "assayempty", "AssayEmpty.class");
  }

  static void removeEmptyClass(MojoExecutionEvent e) {
    if (emptyClass(e).toFile().delete()) emptyClass(e).getParent().toFile().delete();
  }

  @Override public void afterMojoExecutionSuccess(MojoExecutionEvent e) { removeEmptyClass(e); }

  @Override public void afterExecutionFailure(MojoExecutionEvent e) { removeEmptyClass(e); }

  /** Steps between the plugin and its compiler, since only there are the arguments exact. */
  static void watchCompiler(Module m, MojoExecutionEvent e) throws Exception {
    Field field = field(e.getMojo(), "compilerManager");
    Object manager = field.get(e.getMojo());
    field.set(e.getMojo(), proxy(field.getType(), (p, getter, ids) -> {
      Object compiler = invoke(getter, manager, ids);
      if (!getter.getName().equals("getCompiler")) return compiler;
      return proxy(getter.getReturnType(), (q, method, args) -> {
        if (!method.getName().matches("compile|performCompile")) return invoke(method, compiler, args);
        Map<Path, FileTime> before = new HashMap<>();
        safely(() -> before.putAll(made(m)));
        Object result = invoke(method, compiler, args);
        safely(() -> compiled(m, e, (String) ids[0], args[0], before, getter.getReturnType()
            .getMethod("createCommandLine", method.getParameterTypes()).invoke(compiler, args)));
        return result;
      });
    }));
  }

  static void compiled(Module m, MojoExecutionEvent e, String compiler, Object config, Map<Path, FileTime> before,
      Object arguments) throws Exception {
    List<Path> wrote = new ArrayList<>();
    for (Map.Entry<Path, FileTime> file : made(m).entrySet()) {
      if (file.getValue().equals(before.get(file.getKey())) || Files.isDirectory(file.getKey())) continue;
      wrote.add(ROOT.relativize(file.getKey()));
      m.written.put(file.getKey(), checksum(file.getKey()));
    }
    String goal = e.getExecution().getGoal();
    // A plugin may run part of the lifecycle again.
    if (!m.compiled.add(goal + " " + e.getExecution().getExecutionId())) return;
    boolean test = goal.equals("testCompile");
    for (Artifact a : e.getProject().getArtifacts()) if (a.getFile() != null) onClassPaths.add(a.getFile().toPath());
    compilations.add(map("module", ROOT.relativize(m.project.getBasedir().toPath()), "test", test,
        "compiler", compiler, "arguments", arguments == null ? null : Arrays.asList((String[]) arguments),
        "output", get(config, "getOutputLocation"), "roots", get(config, "getSourceLocations"),
        "classPath", get(config, "getClasspathEntries"), "sources", get(config, "getSourceFiles"),
        "includes", field(e.getMojo(), test ? "testIncludes" : "includes").get(e.getMojo()),
        "excludes", field(e.getMojo(), test ? "testExcludes" : "excludes").get(e.getMojo()), "wrote", wrote));
  }

  static Object testRun(MojoExecutionEvent e) {
    Plugin plugin = e.getExecution().getPlugin();
    Object configuration = plugin.getConfiguration();
    for (PluginExecution x : plugin.getExecutions()) {
      if (x.getId().equals(e.getExecution().getExecutionId()) && x.getConfiguration() != null) {
        configuration = x.getConfiguration();
      }
    }
    List<Object> own = new ArrayList<>(), libraries = new ArrayList<>();
    for (Dependency d : plugin.getDependencies()) {
      List<Object> exclusions = new ArrayList<>();
      for (Exclusion x : d.getExclusions()) exclusions.add(map("group", x.getGroupId(), "name", x.getArtifactId()));
      own.add(map("group", d.getGroupId(), "name", d.getArtifactId(), "version", d.getVersion(), "type", d.getType(),
          "classifier", d.getClassifier(), "exclusions", exclusions));
    }
    for (Artifact a : e.getProject().getArtifacts()) {
      if (a.getFile() == null || !a.getArtifactHandler().isAddedToClasspath()) continue;
      onClassPaths.add(a.getFile().toPath());
      libraries.add(artifact(a));
    }
    Map<Object, Object> properties = new TreeMap<>(e.getProject().getProperties());
    // The user's settings may hold passwords, and trials can read the record.
    for (Profile p : e.getSession().getRequest().getProfiles()) {
      properties.keySet().removeAll(p.getProperties().keySet());
    }
    return map("id", e.getExecution().getExecutionId(), "version", e.getExecution().getVersion(),
        "configuration", configuration, "pluginLibraries", own, "libraries", libraries, "properties", properties);
  }

  static Object artifact(Artifact a) {
    return map("group", a.getGroupId(), "name", a.getArtifactId(), "version", a.getBaseVersion(), "type", a.getType(),
        "classifier", a.getClassifier(), "scope", a.getScope(), "file", a.getFile());
  }

  @Override public void afterSessionEnd(MavenSession session) {
    if (session.getResult().hasExceptions()) return;
    safely(() -> {
      List<Object> all = new ArrayList<>();
      for (Module m : modules.values()) {
        keep(m);
        MavenProject p = m.project;
        List<Object> attached = new ArrayList<>();
        for (Artifact a : p.getAttachedArtifacts()) attached.add(artifact(a));
        Build b = p.getBuild();
        all.add(map("dir", ROOT.relativize(p.getBasedir().toPath()), "artifact", artifact(p.getArtifact()),
            "attached", attached, "packaging", p.getPackaging(), "target", b.getDirectory(),
            "classes", b.getOutputDirectory(), "testClasses", b.getTestOutputDirectory(),
            "testSources", b.getTestSourceDirectory(), "steps", m.steps, "testRuns", m.testRuns, "altered", m.altered));
      }
      for (Path file : onClassPaths) if (file.startsWith(ROOT) && Files.isRegularFile(file)) store(file);
      zip().close();
      StringBuilder text = new StringBuilder();
      json(text, map("formatVersion", 1, "root", ROOT, "dependencies", INTO.getParent(), "home", System.getenv("HOME"),
          "userProperties", new TreeMap<>(session.getUserProperties()), "modules", all, "compilations", compilations));
      Files.write(INTO.resolve("record.json"), text.toString().getBytes(StandardCharsets.UTF_8));
    });
    if (fault != null) System.out.println("\nassay: the build is not recorded, so each verdict repeats it: " + fault);
  }

  /** Lists what the build has written in a module's folder, with the times. Unpacking can set all others than ctime. */
  static Map<Path, FileTime> made(Module m) throws IOException {
    Path dir = m.project.getBasedir().toPath();
    FileTime start = Files.getLastModifiedTime(Paths.get(System.getenv("TMPDIR"), "recorder", "start"));
    Map<Path, FileTime> files = new TreeMap<>();
    Files.walkFileTree(dir, new SimpleFileVisitor<Path>() {
      @Override public FileVisitResult preVisitDirectory(Path d, BasicFileAttributes a) throws IOException {
        if (!d.equals(dir) && (modules.containsKey(d) || d.endsWith(".git"))) return FileVisitResult.SKIP_SUBTREE;
        if (d.startsWith(m.project.getBuild().getDirectory())) files.put(d, start); // tests may need an empty one
        return FileVisitResult.CONTINUE;
      }

      @Override public FileVisitResult visitFile(Path f, BasicFileAttributes a) throws IOException {
        FileTime changed = a.isRegularFile() ? (FileTime) Files.getAttribute(f, "unix:ctime") : start;
        if (changed.compareTo(start) > 0) files.put(f, changed);
        return FileVisitResult.CONTINUE;
      }
    });
    return files;
  }

  static void keep(Module m) throws IOException {
    if (m.altered != null) return;
    m.altered = new ArrayList<>();
    for (Map.Entry<Path, Long> file : m.written.entrySet()) {
      if (checksum(file.getKey()) != file.getValue()) m.altered.add(ROOT.relativize(file.getKey()));
    }
    Build b = m.project.getBuild();
    for (Path file : made(m).keySet()) {
      // Packages are large, and one may hold a later release of the project.
      if (file.startsWith(b.getOutputDirectory()) || file.startsWith(b.getTestOutputDirectory())
          || !file.toString().matches(".*\\.([jwe]ar|zip|gz|bz2)")) store(file);
    }
  }

  static void store(Path file) throws IOException {
    if (!file.startsWith(ROOT) || !kept.add(file)) return;
    boolean folder = Files.isDirectory(file);
    ZipEntry entry = new ZipEntry(ROOT.relativize(file) + (folder ? "/" : ""));
    if (!folder && Files.isExecutable(file)) entry.setComment("executable");
    zip().putNextEntry(entry);
    if (!folder) Files.copy(file, zip);
  }

  static ZipOutputStream zip() throws IOException {
    if (zip == null) {
      zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(INTO.resolve("outputs.data"))));
      zip.setLevel(Deflater.BEST_SPEED);
    }
    return zip;
  }

  static long checksum(Path file) throws IOException {
    if (!Files.isRegularFile(file)) return -1;
    CRC32 sum = new CRC32();
    sum.update(Files.readAllBytes(file));
    return sum.getValue();
  }

  static Field field(Object of, String name) throws NoSuchFieldException {
    for (Class<?> c = of.getClass(); c != null; c = c.getSuperclass()) {
      for (Field f : c.getDeclaredFields()) {
        if (!f.getName().equals(name)) continue;
        f.setAccessible(true);
        return f;
      }
    }
    throw new NoSuchFieldException(name);
  }

  static Object get(Object of, String getter) throws Exception { return of.getClass().getMethod(getter).invoke(of); }

  static Object proxy(Class<?> type, InvocationHandler handler) {
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  static Object invoke(Method method, Object of, Object[] args) throws Throwable {
    try {
      return method.invoke(of, args);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  static Map<Object, Object> map(Object... pairs) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < pairs.length; i += 2) map.put(pairs[i], pairs[i + 1]);
    return map;
  }

  static void json(StringBuilder out, Object value) {
    String comma = "";
    if (value == null || value instanceof Boolean || value instanceof Integer) {
      out.append(value);
    } else if (value instanceof Map) {
      out.append('{');
      for (Map.Entry<?, ?> e : ((Map<?, ?>) value).entrySet()) {
        json(out.append(comma), String.valueOf(e.getKey()));
        json(out.append(':'), e.getValue());
        comma = ",";
      }
      out.append('}');
    } else if (value instanceof Collection) {
      out.append('[');
      for (Object item : (Collection<?>) value) {
        json(out.append(comma), item);
        comma = ",";
      }
      out.append(']');
    } else {
      out.append('"');
      for (char c : value.toString().toCharArray()) {
        if (c < ' ' || c == '"' || c == '\\') out.append(String.format("\\u%04x", (int) c));
        else out.append(c);
      }
      out.append('"');
    }
  }
}
