package pytestsuite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assay/plugins/evaluation/pytest_suite/testedits"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// A task may change behaviour on purpose. Its reference solution then shows which tests must change, and how.

// sameAsReference reads the patch's own files, so it goes before they are put back.
func sameAsReference(req sdk.Request) (names []string) {
	if req.Reference == nil {
		return nil
	}
	for _, c := range req.Reference.Changes {
		isSame := func(ours sdk.Change) bool { return ours.Path == c.Path && ours.Status == c.Status }
		theirs := suite.ReadCode(req.Reference.Dir, c.Path)
		if slices.ContainsFunc(req.Changes, isSame) && (c.Status == sdk.Deleted ||
			theirs != nil && bytes.Equal(theirs, suite.ReadCode(req.Workspace, c.Path))) {
			names = append(names, c.Path)
		}
	}
	return names
}

// allowTaskChanges takes out of a run's faults those that the task asks for.
func (s *session) allowTaskChanges(ctx context.Context, first *report) error {
	suspects := suite.NotPassed(s.suite.Tests, suite.Having(s.req.BaselineTests, sdk.TestPassed))
	// Only has the tests that this did not clear in the first run.
	if s.req.Reference == nil || s.req.Only != nil || !s.suite.Complete ||
		len(suspects)+len(s.suite.Withdrawn)+len(s.edits.Reworded()) == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "assay-reference-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	reference, done, err := openReference(ctx, s.req, dir)
	if err != nil {
		return fmt.Errorf("read the reference solution's edits to the tests: %w", err)
	}
	defer done()
	ref := reference.edits
	s.suite.Distrusted = s.data.distrusted(s.req, s.edits, slices.Concat(s.asReference, ref.Reworded())...)
	all := slices.Sorted(maps.Keys(s.req.BaselineTests))
	modules, dropped := suite.Groups(all), suite.Covered(all, ref.Dropped())
	if len(dropped) > 0 {
		s.suite.Withdrawn = without(suite.Covered(all, s.suite.Withdrawn), dropped)
	}

	suspects = slices.DeleteFunc(suspects, func(id string) bool {
		return !slices.Contains(dropped, id) && !ref.Changes(id, modules)
	})
	if len(suspects) == 0 {
		return nil
	}
	// An edit that the reference could have done without must not hide a break.
	reference.used = true
	_, onReference, err := reference.runTests(ctx, s.req)
	if err != nil {
		return err
	}
	suspects = suite.NotPassed(onReference, suspects)
	cleared, err := s.passAsReference(ctx, ref, suspects, dropped)
	if err != nil {
		return err
	}
	// A test that still uses the source in its old shape is the patch's to update.
	stale := slices.DeleteFunc(without(s.misfits(first), dropped), func(id string) bool {
		return !slices.Contains(cleared, id) || ref.ExpectsOtherwise(id)
	})
	err = s.runInForm(ctx, s.edits, "the patch", stale, func(rep *report) bool {
		stale = without(stale, s.passingInForm(s.edits, stale, rep))
		return len(stale) == 0
	})
	s.suite.ChangedByTask = without(cleared, stale)
	for _, id := range s.suite.ChangedByTask {
		s.suite.Tests[id] = sdk.TestPassed
	}
	return err
}

// openReference treats the reference solution as it would a patch, in the empty folder dir.
func openReference(ctx context.Context, of sdk.Request, dir string) (_ *session, done func(), err error) {
	req := sdk.Request{Baseline: of.Baseline, Workspace: dir, Changes: of.Reference.Changes, Options: of.Options}
	err = os.CopyFS(dir, os.DirFS(req.Baseline))
	for _, c := range req.Changes {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, c.Path)))
	}
	if err := errors.Join(err, os.CopyFS(dir, os.DirFS(of.Reference.Dir))); err != nil {
		return nil, nil, err
	}
	opts, err := readOptions(req)
	if err != nil {
		return nil, nil, err
	}
	req.Undo = findData(req, opts).expected
	return open(ctx, req, opts, io.Discard)
}

// passAsReference returns the tests that the reference solution drops, or that pass on the patched source in its form.
func (s *session) passAsReference(ctx context.Context, ref testedits.Result, ids, dropped []string) ([]string, error) {
	failing, added := without(ids, dropped), []string(nil)
	err := s.runInForm(ctx, ref, "the reference solution", ids, func(rep *report) bool {
		failing = without(failing, s.passingInForm(ref, failing, rep))
		// A new test may hold the checks that an old one lost. One that needs the reference's own names says nothing.
		added = slices.DeleteFunc(suite.Covered(suite.Having(rep.outcomes, sdk.TestFailed), ref.Added()),
			func(id string) bool { return misfit.MatchString(rep.errors[id]) })
		return len(failing)+len(added) == 0
	})
	if len(added) > 0 {
		s.doubt("the task changes tests, and these that the reference solution adds fail: " + sample(added) + ".")
	}
	return without(ids, failing), err
}

// runInForm runs the patched source with a patch's own form of the tests, if there are ids to look for.
// Unless settled is content, it does so twice, so that one flake does not cost the verdict.
func (s *session) runInForm(
	ctx context.Context, form testedits.Result, author string, ids []string, settled func(*report) bool,
) (err error) {
	if len(ids) == 0 {
		return nil
	}
	undo, err := form.LendTests(s.req.Workspace)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, undo()) }()
	// All the tests run, since a patch can break one through an earlier one.
	var run sdk.Request
	if files, _ := scope(s.req); files != nil {
		for _, id := range ids {
			files = append(files, suite.GroupOf(form.WrittenID(id)))
		}
		run = wholeFiles(slices.DeleteFunc(files, func(name string) bool { return !exists(s.req.Workspace, name) }))
		if len(run.Plan.Units) == 0 {
			return nil
		}
	}
	for range 2 {
		fmt.Fprintf(s.log, "\n[assay: %d tests that the task changes, as %s wrote them]\n", len(ids), author)
		s.deadline = time.Now().Add(time.Duration(s.opts.TimeoutSeconds) * time.Second)
		rep, _, err := s.runTests(ctx, run)
		if err != nil || rep.silenced || !rep.vouched || settled(rep) {
			return err
		}
	}
	return nil
}

// passingInForm lets a test lose the cases in ids, since the task changes those.
func (s *session) passingInForm(form testedits.Result, ids []string, rep *report) []string {
	others := maps.Clone(s.req.BaselineTests)
	for _, id := range ids {
		delete(others, id)
	}
	return passing(ids, others, rep.outcomes, form.WrittenID)
}
