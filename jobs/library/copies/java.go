package copies

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/textfile"
)

// Compiler compiles source files of the project, and returns the class files. It
// returns none if they do not compile. What the sources lack is in release, a jar.
type Compiler func(ctx context.Context, sources []string, release []byte) ([][]byte, error)

var (
	jvmSources  = []string{".java", ".kt", ".scala", ".groovy"}
	packageLine = regexp.MustCompile(`(?m)^\s*package\s+([\w.]+)`)
	importLine  = regexp.MustCompile(`(?m)^\s*import\s.*`)
	dottedName  = regexp.MustCompile(`[\w$]+(?:[./][\w$]+)+`)
	testData    = regexp.MustCompile(`(^|/)(resources[^/]*|testdata|fixtures)/`)
)

func (p *Project) indexClass(name string) {
	ext := path.Ext(name)
	if !slices.Contains(jvmSources, ext) || strings.Contains(path.Base(name), "-") {
		return
	}
	match := packageLine.FindSubmatch(textfile.TrimBOM(read(p.files, name)))
	if match == nil {
		return
	}
	class := strings.ReplaceAll(string(match[1]), ".", "/") + "/" + strings.TrimSuffix(path.Base(name), ext)
	if testData.MatchString(sourceRoot(name, class)) {
		return
	}
	p.classes[class] = append(p.classes[class], name)
	if len(p.classes[class]) == 1 {
		p.namesakes[lastTwo(class)] = append(p.namesakes[lastTwo(class)], class)
	}
}

func sourceRoot(name, class string) string { return strings.TrimSuffix(name, class+path.Ext(name)) }

var otherRelease = regexp.MustCompile(`^(META-INF/versions/\d+|BOOT-INF/classes|WEB-INF/classes)/`)

// topClass returns the top-level class whose code, source or documentation an entry holds.
func topClass(entry string) (string, bool) {
	ext := path.Ext(entry)
	if ext != ".class" && ext != ".html" && !slices.Contains(jvmSources, ext) {
		return "", false
	}
	dir, base := path.Split(otherRelease.ReplaceAllString(strings.TrimSuffix(entry, ext), ""))
	if at := strings.IndexAny(base[min(1, len(base)):], "$."); at >= 0 {
		base = base[:at+1]
	}
	return dir + base, !strings.Contains(base, "-")
}

// relocation is a copy of the project's classes in a jar. If it was shaded, the
// start of their names there is to in place of from.
type relocation struct {
	from, to string
	// packages are the outermost ones in the jar, each with a closing slash.
	packages []string
	// matched are the project's classes that the jar has.
	matched []string
}

func (r relocation) holds(class string) bool {
	return slices.ContainsFunc(r.packages, func(p string) bool { return strings.HasPrefix(class, p) })
}

func (r relocation) original(class string) string { return r.from + strings.TrimPrefix(class, r.to) }

// relocations finds the copies among a jar's entries.
func (p *Project) relocations(entries []*zip.File) (all []relocation) {
	if len(p.classes) == 0 {
		return nil
	}
	theirs, votes := map[string]bool{}, map[[2]string]int{}
	for _, f := range entries {
		if class, ok := topClass(f.Name); ok {
			theirs[class] = true
		}
	}
	for class := range theirs {
		for _, ours := range p.namesakes[lastTwo(class)] {
			from, to := strings.SplitAfter(ours, "/"), strings.SplitAfter(class, "/")
			for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
				from, to = from[:len(from)-1], to[:len(to)-1]
			}
			votes[[2]string{strings.Join(from, ""), strings.Join(to, "")}]++
		}
	}
	// A few equal names in packages of equal name happen by chance.
	const leastIfShaded = 8
	for _, prefixes := range slices.SortedFunc(maps.Keys(votes), func(a, b [2]string) int {
		return cmp.Or(votes[b]-votes[a], slices.Compare(a[:], b[:]))
	}) {
		if prefixes[0] != prefixes[1] && votes[prefixes] < leastIfShaded {
			continue
		}
		r, packages := relocation{from: prefixes[0], to: prefixes[1]}, []string{}
		for class := range theirs {
			if strings.HasPrefix(class, r.to) && p.classes[r.original(class)] != nil {
				r.matched, packages = append(r.matched, r.original(class)), append(packages, path.Dir(class)+"/")
			}
		}
		r.packages = outermost(packages)
		inside := slices.DeleteFunc(slices.Collect(maps.Keys(theirs)), func(class string) bool {
			return !r.holds(class)
		})
		// Fewer are a library of which the project overrides a class.
		if len(inside) > 0 && 3*len(r.matched) >= len(inside) {
			all = append(all, r)
			maps.DeleteFunc(theirs, func(class string, _ bool) bool { return r.holds(class) })
		}
	}
	return all
}

