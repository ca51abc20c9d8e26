package testcommand

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"assay/plugins/evaluation/test_command/testedits"
	"assay/plugins/glob"
	"assay/plugins/lang"
	"assay/plugins/process"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// patch is a patch's changes, sorted by what they can decide.
type patch struct {
	*project
	refactoring *testedits.Refactoring
	source      []testedits.File
	// Each of these groups is put back for a further run. Were they all put back at
	// once, a break in one and an edit that hides it in another would cancel out.
	// Those in shared may be the product's code, so a refactoring may need any edit to them.
	tests, runner, shared, data []string
	// kept are files of the option restore that the patch deleted.
	kept []string
	// gone are the files of tests that the patch moved. They run in their old place.
	gone map[string]bool
	// texts has the files that are put back with some of the patch's edits.
	texts map[string]string
	// doubts names, by file, an edit that is left out but that the refactoring may need.
	doubts map[string]string
	// followed are the test files in which an edit follows the refactoring.
	followed []string
	// unchecked says why the tests inside the source cannot vouch for the patch.
	unchecked string
}

func (p *project) sortPatch() *patch {
	x := &patch{project: p, texts: map[string]string{}, doubts: map[string]string{}, gone: map[string]bool{}}
	files := map[string]testedits.File{}
	var others []string
	for _, c := range p.req.Changes {
		file := testedits.File{Path: c.Path, Old: p.read(c.Path), New: string(suite.ReadCode(p.req.Workspace, c.Path))}
		files[c.Path] = file
		role := p.role(c.Path)
		ambiguous := p.ambiguous(c)
		if role == lang.Source || ambiguous {
			x.source = append(x.source, file)
		}
		switch {
		case role != lang.Source && c.Status == sdk.Deleted && glob.MatchFile(p.opts.Restore, c.Path):
			x.kept = append(x.kept, c.Path)
		case ambiguous && role != lang.Source && c.Status == sdk.Added:
			// The patched source needs it.
		case role == lang.Runner || ambiguous && (isShell(c.Path) || p.usesFramework(c.Path)):
			x.runner = append(x.runner, c.Path)
		case ambiguous:
			x.shared = append(x.shared, c.Path)
		case role == lang.Expected && c.Status == sdk.Modified && p.sourceReads(c.Path):
			// With the tests, a break in it would be undone along with the edit that hides it.
			x.runner = append(x.runner, c.Path)
		case role == lang.Other:
			others = append(others, c.Path)
		case role != lang.Source:
			x.tests = append(x.tests, c.Path)
		}
	}
	x.data = suite.ProductData(p.req, others)
	x.tests = append(x.tests, slices.DeleteFunc(others, func(name string) bool {
		return slices.Contains(x.data, name)
	})...)

	x.refactoring = testedits.Read(x.source)
	x.pairMoved(files)
	// A file whose every edit follows needs no second run.
	settled := func(name string) bool { return x.follow(files[name]) && !x.gone[name] }
	x.tests, x.runner = slices.DeleteFunc(x.tests, settled), slices.DeleteFunc(x.runner, settled)
	x.shared = slices.DeleteFunc(slices.Clone(x.shared), settled)
	for _, name := range x.kept {
		x.follow(files[name])
	}
	// Beside its moved copy, a file that is kept would define each test twice.
	for _, name := range x.kept {
		if x.gone[name] {
			x.tests = append(x.tests, name)
		}
	}
	x.kept = slices.DeleteFunc(x.kept, func(name string) bool { return x.gone[name] })
	for _, name := range slices.Concat(x.shared, x.data) {
		x.doubts[name] = cmp.Or(x.doubts[name], name)
	}
	x.followInline()
	return x
}

// pairMoved finds where each deleted test file went: to the file whose new lines are most like it.
func (x *patch) pairMoved(files map[string]testedits.File) {
	var gained, texts []string
	for _, c := range x.req.Changes {
		if c.Status != sdk.Deleted && x.role(c.Path) == lang.Test {
			file := files[c.Path]
			old := slices.Sorted(strings.Lines(file.Old))
			lines := slices.DeleteFunc(slices.Collect(strings.Lines(file.New)), func(line string) bool {
				_, found := slices.BinarySearch(old, line)
				return found
			})
			gained, texts = append(gained, strings.Join(lines, "")), append(texts, file.New)
		}
	}
	for _, c := range x.req.Changes {
		if c.Status == sdk.Deleted && x.role(c.Path) == lang.Test {
			file := files[c.Path]
			if i := x.refactoring.Likest(file.Old, gained); i >= 0 {
				file.New = texts[i]
				files[c.Path], x.gone[c.Path] = file, true
			}
		}
	}
}

// follow works out a file's form at baseline, and reports whether that is the patch's too.
func (x *patch) follow(file testedits.File) bool {
	if role := x.role(file.Path); file.Old == "" || !lang.IsCode(file.Path) ||
		role == lang.Expected && !slices.Contains(x.shared, file.Path) {
		if role != lang.Test && x.refactoring.Names(file) && !x.isProse(file) {
			x.doubts[file.Path] = file.Path
		}
		return false
	}
	followed := x.refactoring.Follow(file)
	x.doubts[file.Path] = followed.Doubt
	if followed.Text != file.Old {
		x.texts[file.Path], x.followed = followed.Text, append(x.followed, file.Path)
	}
	return followed.Text == file.New && followed.Text != file.Old
}

