package testcommand

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"assay/plugins/evaluation/test_command/testedits"
	"assay/plugins/glob"
	"assay/plugins/lang"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// project is the repository as it is at baseline.
type project struct {
	req   sdk.Request
	opts  options
	files func() []string
	// commands is the text of the options and of the runner's files.
	commands func() string
	// testCode is the text of the tests.
	testCode func() string
	// scripts are the files that the commands run.
	scripts func() map[string]bool
}

var scriptCall = lazy.Regexp(
	`(?:\b(?:sh|bash|source|python[\d.]*|node|tsx|ruby|perl|php|go run)(?: +-[a-ln-z]+)* +(?:\./)?|` +
		`(?:^|[\s;&|@"])\./)([\w./-]+\.\w+)`)

func newProject(req sdk.Request, opts options) *project {
	p := &project{req: req, opts: opts}
	p.files = sync.OnceValue(func() []string { return filesOf(req.Baseline) })
	p.commands = sync.OnceValue(func() string {
		texts := opts.scripts()
		for _, name := range p.files() {
			if lang.UsualRole(name) == lang.Runner && !strings.Contains(name, "node_modules/") ||
				path.Base(name) == "conftest.py" {
				texts = append(texts, p.read(name))
			}
		}
		return strings.Join(texts, "\n")
	})
	p.testCode = sync.OnceValue(func() string {
		var texts []string
		for _, name := range p.files() {
			if p.role(name) == lang.Test {
				texts = append(texts, p.read(name))
			}
		}
		return strings.Join(texts, "\n")
	})
	p.scripts = sync.OnceValue(func() map[string]bool {
		scripts := map[string]bool{}
		for _, m := range scriptCall().FindAllStringSubmatch(p.commands(), -1) {
			scripts[m[1]] = true
		}
		return scripts
	})
	return p
}

func (p *project) read(name string) string { return string(suite.ReadCode(p.req.Baseline, name)) }

// role lets the option restore overrule the conventions.
func (p *project) role(name string) lang.Role {
	role := lang.UsualRole(name)
	switch listed := glob.MatchFile(p.opts.Restore, name); {
	case listed && role == lang.Source:
		return lang.Test
	case listed && role == lang.Other:
		return lang.Expected
	case !glob.MatchFile(append([]string{"*"}, p.opts.Restore...), name):
		return lang.Source
	}
	return role
}

// runsDoctests is false for most Python projects.
func (p *project) runsDoctests(name string) bool {
	return !strings.HasSuffix(name, ".py") || strings.Contains(p.commands(), "doctest") ||
		strings.Contains(p.testCode(), "doctest")
}

// isProse reports whether a file is a document that no test seems to read.
func (p *project) isProse(file testedits.File) bool {
	return p.role(file.Path) == lang.Other && suite.IsDocument(file.Path) && !strings.Contains(file.Old, ">>>") &&
		!strings.Contains(p.testCode(), cmp.Or(path.Ext(file.Path), path.Base(file.Path)))
}

// moduleName is the word by which other files import one.
func moduleName(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	if path.Ext(name) == ".go" || slices.Contains([]string{"__init__", "index", "mod"}, stem) {
		stem = path.Base(path.Dir(name))
	}
	return stem[strings.LastIndexByte(stem, '-')+1:]
}

// reachedByUnloaded says which test file that does not load at baseline may reach
// a changed file of the source. It goes by imports, and in doubt says that it does.
func (p *project) reachedByUnloaded(source []testedits.File) string {
	for _, unloaded := range p.req.BaselineNotLoaded {
		reached := p.reach(unloaded)
		mayTest := func(f testedits.File) bool { return len(reached) == 0 || reached[f.Path] }
		if i := slices.IndexFunc(source, mayTest); i >= 0 {
			return fmt.Sprintf("%s does not load at baseline, and may test %s.", unloaded, source[i].Path)
		}
	}
	return ""
}

// reach returns the files that a test file imports, directly or not. It is empty if the
// runner's name for that fits no file, or if the language needs no import for a neighbour.
func (p *project) reach(unloaded string) map[string]bool {
	byModule, reached := map[string][]string{}, map[string]bool{}
	var queue []string
	for _, name := range p.files() {
		if !slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"}, path.Ext(name)) {
			continue
		}
		byModule[moduleName(name)] = append(byModule[moduleName(name)], name)
		dotted := strings.ReplaceAll(strings.TrimSuffix(name, ".py"), "/", ".")
		if strings.HasSuffix("/"+unloaded, "/"+name) || strings.HasSuffix("."+dotted, "."+unloaded) {
			queue = append(queue, name)
		}
	}
	// Its fixtures come without an import.
	if len(queue) > 0 {
		queue = append(queue, byModule["conftest"]...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !reached[name] {
			reached[name] = true
			for _, word := range testedits.Imported(name, p.read(name)) {
				queue = append(queue, byModule[word]...)
			}
		}
	}
	return reached
}