func lastTwo(class string) string { return path.Base(path.Dir(class)) + "/" + path.Base(class) }

// outermost drops the packages inside others. Siblings give way to their parent,
// in which a later release may have more, unless that is as wide as org/apache.
func outermost(packages []string) (kept []string) {
	slices.Sort(packages)
	for _, p := range packages {
		last := len(kept) - 1
		switch parent := path.Dir(path.Dir(p)) + "/"; {
		case last >= 0 && strings.HasPrefix(p, kept[last]):
		case last >= 0 && strings.HasPrefix(kept[last], parent) && strings.Count(parent, "/") >= 3:
			kept = append(slices.DeleteFunc(kept, func(k string) bool { return strings.HasPrefix(k, parent) }), parent)
		default:
			kept = append(kept, p)
		}
	}
	return kept
}

// sourcesFor lists the Java files of the source folders that a copy was built
// from. Of two with the same class, the folder that has more of the copy wins.
func (p *Project) sourcesFor(r relocation) (sources []string) {
	shares := map[string]int{}
	for _, class := range r.matched {
		for _, name := range p.classes[class] {
			shares[sourceRoot(name, class)]++
		}
	}
	best := func(class string) string {
		return slices.MinFunc(p.classes[class], func(a, b string) int {
			return cmp.Or(shares[sourceRoot(b, class)]-shares[sourceRoot(a, class)], len(a)-len(b), cmp.Compare(a, b))
		})
	}
	used := map[string]bool{}
	for _, class := range r.matched {
		used[sourceRoot(best(class), class)] = true
	}
	for class := range p.classes {
		if name := best(class); path.Ext(name) == ".java" && used[sourceRoot(name, class)] {
			sources = append(sources, name)
		}
	}
	slices.Sort(sources)
	return sources
}

// replaceClasses notes in entries what becomes of a copy's files in a jar. Its
// classes give way to the project's own, compiled, as far as their users still link.
func (a *archives) replaceClasses(
	ctx context.Context, name string, jar *zip.Reader, r relocation, entries map[string][]byte,
) error {
	l := linker{relocation: r, release: map[string]*class{}, own: map[string]*class{}, kept: map[string]bool{}}
	for _, f := range jar.File {
		top, _ := topClass(f.Name)
		// Javadoc has indexes outside the packages.
		if (top != "" && r.holds(top)) || strings.HasSuffix(name, "-javadoc.jar") {
			entries[f.Name] = nil
		}
		if path.Ext(f.Name) == ".class" && r.holds(f.Name) {
			if c, ok := parseClass(content(f)); ok {
				l.release[c.name] = c
			}
		}
	}
	if len(l.release) == 0 {
		return nil
	}
	if err := a.compileOwn(ctx, &l); err != nil {
		return err
	}
	l.link(a.usersOf(ctx, r))
	kept := map[string]bool{}
	for class := range l.all() {
		c := l.pick(class)
		entries[class+".class"] = c.data
		if c == l.release[class] {
			kept[outer(class)] = true
		}
	}
	if len(kept) > 0 {
		a.readable = append(a.readable, fmt.Sprintf("%s (%d of the project's classes)", name, len(kept)))
	}
	return context.Cause(ctx)
}

