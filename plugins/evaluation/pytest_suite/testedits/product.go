package testedits

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/rewrite"
	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/doctest"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// product puts back the tests that live in files which stay the patch's: doctests, and test functions in the source.
type product struct {
	*analysis
	// docstrings are those of the patch's changed modules.
	docstrings map[string]doctest.Docstrings
	splices    map[string][]pyast.Splice
	// keeps has each file with an edit that was left out, and whether all such edits keep what the baseline checks.
	keeps map[string]bool
}

// followProduct looks at the changed files outside the tests, for what in them decides a test.
func (a *analysis) followProduct() {
	p := product{a, map[string]doctest.Docstrings{}, map[string][]pyast.Splice{}, map[string]bool{}}
	for _, m := range a.change.New.Modules {
		p.docstrings[m.Path] = doctest.In(m)
	}
	for _, name := range a.embedding {
		a.try(&a.Unrestored, name, func() error { return p.putBackModule(name) })
	}
	if a.runsDoctests {
		p.noteLooseExamples()
	}
	for _, name := range slices.Sorted(maps.Keys(p.splices)) {
		a.try(&a.Unrestored, name, func() error { return p.write(name) })
	}
	for _, c := range a.documents {
		// Where the examples agree, the patch's prose is welcome.
		kept, _ := p.judge(c.Path, "", textOf(a.req.Baseline, c.Path), a.patched[c.Path])
		a.rewritten[c.Path] = []byte(kept)
	}
	maps.DeleteFunc(p.keeps, func(_ string, keeps bool) bool { return !keeps })
	a.harmless = append(a.harmless, slices.Sorted(maps.Keys(p.keeps))...)
	a.Followed = source.Filter(a.productData, func(name string) bool {
		ours, theirs := textOf(a.req.Baseline, name), textOf(a.req.Workspace, name)
		if ours == "" || strings.Contains(ours, "\x00") {
			return false
		}
		merged, _ := a.change.FollowLines(ours, theirs, true)
		return merged == theirs
	})
	a.Distrusted = source.Filter(a.helpers, func(name string) bool { return rewrite.IsHelperWeakened(a.change, name) })
}

func (p product) write(name string) error {
	data, err := fs.ReadFile(p.files.After.FS, name)
	if err == nil {
		data, err = pyast.Edit(data, p.splices[name])
	}
	if err == nil {
		p.rewritten[name] = data
	}
	return err
}

func (p product) putBackModule(name string) error {
	ours, err := p.change.Old.Module(name)
	if err != nil {
		return nil //nolint:nilerr // Python cannot read it either, so none of its tests ran.
	}
	theirs, err := p.change.New.Module(name)
	if err != nil && p.files.After.File(name) != nil {
		return err
	}
	p.putBackDoctests(ours)
	for _, test := range p.inline[name] {
		if err := p.putBackTest(ours, theirs, test); err != nil {
			return err
		}
	}
	return nil
}

// putBackTest splices the baseline's form of a test into the patch's module, if they differ.
func (p product) putBackTest(ours, theirs *project.Def, test string) error {
	was, now := lastDefinition(ours, test), lastDefinition(theirs, test)
	if was == nil || now == nil {
		return nil
	}
	file := ours.Path
	original, patched := linesOf(p.files.Before.File(file).Text, was), linesOf(p.files.After.File(file).Text, now)
	followed, _ := p.change.FollowLines(original.Code, patched.Code, true)
	kept, err := pyast.ParseText(p.files.Before.Context(), []byte(followed))
	if err != nil {
		return err
	}
	if p.allows(file, test, source.Strings(source.Code(was)), source.Strings(source.Code(kept)), false) {
		was, original.Code = kept.Kids[0], followed
	}
	if !pyast.Equal(was, now) {
		inside := func(s pyast.Splice) bool { return patched.Start <= s.Start && s.Start < patched.End }
		patched.Code = original.Code + "\n"
		p.splices[file], p.keeps[file] = append(slices.DeleteFunc(p.splices[file], inside), patched), false
		note(&p.Rejected, file, test, "changed")
	}
	return nil
}

func lastDefinition(module *project.Def, name string) (found *pyast.Node) {
	if module == nil {
		return nil
	}
	for _, n := range module.Body.Kids {
		if n.IsDefinition() && n.Text == name {
			found = n
		}
	}
	return found
}

// linesOf returns the whole lines of a definition and its decorators.
func linesOf(text []byte, definition *pyast.Node) pyast.Splice {
	start, end := bytes.LastIndexByte(text[:definition.Kids[2].Start], '\n')+1, len(text)
	if rest := bytes.IndexByte(text[definition.End:], '\n'); rest >= 0 {
		end = definition.End + rest + 1
	}
	return pyast.Splice{Start: start, End: end, Code: string(text[start:end])}
}
