package pytestsuite

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits"
	"assay/plugins/sdk"
)

// misfit matches the errors of a test that uses the source in its old shape, and so never got to its assertion.
var misfit = regexp.MustCompile(`\b(Type|Attribute|Name|Import|ModuleNotFound)Error\b`)

// excuseUnshown looks for tests that fail only for want of an edit that cannot be shown to
// follow the refactoring. They do not count against the patch, nor can they vouch for it.
func (s *session) excuseUnshown(ctx context.Context, first *report) error {
	unshown := s.edits.Unshown()
	if len(unshown) == 0 || !s.suite.Complete {
		return nil
	}
	unloaded, misfits := map[string]bool{}, map[string]sdk.Outcome{}
	for _, e := range first.uncollected {
		unloaded[e.ID] = misfit.MatchString(e.Message)
	}
	for id, name := range first.errors {
		if misfit.MatchString(name) || s.edits.IsSplit(id) {
			misfits[s.edits.BaselineID(id)] = sdk.TestFailed
		}
	}
	s.edits.NameDoctests(s.req.BaselineTests, misfits)
	suspects := slices.DeleteFunc(slices.Sorted(maps.Keys(s.req.BaselineTests)), func(id string) bool {
		file, _, _ := strings.Cut(id, "::")
		return s.req.BaselineTests[id] != sdk.TestPassed || s.suite.Tests[id] == sdk.TestPassed || (misfits[id] == "" && !unloaded[file])
	})
	if len(suspects) == 0 {
		return nil
	}

	fmt.Fprintf(s.log, "\n[assay: %d tests did not get to their assertions, and run in the patch's form]\n", len(suspects))
	if err := s.edits.UseUnshown(s.req.Workspace); err != nil {
		return err
	}
	rep, tests, err := s.runTests(ctx, sdk.Request{Only: suspects, Changes: s.req.Changes})
	if err != nil || rep.silenced || !rep.vouched {
		return err
	}
	s.edits.NameDoctests(s.req.BaselineTests, tests)
	suspects = slices.DeleteFunc(suspects, func(id string) bool { return tests[id] != sdk.TestPassed })
	s.excuse(suspects, "pass only with edits that cannot be shown to follow the refactoring, to "+sample(names(unshown)))
	return nil
}

// excuse takes tests out of the comparison, and leaves the verdict open.
func (s *session) excuse(ids []string, why string) {
	for _, id := range ids {
		s.suite.Tests[id] = sdk.TestPassed
	}
	if len(ids) > 0 {
		s.doubt(fmt.Sprintf("these tests %s: %s.", why, sample(ids)))
	}
}

func (s *session) doubt(why string) {
	s.suite.Unchecked = strings.TrimSpace(s.suite.Unchecked + " " + why)
}

func names(edits []testedits.Edit) []string {
	var all []string
	for _, e := range edits {
		all = append(all, e.String())
	}
	return slices.Compact(all)
}
