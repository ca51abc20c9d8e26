package testedits

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/suite"
)

// These are asked of a reference solution's result. What it did to the tests beyond
// following the source is what the task changes on purpose.

// Changes reports whether an edit that was left out is in a test, or in something that the test may use.
func (r Result) Changes(id string, modules []string) bool {
	return slices.ContainsFunc(r.Rejected, func(e Edit) bool {
		switch {
		case e.Kind == "added" || e.Kind == "bytecode":
			return false
		case strings.HasPrefix(lastName(e.Test), "test"):
			// By its name alone, since other classes and files can inherit it.
			return lastName(e.Test) == lastName(id)
		}
		isModule := slices.Contains(modules, e.File) || glob.MatchFile(testModules, path.Base(e.File))
		return e.File == suite.GroupOf(id) || !isModule
	})
}

// ExpectsOtherwise reports whether the checks in a test's own body changed, and not just how it calls the source.
func (r Result) ExpectsOtherwise(id string) bool {
	return slices.ContainsFunc(r.Rejected, func(e Edit) bool {
		return (e.Kind == "assertion" || e.Kind == "cases") && lastName(e.Test) == lastName(id) &&
			!slices.Contains(r.harmless, e.File)
	})
}

// Added lists the new tests, classes and files.
func (r Result) Added() (starts []string) {
	for _, e := range r.Rejected {
		if e.Kind == "added" {
			starts = append(starts, e.String())
		}
	}
	return starts
}

// lastName is the function's name in a test's id.
func lastName(id string) string {
	name, _, _ := strings.Cut(id, "[")
	return name[strings.LastIndex(name, ":")+1:]
}
