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
	ref, err := s.referenceEdits(ctx)
	if err != nil {
		return fmt.Errorf("read the reference solution's edits to the tests: %w", err)
	}
	s.suite.Distrusted = s.data.distrusted(s.req, s.edits, slices.Concat(s.asReference, ref.Reworded())...)
	all := slices.Sorted(maps.Keys(s.req.BaselineTests))
	modules, dropped := suite.Groups(all), suite.Covered(all, ref.Dropped())
	if len(dropped) > 0 {
		s.suite.Withdrawn = without(suite.Covered(all, s.suite.Withdrawn), dropped)
	}

	// A test that still uses the source in its old shape is the patch's to update.
	stale := slices.DeleteFunc(s.misfits(first), ref.ExpectsOtherwise)
	changed := slices.DeleteFunc(without(suspects, dropped), func(id string) bool {
		return !ref.Changes(id, modules) || slices.Contains(stale, id) && !s.edits.Edits(suite.GroupOf(id))
	})
	cleared, err := s.passAsReference(ctx, ref, changed)
	cleared = append(cleared, suite.Covered(suspects, ref.Dropped())...)
	for _, id := range cleared {
		s.suite.Tests[id] = sdk.TestPassed
	}
	s.suite.ChangedByTask, s.optional = cleared, without(cleared, without(stale, dropped))
	return err
}

// referenceEdits analyses the reference solution as it would a patch.
func (s *session) referenceEdits(ctx context.Context) (testedits.Result, error) {
	req := sdk.Request{Baseline: s.req.Baseline, Changes: s.req.Reference.Changes}
	var err error
	if req.Workspace, err = os.MkdirTemp("", "assay-reference-"); err != nil {
		return testedits.Result{}, err
	}
	defer os.RemoveAll(req.Workspace)
	err = os.CopyFS(req.Workspace, os.DirFS(req.Baseline))
	for _, c := range req.Changes {
		err = errors.Join(err, os.RemoveAll(filepath.Join(req.Workspace, c.Path)))
	}
	if err := errors.Join(err, os.CopyFS(req.Workspace, os.DirFS(s.req.Reference.Dir))); err != nil {
		return testedits.Result{}, err
	}
	patterns := slices.Clone(s.opts.TestFiles)
	for _, name := range findData(req, s.opts).expected {
		patterns = append(patterns, exactly(name))
	}
	return testedits.Reconcile(ctx, req, patterns, io.Discard)
}

// passAsReference returns the tests that pass on the patched source, as the reference solution wrote them.
func (s *session) passAsReference(
	ctx context.Context, ref testedits.Result, ids []string,
) (passed []string, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	undo, err := ref.LendTests(s.req.Workspace)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, undo()) }()
	// All the tests run, since a patch can break one through an earlier one.
	var run sdk.Request
	if files, _ := scope(s.req); files != nil {
		for _, id := range ids {
			files = append(files, suite.GroupOf(ref.WrittenID(id)))
		}
		run = wholeFiles(slices.DeleteFunc(files, func(name string) bool { return !exists(s.req.Workspace, name) }))
	}
	// Twice, so that one flake does not cost the verdict.
	for try := 0; try < 2 && len(ids) > 0; try++ {
		fmt.Fprintf(s.log, "\n[assay: %d tests that the task changes, as the reference solution wrote them]\n",
			len(ids))
		s.deadline = time.Now().Add(time.Duration(s.opts.TimeoutSeconds) * time.Second)
		rep, _, err := s.runTests(ctx, run)
		if err != nil || rep.silenced || !rep.vouched {
			return passed, err
		}
		passed = append(passed, s.passing(ids, rep.outcomes, ref.WrittenID)...)
		ids = without(ids, passed)
	}
	return passed, nil
}
