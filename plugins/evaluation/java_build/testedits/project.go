package testedits

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
	"assay/plugins/sdk"
)

// maxReached bounds the test files that are read for one patch, nearest first.
const maxReached = 2000

// project is both trees.
type project struct {
	ctx           context.Context //nolint:containedctx // files are parsed on demand, within one call of Compare
	before, after *tree
	changed       map[string]bool
	unread        map[string]bool
	// parsed shares the files that the patch leaves alone.
	parsed map[string]source
	// entered has the code that a reading has stepped into.
	entered map[*syntax.Node]bool
	data    []DataMove
}

type source struct {
	root *syntax.Node
	text []byte
}

// tree is the Java files of one side.
type tree struct {
	*project
	root *os.Root
	// paths lists files by their name without ".java".
	paths map[string][]string
	files map[string]*file
	// settings lists the files that can name a listener for all tests.
	settings []string
	// hooks remembers what a rule, an annotation or a class brings.
	hooks map[*syntax.Node][]hook
}

func openProject(ctx context.Context, baseline, patched string, changes []sdk.Change) (*project, error) {
	p := &project{
		ctx: ctx, changed: map[string]bool{}, unread: map[string]bool{}, parsed: map[string]source{},
		entered: map[*syntax.Node]bool{},
	}
	p.data = DataMoves(baseline, patched, changes)
	for _, c := range changes {
		if IsSource(c.Path) {
			p.changed[c.Path] = true
		}
	}
	var err error
	if p.before, err = p.open(baseline); err != nil {
		return nil, err
	}
	if p.after, err = p.open(patched); err != nil {
		return nil, errors.Join(err, p.before.root.Close())
	}
	return p, nil
}

func (p *project) close() {
	p.before.root.Close()
	p.after.root.Close()
}

func (p *project) open(dir string) (*tree, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	t := &tree{
		project: p, root: root, paths: map[string][]string{}, files: map[string]*file{},
		hooks: map[*syntax.Node][]hook{},
	}
	if len(p.changed) == 0 {
		return t, nil
	}
	return t, fs.WalkDir(root.FS(), ".", func(file string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && IsSource(file) {
			t.paths[stem(file)] = append(t.paths[stem(file)], file)
		} else if err == nil && d.Type().IsRegular() && settingsFile.MatchString(file) {
			t.settings = append(t.settings, file)
		}
		return context.Cause(p.ctx)
	})
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), ".java") }

var (
	// Linters and parsers keep Java samples there, which no build compiles.
	resourceFolder = regexp.MustCompile(`(^|/)src/[^/]+/resources[^/]*/`)
	testFolder     = regexp.MustCompile(`(^|[-_./])(tests?|testing|testlib|testFixtures|tck|integrationtest)[-_./]|` +
		`[a-z]Tests?/|(^|/)src/(it|\w*tests?)/`)
	testName = regexp.MustCompile(`(Tests?|TestCase|IT)\.java$`)
)

// IsSource reports whether a build may compile a file as Java.
func IsSource(file string) bool {
	return strings.HasSuffix(file, ".java") && !resourceFolder.MatchString(file)
}

// isTestSide reports whether a file is a test or its support, and not what is tested.
func isTestSide(file string) bool {
	return testFolder.MatchString(path.Dir(file)+"/") ||
		(testName.MatchString(file) && !strings.Contains(file, "src/main/"))
}

// IsTest reports whether a file is the Java code of a test or of its support.
func IsTest(file string) bool { return IsSource(file) && isTestSide(file) }

// reached lists the changed test files, then those that name them, and so on.
func (p *project) reached() []string {
	var files []string
	seen := map[string]bool{}
	for file := range p.changed {
		if isTestSide(file) {
			files, seen[file] = append(files, file), true
		}
	}
	slices.Sort(files)
	if len(files) == 0 {
		return nil
	}
	users := p.before.users(isTestSide)
	for i := 0; i < len(files); i++ {
		for _, name := range p.declared(files[i]) {
			for _, user := range users[name] {
				if !seen[user] {
					files, seen[user] = append(files, user), true
				}
			}
		}
	}
	for _, file := range files[min(len(files), maxReached):] {
		p.unread[file] = true
	}
	files = files[:min(len(files), maxReached)]
	// A file counts only if both of its versions can be read.
	for _, file := range files {
		p.before.file(file)
		p.after.file(file)
	}
	return slices.DeleteFunc(files, func(file string) bool { return p.unread[file] })
}