func (a *archives) compileOwn(ctx context.Context, l *linker) error {
	var pairs, back []string
	for _, p := range l.packages {
		from := l.original(p)
		pairs = append(pairs, from, p, strings.ReplaceAll(from, "/", "."), strings.ReplaceAll(p, "/", "."))
		back = append(back, p, from)
	}
	// The compiler gets only the classes that the project has no source of, such as generated ones.
	rest := map[string][]byte{}
	for name, c := range l.release {
		if a.classes[outer(l.original(name))] == nil {
			rest[l.original(name)+".class"] = c.renamed(strings.NewReplacer(back...))
		}
	}
	release, err := repack(&zip.Reader{}, rest)
	if err != nil {
		return err
	}
	files, err := a.compile(ctx, a.sourcesFor(l.relocation), release)
	for _, data := range files {
		c, ok := parseClass(data)
		if ok && l.from != l.to {
			c, ok = parseClass(c.renamed(strings.NewReplacer(pairs...)))
		}
		if ok && l.holds(c.name) {
			l.own[c.name] = c
		}
	}
	return err
}

// usersOf returns what the folder's other code, and the project's imports, use of a copy.
func (a *archives) usersOf(ctx context.Context, r relocation) []reference {
	key := strings.Join(r.packages, " ")
	if users, ok := a.users[key]; ok {
		return users
	}
	set := map[reference]bool{}
	add := func(references []reference) {
		for _, ref := range references {
			set[ref] = true
		}
	}
	mentions := func(data []byte) bool {
		return slices.ContainsFunc(r.packages, func(p string) bool {
			return bytes.Contains(data, []byte(p)) || bytes.Contains(data, []byte(strings.ReplaceAll(p, "/", ".")))
		})
	}
	var scan func(jar *zip.Reader)
	scan = func(jar *zip.Reader) {
		var copied []relocation
		if slices.ContainsFunc(jar.File, func(f *zip.File) bool { return r.holds(f.Name) }) {
			copied = a.relocations(jar.File)
		}
		for _, f := range jar.File {
			ext := path.Ext(f.Name)
			if inner, ok := a.nested(f); ok {
				scan(inner)
			} else if ext == ".class" && !slices.ContainsFunc(copied,
				func(c relocation) bool { return c.holds(otherRelease.ReplaceAllString(f.Name, "")) }) {
				if data := content(f); mentions(data) {
					if c, ok := parseClass(data); ok {
						add(r.usesOf(c))
					}
				}
			} else if strings.HasPrefix(f.Name, "META-INF/") &&
				!slices.Contains([]string{".class", ".pro", ".md", ".txt"}, ext) && path.Base(f.Name) != "pom.xml" {
				add(r.namedIn(string(content(f)))) // services, components and main classes
			}
		}
	}
	for _, name := range a.names {
		if jar, err := zip.OpenReader(filepath.Join(a.folder.Dir, name)); err == nil {
			if ctx.Err() == nil {
				scan(&jar.Reader)
			}
			jar.Close()
		}
	}
	for _, sources := range a.classes {
		for _, line := range importLine.FindAll(read(a.files, sources[0]), -1) {
			add(slices.DeleteFunc(r.namedIn(string(line)), func(ref reference) bool {
				return a.classes[ref.class] != nil
			}))
		}
	}
	a.users[key] = slices.SortedFunc(maps.Keys(set), func(a, b reference) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.member, b.member))
	})
	return a.users[key]
}

// namedIn returns the copy's classes that a text names, with dots or in a descriptor.
func (r relocation) namedIn(text string) (references []reference) {
	for _, name := range dottedName.FindAllString(text, -1) {
		name = strings.ReplaceAll(name, ".", "/")
		for _, p := range r.packages {
			if at := strings.Index(name, p); at >= 0 {
				references = append(references, reference{class: name[at:]})
			}
		}
	}
	return references
}

// usesOf returns what a class uses of the copy, also through itself by inheritance.
func (r relocation) usesOf(c *class) (references []reference) {
	for _, text := range c.texts {
		references = append(references, r.namedIn(text)...)
	}
	for _, ref := range c.uses {
		if r.holds(ref.class) {
			references = append(references, ref)
		} else if _, declared := c.members[ref.member]; ref.class == c.name && !declared {
			for _, super := range c.supers {
				references = append(references, reference{super, ref.member})
			}
		}
	}
	return references
}
