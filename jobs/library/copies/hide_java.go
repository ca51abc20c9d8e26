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
	"slices"
	"strings"
)

// Compiler compiles source files of the project, and returns the class files. It
// returns none if they do not compile. What the sources lack is in release, a jar.
type Compiler func(ctx context.Context, sources []string, release []byte) ([][]byte, error)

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
		c := l.choose(class)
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
				func(c relocation) bool { return c.holds(classFolderPrefix().ReplaceAllString(f.Name, "")) }) {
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
		for _, line := range importLine().FindAll(read(a.files, sources[0]), -1) {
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