// declared lists the names by which other files can use a file. A changed one may hold several classes.
func (p *project) declared(name string) []string {
	names := []string{stem(name)}
	for _, t := range []*tree{p.before, p.after} {
		if p.changed[name] && t.file(name) != nil {
			names = append(names, slices.Sorted(maps.Keys(t.file(name).top))...)
		}
	}
	return names
}

// text reads a file of the baseline for the names in it, whatever its size.
func (t *tree) text(file string) string {
	data, err := t.root.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.unread[file] = true
	}
	return string(java.Decode(data))
}

// users maps the name of each class to the files that hold it as a word, of those that count picks.
func (t *tree) users(counts func(file string) bool) map[string][]string {
	var files []string
	changed := map[string]bool{}
	for file := range t.changed {
		for _, name := range t.declared(file) {
			changed[name] = true
		}
	}
	for _, paths := range t.paths {
		files = append(files, paths...)
	}
	slices.Sort(files)
	users := map[string][]string{}
	for _, file := range files {
		if !counts(file) || t.ctx.Err() != nil {
			continue
		}
		for name := range strings.FieldsFuncSeq(t.text(file), isSeparator) {
			if list := users[name]; (t.paths[name] != nil || changed[name]) &&
				(list == nil || list[len(list)-1] != file) {
				users[strings.Clone(name)] = append(list, file)
			}
		}
	}
	return users
}

func isSeparator(r rune) bool {
	return r < 0x80 && r != '_' && r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// file returns a file of the tree, or nil if it is absent or does not parse.
func (t *tree) file(name string) *file {
	if f, known := t.files[name]; known {
		return f
	}
	s, shared := t.parsed[name]
	if !shared {
		var err error
		s.root, s.text, err = java.ParseFile(t.ctx, t.root, name)
		if err == nil && s.root.FirstBroken() != nil && t.changed[name] && !t.brokenAtBaseline(name) {
			err = errors.New("a syntax error")
		}
		if err != nil {
			t.files[name] = nil
			if !errors.Is(err, fs.ErrNotExist) {
				t.unread[name] = true
			}
			return nil
		}
		if !t.changed[name] {
			t.parsed[name] = s
		}
	}
	t.files[name] = newFile(t, name, s)
	return t.files[name]
}

// brokenAtBaseline is true for a file that the compiler takes and our grammar
// does not. What the grammar recovers of it is better than nothing.
func (t *tree) brokenAtBaseline(name string) bool {
	if t == t.before {
		return true
	}
	f := t.before.file(name)
	return f != nil && f.root.FirstBroken() != nil
}

// class finds a class by its qualified name. Of several, it takes the one nearest to a file.
func (t *tree) class(qualified, near string) *class {
	parts := strings.Split(qualified, ".")
	var best *class
	for i, part := range parts {
		pkg := strings.Join(parts[:i], ".")
		for _, name := range t.paths[part] {
			// Parsing every namesake would be slow, and a file is nearly always in its package's folder.
			if i > 0 && !strings.HasSuffix("/"+path.Dir(name), "/"+strings.Join(parts[:i], "/")) && !t.changed[name] {
				continue
			}
			if i == 0 && path.Dir(name) != path.Dir(near) {
				continue
			}
			if f := t.file(name); f != nil && f.pkg == pkg {
				c := f.top[part]
				for _, inner := range parts[i+1:] {
					c = c.member(inner)
				}
				if c != nil && (best == nil || commonPrefix(name, near) > commonPrefix(best.file.path, near)) {
					best = c
				}
			}
		}
	}
	return best
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
