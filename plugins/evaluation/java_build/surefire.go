package javabuild

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/evaluation/java_build/compiled"
	"assay/plugins/lazy"
	"assay/plugins/process"
)

var (
	coverageAgent = lazy.Regexp(`"?-javaagent:[^\s<]*jacoco[^\s<]*`)
	ownTestList   = lazy.Regexp(`<test>([^<]+)</test>`)
	elementName   = lazy.Regexp(`^[A-Za-z_][\w.-]*$`)
	collector     = lazy.Regexp(`Use\w+GC`)
)

// quickJVM spares a short-lived JVM the optimizing compiler, whose work it would not live to use.
const quickJVM = "-XX:TieredStopAtLevel=1"

// surefirePOMs are build files with nothing but a module's own Surefire, as the record has it: its version,
// configuration and class path. Each lies in its module's folder, so tests find their files as usual.
type surefirePOMs struct {
	tree *compiled.Tree
	root *os.Root
	// only is true if the command names the classes to run, in place of any list of the project's.
	only    bool
	planted planted
	written []string
}

// write returns the one that has the others as its modules. It also plants the test.
func (s *surefirePOMs) write(modules []*compiled.Module) (all string, err error) {
	place := func(name, content string) {
		s.written = append(s.written, name)
		text := "<project><modelVersion>4.0.0</modelVersion>" + content + "</project>"
		err = errors.Join(err, process.Place(s.root, name, []byte(text), 0o644))
	}
	list := ""
	for _, m := range modules {
		content, failed := s.module(m)
		err = errors.Join(err, failed)
		place(path.Join(m.Dir, ".assay-tests.xml"), content)
		list += element("module", path.Join(m.Dir, ".assay-tests.xml"))
	}
	const name = ".assay-modules.xml"
	place(name, coordinates(compiled.Artifact{Group: "assay", Name: "tests", Version: "1"})+
		"<packaging>pom</packaging><modules>"+list+"</modules>")
	return name, err
}

func (s *surefirePOMs) remove() {
	for _, name := range s.written {
		s.root.Remove(name) //nolint:errcheck // a test may have removed it
	}
}

func (s *surefirePOMs) module(m *compiled.Module) (content string, err error) {
	locate := func(recorded string) string {
		now, failed := s.tree.Locate(recorded)
		err = errors.Join(err, failed)
		return now
	}
	if err := s.tree.Restore(m); err != nil {
		return "", err
	}
	if slices.Contains(s.planted.tested, path.Clean(m.Dir)) {
		name, class := s.planted.file()
		err = process.Place(s.root, path.Join(m.Dir, "target/test-classes", name), class, 0o644)
	}
	// A module's executions share their class path, and all but share their properties.
	first := m.TestRuns[0]
	var b strings.Builder
	b.WriteString(coordinates(m.Artifact) + "<properties>")
	properties := map[string]string{}
	maps.Copy(properties, first.Properties)
	properties["argLine"] = quickJVM + " " + properties["argLine"]
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if elementName().MatchString(name) {
			b.WriteString(element(name, s.setting(properties[name])))
		}
	}
	b.WriteString("</properties><dependencies>")
	for _, a := range first.Libraries {
		b.WriteString("<dependency>" + coordinates(a) + element("classifier", a.Classifier) +
			element("scope", "system") + element("systemPath", locate(a.File)) + "</dependency>")
	}
	b.WriteString("</dependencies><build>" + element("directory", s.tree.Relocate(m.Target)) +
		element("outputDirectory", s.tree.Relocate(m.Classes)) +
		element("testOutputDirectory", s.tree.Relocate(m.TestClasses)) +
		element("testSourceDirectory", s.tree.Relocate(m.TestSources)) + "<plugins><plugin>" +
		element("artifactId", "maven-surefire-plugin") + element("version", first.Version) + "<dependencies>")
	for _, a := range first.PluginLibraries {
		b.WriteString("<dependency>" + coordinates(a) + element("classifier", a.Classifier) +
			element("type", cmp.Or(a.Type, "jar")) + "<exclusions>")
		for _, x := range a.Exclusions {
			b.WriteString("<exclusion>" + element("groupId", x.Group) + element("artifactId", x.Name) + "</exclusion>")
		}
		b.WriteString("</exclusions></dependency>")
	}
	b.WriteString("</dependencies><executions>")
	for i, run := range m.TestRuns {
		// The first replaces Maven's own. With one execution more than the project has, Surefire before 2.19
		// would run a listed class only if its name is a usual one.
		id := "default-test"
		if i > 0 {
			id = fmt.Sprintf("%s-%d", run.ID, i)
		}
		fmt.Fprintf(&b, "<execution>%s<phase>validate</phase><goals><goal>test</goal></goals>%s</execution>",
			element("id", id), s.configuration(run.Configuration))
	}
	return b.String() + "</executions></plugin></plugins></build>", err
}

// setting adapts a recorded text. Coverage slows each JVM, and nothing reads it.
func (s *surefirePOMs) setting(text string) string {
	return s.tree.Relocate(coverageAgent().ReplaceAllString(text, ""))
}

func (s *surefirePOMs) configuration(recorded string) string {
	if _, rest, declared := strings.Cut(recorded, "?>"); declared {
		recorded = rest
	}
	text := strings.ReplaceAll(s.setting(recorded), "<argLine>", "<argLine>"+quickJVM+" ")
	if s.only {
		return ownTestList().ReplaceAllString(text, "")
	} else if s.planted.class != "" {
		return ownTestList().ReplaceAllString(text, "<test>${1},"+s.planted.name()+"</test>")
	}
	return text
}

func element(name, text string) string {
	return "<" + name + ">" + html.EscapeString(text) + "</" + name + ">"
}

func coordinates(a compiled.Artifact) string {
	return element("groupId", a.Group) + element("artifactId", a.Name) + element("version", a.Version)
}

// surefireCall turns a call of the project's build into one of such a file. Only the properties stay.
func surefireCall(tree *compiled.Tree, call []string, file, scratch string) (words, env []string) {
	words = []string{"mvn", "--offline", "--batch-mode", "--fail-at-end", "--file", file, "validate"}
	// These come from .mvn/maven.config too. The setup's own do not hold here.
	for _, name := range slices.Sorted(maps.Keys(tree.UserProperties)) {
		if !slices.Contains([]string{"test", "skipTests", "maven.ext.class.path", "maven.repo.local"}, name) {
			words = append(words, "-D"+name+"="+tree.Relocate(tree.UserProperties[name]))
		}
	}
	other := func(word string) bool { return !strings.HasPrefix(word, "-D") || word == "-D" }
	words = append(words, slices.DeleteFunc(slices.Clone(call), func(word string) bool {
		return other(word) || slices.Contains(words, word)
	})...)
	// Maven has one collector at most. With no folder .mvn, it loads none of the project's extensions.
	options := os.Getenv("MAVEN_OPTS")
	if !collector().MatchString(options) {
		options += " -XX:+UseSerialGC"
	}
	return words, []string{
		"MAVEN_OPTS=" + options, "MAVEN_BASEDIR=" + scratch,
		"MAVEN_ARGS=" + strings.Join(slices.DeleteFunc(strings.Fields(os.Getenv("MAVEN_ARGS")), other), " "),
	}
}
