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
	"assay/plugins/suite"
)

// misfit matches the errors of a test that uses the source in its old shape, and so never got to its assertion.
var misfit = regexp.MustCompile(`\b(Type|Attribute|Name|Import|ModuleNotFound|FileNotFound)Error\b`)

// misfits lists, in order, the tests that passed at baseline and now fail in that way.
func (s *session) misfits(first *report) []string {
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
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.req.BaselineTests)), func(id string) bool {
		return s.req.BaselineTests[id] != sdk.TestPassed || s.suite.Tests[id] == sdk.TestPassed ||
			(misfits[id] == "" && !unloaded[suite.GroupOf(id)])
	})
}

// excuseUnshown looks for tests that fail only for want of an edit that cannot be shown to
// follow the refactoring. They do not count against the patch, nor can they vouch for it.
func (s *session) excuseUnshown(ctx context.Context, first *report) error {
	unshown := s.edits.Unshown()
	if len(unshown) == 0 || !s.suite.Complete {
		return nil
	}
	suspects := s.misfits(first)
	if len(suspects) == 0 {
		return nil
	}

	fmt.Fprintf(s.log, "\n[assay: %d tests did not get to their assertions, and run in the patch's form]\n",
		len(suspects))
	if err := s.edits.UseUnshown(s.req.Workspace); err != nil {
		return err
	}
	var homes []string
	for _, id := range suspects {
		homes = append(homes, s.edits.PatchedID(id))
	}
	rep, tests, err := s.runTests(ctx, wholeFiles(homes))
	if err != nil || rep.silenced || !rep.vouched {
		return err
	}
	s.edits.NameDoctests(s.req.BaselineTests, tests)
	s.excuse(passing(suspects, s.req.BaselineTests, tests, s.edits.PatchedID),
		"pass only with edits that cannot be shown to follow the refactoring, to "+sample(names(unshown)))
	return nil
}

// passing returns the suspects that pass in another form of the tests, where they have the ids that newID gives.
func passing(suspects []string, baseline, tests map[string]sdk.Outcome, newID func(string) string) []string {
	had, has := byFunction(baseline), byFunction(tests)
	return slices.DeleteFunc(slices.Clone(suspects), func(id string) bool {
		now := newID(id)
		if outcome, ran := tests[now]; ran {
			return outcome != sdk.TestPassed
		}
		// A case with new values has a new id.
		before, after := had[function(id)], has[function(now)]
		return after[sdk.TestPassed] < max(1, before[sdk.TestPassed]) || after[sdk.TestFailed] > before[sdk.TestFailed]
	})
}

// excuseUnanalysed does the same for the edits that Assay failed to read. Nothing is known of those, so a test
// may fail in any way for want of one, and may have moved. It has regressed only if it fails with them too.
func (s *session) excuseUnanalysed(ctx context.Context) error {
	suspects := s.req.Only
	if suspects == nil {
		suspects = suite.Having(s.req.BaselineTests, sdk.TestPassed)
	}
	suspects = suite.NotPassed(s.suite.Tests, suspects)
	if len(s.edits.Unanalysed) == 0 || len(suspects) == 0 {
		return nil
	}

	fmt.Fprintln(s.log, "\n[assay: the tests, with the patch's form of the files that could not be analysed]")
	if err := s.edits.UseUnanalysed(s.req.Workspace); err != nil {
		return err
	}
	rep, tests, err := s.runTests(ctx, s.req)
	if err != nil || !rep.finished || !rep.collected || rep.silenced || rep.unvouched() || len(rep.strays) > 0 {
		return err
	}
	s.suite.Built, s.suite.Complete, s.suite.Message = true, true, ""
	suspects = slices.DeleteFunc(suspects, func(id string) bool {
		if outcome, ran := tests[id]; ran {
			return outcome != sdk.TestPassed
		}
		// What failed to load may be its class, its file or a folder.
		return slices.ContainsFunc(rep.uncollected, func(e event) bool {
			return strings.HasPrefix(id, e.ID+"::") || strings.HasPrefix(id, e.ID+"/")
		})
	})
	s.excuse(suspects, "may need edits that Assay could not analyse, to "+sample(s.edits.Unanalysed))
	return nil
}

// wholeFiles asks for all the tests in the files of some.
func wholeFiles(ids []string) sdk.Request {
	return sdk.Request{Plan: &sdk.Plan{Selected: true, Units: suite.Groups(ids)}}
}

func function(id string) string {
	file, rest, _ := strings.Cut(id, "::")
	name, _, _ := strings.Cut(rest, "[")
	return file + "::" + name
}

// byFunction counts the outcomes of each test's cases.
func byFunction(tests map[string]sdk.Outcome) map[string]map[sdk.Outcome]int {
	counts := map[string]map[sdk.Outcome]int{}
	for id, outcome := range tests {
		if counts[function(id)] == nil {
			counts[function(id)] = map[sdk.Outcome]int{}
		}
		counts[function(id)][outcome]++
	}
	return counts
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
