package pytestsuite

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// runAsWritten runs the patch's own form of the tests. That cannot vouch for the
// patch, but one that leaves the project's suite failing is not preserved either.
func (s *session) runAsWritten(ctx context.Context, first *report) error {
	if !s.suite.Complete || s.suite.Unchecked != "" || s.req.Only != nil || len(s.req.Undo) > 0 {
		return nil
	}
	changed, err := s.edits.UseWritten(s.req.Workspace)
	if err != nil || len(changed) == 0 {
		return err
	}
	run := s.reachedBy(changed, first)
	if run.Plan != nil && len(run.Plan.Units) == 0 {
		return nil
	}
	var faults []string
	// Twice, so that one flake does not cost the verdict.
	for try := range 2 {
		fmt.Fprintln(s.log, "\n[assay: the tests that the patch edits, as it wrote them]")
		s.deadline = time.Now().Add(time.Duration(s.opts.TimeoutSeconds) * time.Second)
		rep, tests, err := s.runTests(ctx, run)
		if err != nil {
			return err
		}
		found := without(newFaults(first, rep, s.suite.Tests, tests, run), s.suite.ChangedByTask)
		if try > 0 {
			found = slices.DeleteFunc(found, func(id string) bool {
				return !slices.ContainsFunc(faults, func(before string) bool {
					return function(before) == function(id)
				})
			})
		}
		if faults = found; len(faults) == 0 {
			return nil
		}
	}
	s.doubt(fmt.Sprintf("the tests fail as the patch wrote them, in %s: %s.", sample(changed), sample(faults)))
	return nil
}

// reachedBy asks for the tests in the run's scope that the changed test files can affect, and for new ones.
func (s *session) reachedBy(changed []string, first *report) sdk.Request {
	ran, folders := map[string]bool{}, map[string]bool{}
	for id := range first.outcomes {
		ran[suite.GroupOf(id)], folders[path.Dir(suite.GroupOf(id))] = true, true
	}
	selected, _ := scope(s.req)
	var files []string
	for _, name := range changed {
		added := slices.ContainsFunc(s.req.Changes, func(c sdk.Change) bool {
			return c.Path == name && c.Status == sdk.Added
		})
		switch isModule := strings.HasSuffix(name, ".py"); {
		case added && isModule && path.Base(name) != "conftest.py":
			if selected == nil || (folders[path.Dir(name)] && strings.Contains(path.Base(name), "test")) {
				files = append(files, name)
			}
		case ran[name] || (isModule && strings.HasPrefix(path.Base(name), "test_")):
			// One test module may import another's helpers.
			stem := []byte(strings.TrimSuffix(path.Base(name), ".py"))
			for file := range ran {
				if file == name || bytes.Contains(suite.ReadCode(s.req.Baseline, file), stem) {
					files = append(files, file)
				}
			}
		case selected == nil:
			return sdk.Request{}
		default:
			files = append(files, selected...)
		}
	}
	return wholeFiles(files)
}

// newFaults lists what fails in the patch's form of the tests, and did not in the baseline's.
func newFaults(first, rep *report, before, after map[string]sdk.Outcome, run sdk.Request) (faults []string) {
	if !rep.finished {
		return []string{"the run does not reach its end"}
	}
	for _, e := range rep.uncollected {
		isSame := func(was event) bool { return was.ID == e.ID || was.Message == e.Message }
		if !e.Skipped && !slices.ContainsFunc(first.uncollected, isSame) {
			faults = append(faults, e.ID)
		}
	}
	var unknown []string
	for _, id := range slices.Sorted(maps.Keys(after)) {
		if was, known := before[id]; after[id] == sdk.TestFailed && !known {
			unknown = append(unknown, id)
		} else if after[id] == sdk.TestFailed && was == sdk.TestPassed {
			faults = append(faults, id)
		}
	}
	// A test that failed already may have a new name.
	renamed := 0
	for id, outcome := range before {
		if outcome == sdk.TestFailed && after[id] == "" &&
			(run.Plan == nil || slices.Contains(run.Plan.Units, suite.GroupOf(id))) {
			renamed++
		}
	}
	if len(unknown) > renamed {
		faults = append(faults, unknown...)
	}
	return faults
}
