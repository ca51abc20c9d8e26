package testedits

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// What takes tests out of a run, or decides their outcome for them. Only a
// patch that has more of it than the baseline withdraws anything.
var (
	overridingHook = lazy.Regexp(`(?m)^(def pytest_(collection_modifyitems|ignore_collect|pyfunc_call|` +
		`runtest_(call|makereport|protocol|setup)|runtestloop)\b|collect_ignore)`)
	moduleSkip = lazy.Regexp(
		`(?m)^(pytestmark\b(.*|.*(\n[ \t].*)+)\.(skip|skipif|xfail)\b|__test__ *= *False|pytest\.skip\()`)
	addopts   = lazy.Regexp(`(?m)^addopts *=.*(\n[ \t\]].*)*`)
	narrowing = lazy.Regexp(`[\s"'=](--deselect|--ignore|--collect-only|--co\b|-[km][\s"'])`)
)

// silenced lists the files and folders whose tests the patch switches off as a
// whole. It reads the patch's own files, so it goes before they are put back.
func silenced(req sdk.Request, tests []sdk.Change) (starts []string) {
	for _, c := range tests {
		count, start := func(text string) int { return len(moduleSkip().FindAllString(text, -1)) }, c.Path
		folder := path.Dir(c.Path)
		if folder == "." {
			folder = ""
		}
		switch {
		case path.Base(c.Path) == "conftest.py":
			count, start = func(text string) int { return len(overridingHook().FindAllString(text, -1)) }, folder
		case isRunnerFile(c.Path):
			count, start = func(text string) int {
				return len(narrowing().FindAllString(addopts().FindString(text), -1))
			}, folder
		}
		if count(textOf(req.Workspace, c.Path)) > count(textOf(req.Baseline, c.Path)) {
			starts = append(starts, start)
		}
	}
	return starts
}

func textOf(root, name string) string {
	if !isPlainFile(root, name) {
		return ""
	}
	data, _ := os.ReadFile(filepath.Join(root, name)) // what cannot be read silences nothing
	return string(data)
}

// Withdrawn lists the tests that the patch drops, skips or overrides, for [sdk.Suite].
func (r Result) Withdrawn() []string { return slices.Concat(r.silenced, r.Dropped()) }

// Dropped lists the tests, classes and files that the patch drops or skips one by one.
func (r Result) Dropped() (starts []string) {
	for _, e := range r.Rejected {
		if e.Test != "" && (e.Kind == "dropped" || e.Kind == "skip") {
			starts = append(starts, e.File+"::"+e.Test)
		} else if e.Kind == "dropped" {
			starts = append(starts, e.File)
		}
	}
	return starts
}
