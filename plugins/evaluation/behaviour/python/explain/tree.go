package explain

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lazy"
)

// tree is one version of the project: the baseline, with some files laid over it.
type tree struct {
	Options
	// support is the patched tree's in all of them, so that they are read alike.
	support
	baseline *lang.Tree
	// changed has nil for a deleted file.
	changed map[string]*lang.File
	modules map[string]*module
	found   map[[2]string]*module
	// present has every file and folder.
	present      map[string]bool
	searched     map[string][]*lang.File
	sources      []string
	settingFiles []string
	// late is closed when the time for reading is over.
	late <-chan struct{}
}

func newTree(ctx context.Context, baseline *lang.Tree, changed map[string]*lang.File, options Options) *tree {
	t := &tree{
		Options: options, baseline: baseline, changed: changed, late: ctx.Done(),
		modules: map[string]*module{}, found: map[[2]string]*module{}, present: map[string]bool{},
		searched: map[string][]*lang.File{},
	}
	for _, name := range slices.Concat(baseline.Paths(), slices.Sorted(maps.Keys(changed))) {
		if f, isChanged := changed[name]; isChanged && f == nil || t.present[name] {
			continue
		}
		t.present[name] = true
		for dir := path.Dir(name); isPython(name) && !t.present[dir+"/"]; dir = path.Dir(dir) {
			t.present[dir+"/"] = true
		}
	}
	return t
}

// checkTime ends the reading if it has taken too long. [Explain] recovers.
func (t *tree) checkTime() {
	select {
	case <-t.late:
		panic("it took too long")
	default:
	}
}

func isPython(name string) bool { return strings.HasSuffix(name, ".py") }

func (t *tree) file(name string) *lang.File {
	if f, isChanged := t.changed[name]; isChanged {
		return f
	}
	return t.baseline.File(name)
}

var (
	notSearched = lazy.Regexp(`(^|/)(\.[^/]*|node_modules|site-packages)/`)
	// namesCode matches the settings and templates that may name Python code.
	namesCode = lazy.Regexp(`\.(toml|cfg|ini|conf|ya?ml|json|xml|zcml|html?|jinja2?|j2|tmpl|mako|sls|sh|pyx|` +
		`service|py-tpl)$|(^|/)(bin|scripts)/[^./]+$|(^|/)(Procfile|Dockerfile)$`)
)

// product lists the Python files, and the other files that may name code. It leaves out the tests.
func (t *tree) product() (sources, settings []string) {
	if t.sources != nil {
		return t.sources, t.settingFiles
	}
	t.sources = []string{}
	for _, name := range slices.Sorted(maps.Keys(t.present)) {
		switch {
		case !isPython(name) && !namesCode().MatchString(name), t.IsTest(name), notSearched().MatchString(name):
		case t.isDocumentation(name):
		case isPython(name):
			t.sources = append(t.sources, name)
		default:
			t.settingFiles = append(t.settingFiles, name)
		}
	}
	return t.sources, t.settingFiles
}

// search lists the product's Python files that have a text, which starts and ends where words do.
func (t *tree) search(text string) (found []*lang.File) {
	if known, has := t.searched[text]; has {
		return known
	}
	sources, _ := t.product()
	for _, name := range sources {
		if f := t.file(name); f != nil && count(f.Text, text) > 0 {
			found = append(found, f)
		}
	}
	t.searched[text] = found
	return found
}

// count says how often the product's Python files have any of some texts.
func (t *tree) count(texts ...string) (total int) {
	for _, text := range texts {
		for _, f := range t.search(text) {
			total += count(f.Text, text)
		}
	}
	return total
}

func count(text []byte, part string) int { return len(positions(text, part)) }

// positions lists where a text has a part, other than inside a longer word.
func positions(text []byte, part string) (found []int) {
	joined := func(at int) bool { return at > 0 && at < len(text) && inWord(text[at-1]) && inWord(text[at]) }
	for from := 0; ; from++ {
		at := bytes.Index(text[from:], []byte(part))
		if at < 0 {
			return found
		}
		from += at
		if !joined(from) && !joined(from+len(part)) {
			found = append(found, from)
		}
	}
}

func inWord(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// moduleName is a file's absolute dotted name, from the innermost root that holds it.
func (t *tree) moduleName(file string) string {
	name := file
	for _, root := range t.Roots {
		if rest, inside := strings.CutPrefix(file, root+"/"); inside && len(rest) < len(name) {
			name = rest
		}
	}
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(name, ".py"), "/__init__"), "/", ".")
}

// find returns the module that a file means by a dotted name, or nil. It parses nothing.
func (t *tree) find(from, dotted string) *module {
	key := [2]string{path.Dir(from), dotted}
	if m, known := t.found[key]; known {
		return m
	}
	file := project.SearchPath{Roots: t.Roots, Has: func(name string) bool { return t.present[name] }}.Find(from,
		dotted)
	if file == "" {
		// A folder without __init__.py counts only where no module has its name.
		isFolder := func(name string) bool { return path.Base(name) == initFile && t.present[path.Dir(name)+"/"] }
		if file = (project.SearchPath{Roots: t.Roots, Has: isFolder}).Find(from, dotted); t.IsTest(file) {
			file = ""
		}
	}
	if file != "" {
		t.found[key] = t.module(file)
	} else {
		t.found[key] = nil
	}
	return t.found[key]
}

const initFile = "__init__.py"

// module is empty for a file that the tree does not have.
func (t *tree) module(file string) *module {
	if t.modules[file] == nil {
		t.modules[file] = &module{tree: t, path: file, name: t.moduleName(file)}
	}
	return t.modules[file]
}
