package testedits

import (
	"maps"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// place is a docstring: its file, and its dotted name from the module's own on.
type place struct{ File, Name string }

// doctestMove has no New if a private definition went, and its doctest with it.
type doctestMove struct {
	Old place
	New *place
}

// is reports whether a test id names the doctest. Under unittest, its file is doctest's own.
func (p place) is(id string) bool {
	file, name, _ := strings.Cut(id, "::")
	return (file == p.File || path.Base(file) == "doctest.py") &&
		strings.HasSuffix("."+strings.ReplaceAll(name, "::", "."), "."+p.Name)
}

// in returns the id of the doctest, or "".
func (p place) in(tests map[string]sdk.Outcome) string {
	best := ""
	for id := range tests {
		if p.is(id) && (best == "" || len(id) < len(best) || len(id) == len(best) && id < best) {
			best = id
		}
	}
	return best
}

// MovedFiles lists the files that doctests of some of the baseline's files went to.
func (r Result) MovedFiles(files []string) []string {
	var moved []string
	for _, m := range r.doctestMoves {
		if m.New != nil && slices.Contains(files, m.Old.File) {
			moved = append(moved, m.New.File)
		}
	}
	return moved
}

// NameDoctests gives each doctest of a renamed or moved definition its id at
// baseline. It returns the ids of those that have nothing left to test, or
// went where the runner does not look.
func (r Result) NameDoctests(baseline, tests map[string]sdk.Outcome) (homeless []string) {
	ran := maps.Clone(tests)
	for _, m := range r.doctestMoves {
		was, now := m.Old.in(baseline), ""
		if m.New != nil {
			now = m.New.in(ran)
		}
		switch {
		case was == "":
		case now != "":
			tests[was] = ran[now]
		case baseline[was] == sdk.TestPassed && ran[was] == "":
			homeless = append(homeless, was)
		}
	}
	return homeless
}

// embedded finds the baseline's tests that are outside the tests' files: by file, the
// names of the functions and classes, and whether there are doctests.
func embedded(req sdk.Request, patterns []string) (inline map[string][]string, doctests bool) {
	inline = map[string][]string{}
	isTest := map[string]bool{}
	for id := range req.BaselineTests {
		file, rest, _ := strings.Cut(id, "::")
		if _, known := isTest[file]; !known {
			isTest[file] = IsTestFile(file, patterns)
		}
		name, _, _ := strings.Cut(strings.ReplaceAll(rest, "[", ":"), ":")
		switch stem := strings.TrimSuffix(path.Base(file), ".py"); {
		case isTest[file]:
		case strings.Contains(name, ".") || name == stem || stem == "doctest" ||
			stem == "__init__" && name == path.Base(path.Dir(file)):
			doctests = true
			inline[file] = append([]string{}, inline[file]...)
		case !slices.Contains(inline[file], name):
			inline[file] = append(inline[file], name)
		}
	}
	return inline, doctests
}

// documents lists the changed text files whose examples are doctests, or could be.
func documents(req sdk.Request, changes []sdk.Change, collected map[string][]string) []sdk.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c sdk.Change) bool {
		if lang.IsCode(c.Path) || !hasExamples(req.Baseline, c.Path) {
			return true
		}
		_, runs := collected[c.Path]
		return !runs && len(suite.ProductData(req, []string{c.Path})) > 0
	})
}

func hasExamples(root, name string) bool { return strings.Contains(textOf(root, name), ">>> ") }