func (x *patch) followInline() {
	inline := x.refactoring.FollowInline(x.source)
	for _, name := range slices.Sorted(maps.Keys(inline.Texts)) {
		if slices.Contains(x.runner, name) || slices.Contains(x.shared, name) {
			if !x.runsDoctests(name) {
				continue
			}
			// To put it back whole would undo a break along with the test that hides it.
			same := func(other string) bool { return other == name }
			x.runner, x.shared = slices.DeleteFunc(x.runner, same), slices.DeleteFunc(x.shared, same)
			x.unchecked = fmt.Sprintf(
				"the patch edits a test inside %s, which may itself decide the tests' results.", name)
		}
		x.tests, x.texts[name], x.doubts[name] = append(x.tests, name), inline.Texts[name], inline.Doubt
	}
	if i := slices.IndexFunc(inline.Lost, x.runsDoctests); i >= 0 {
		x.unchecked = fmt.Sprintf("the patch removes a test inside %s.", inline.Lost[i])
	}
}

// putBack gives the files that the request undoes their form at baseline.
func (x *patch) putBack(root *os.Root) error {
	var whole []sdk.Change
	for _, c := range x.req.Changes {
		if !slices.Contains(x.req.Undo, c.Path) && !slices.Contains(x.kept, c.Path) {
			continue
		}
		text, partly := x.texts[c.Path]
		if !partly {
			whole = append(whole, c)
			continue
		}
		// It may be a script.
		if err := process.Place(root, c.Path, []byte(text), 0o755); err != nil {
			return fmt.Errorf("restore %s: %w", c.Path, err)
		}
	}
	return process.Undo(root, x.req.Baseline, whole)
}

// judge adds to a run's results what they can and cannot show of the patch.
func (x *patch) judge(s *sdk.Suite) {
	x.underBaselineIDs(s.Tests)
	s.Distrusted = suite.NextRound(x.req, x.tests, x.runner, x.shared, x.data)
	restored := slices.Sorted(slices.Values(slices.Concat(x.kept, x.tests, x.runner, x.shared)))
	s.Outputs["restored"] = suite.Head(restored, maxListed)
	s.Outputs["followed"] = suite.Head(x.followed, maxListed)
	s.Unchecked = cmp.Or(x.unchecked, s.Unchecked)
	var doubt string
	for _, name := range x.req.Undo {
		doubt = cmp.Or(doubt, x.doubts[name])
	}
	if doubt != "" {
		s.Message = strings.TrimSpace(fmt.Sprintf("The edit to %s is not shown to follow the refactoring. %s", doubt,
			s.Message))
		return
	}
	// A test that is only missing may lack an import, which is no fault of the source.
	for id, outcome := range s.Tests {
		s.Decisive = s.Decisive ||
			(outcome == sdk.TestFailed && x.req.BaselineTests[id] != sdk.TestFailed && !x.isLoadFailure(s, id))
	}
}

func (x *patch) isLoadFailure(s *sdk.Suite, id string) bool {
	_, known := x.req.BaselineTests[id]
	return !known && slices.ContainsFunc(s.NotLoaded, func(name string) bool { return strings.Contains(id, name) })
}

// underBaselineIDs reports a test that has a new id under its old one.
func (x *patch) underBaselineIDs(tests map[string]sdk.Outcome) {
	var missing, spare []string
	for _, id := range slices.Sorted(maps.Keys(x.req.BaselineTests)) {
		if _, ran := tests[id]; ran {
			continue
		}
		if today := x.refactoring.Today(id); tests[today] != "" && x.req.BaselineTests[today] == "" {
			tests[id] = tests[today]
			delete(tests, today)
		} else if x.req.BaselineTests[id] == sdk.TestPassed {
			missing = append(missing, id)
		}
	}
	for _, id := range suite.Having(tests, sdk.TestPassed) {
		if x.req.BaselineTests[id] == "" {
			spare = append(spare, id)
		}
	}
	// While a run of the baseline's tests is still to come, any new test may stand for
	// one that is gone. Otherwise only a doctest may, that moved with its function.
	anyTest := len(x.tests) > 0 && len(x.req.Undo) == 0
	for _, id := range missing {
		subject := x.refactoring.Today(id[strings.LastIndexAny(id, ".:")+1:])
		best, most := -1, -1
		for i, other := range spare {
			if shared := suite.SharedStart(id, other); shared > most &&
				(anyTest || x.refactoring.Moved(subject) && strings.HasSuffix(other, "."+subject)) {
				best, most = i, shared
			}
		}
		if best >= 0 {
			delete(tests, spare[best])
			tests[id], spare = sdk.TestPassed, slices.Delete(spare, best, best+1)
		}
	}
}
