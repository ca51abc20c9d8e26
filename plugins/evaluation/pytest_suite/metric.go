// Package pytestsuite is the metric that checks that a Python project still
// imports, and runs its own tests.
package pytestsuite

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/plugins/evaluation/pytest_suite/testedits"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (resp sdk.Response, err error) {
	opts, err := readOptions(req)
	if err != nil {
		return resp, err
	}
	if req.Op == sdk.OpPlan {
		resp.Plan, err = plan(ctx, req, opts, log)
	} else {
		resp.Suite, err = test(ctx, req, opts, log)
	}
	return resp, err
}

// session is one answer to [sdk.OpTest].
type session struct {
	*runner
	req   sdk.Request
	edits testedits.Result
	data  data
	added []string
	suite *sdk.Suite
	// asReference has the files that the patch changes just as the reference solution does.
	asReference []string
	// used is true once tests have run in this sandbox.
	used bool
}

// open makes a request's workspace ready for its tests to run.
func open(ctx context.Context, req sdk.Request, opts options, log io.Writer) (_ *session, done func(), err error) {
	s := &session{runner: &runner{opts: opts, log: log}, req: req}
	s.suite = &sdk.Suite{Selected: opts.Selected, Tests: map[string]sdk.Outcome{}, Outputs: map[string]any{}}
	remove, err := s.install(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	if err := s.restore(ctx); err != nil {
		remove()
		return nil, nil, err
	}
	s.deadline = time.Now().Add(time.Duration(opts.TimeoutSeconds) * time.Second)
	s.added = addedAtRoots(s.req, s.opts.PythonPath)
	return s, func() { s.closeProject(); remove() }, nil
}

func test(ctx context.Context, req sdk.Request, opts options, log io.Writer) (*sdk.Suite, error) {
	s, done, err := open(ctx, req, opts, log)
	if err != nil {
		return nil, err
	}
	defer done()

	// Only is for running tests again, on a tree that has passed this check.
	if len(s.req.Changes) > 0 && req.Only == nil {
		s.suite.Message, err = checkBuild(ctx, s.runner, s.req, s.added, s.suite.Outputs)
		if err != nil || s.suite.Message != "" {
			return s.suite, err
		}
	}
	if files, _ := scope(s.req); files != nil && len(files) == 0 {
		s.suite.Built, s.suite.Complete = true, true
		return s.suite, nil
	}
	return s.suite, s.compare(ctx)
}

// restore makes the tests, their data and the runner's settings the baseline's, but for edits that follow the source.
func (s *session) restore(ctx context.Context) error {
	d := findData(s.req, s.opts)
	s.asReference = sameAsReference(s.req)
	changes, expected, err := d.prepare(s.req)
	if err != nil {
		return fmt.Errorf("put the distrusted files back: %w", err)
	}
	s.req.Changes = changes
	if s.edits, err = testedits.Reconcile(ctx, s.req, slices.Concat(s.opts.TestFiles, expected), s.log); err != nil {
		return fmt.Errorf("reconcile the edits to the tests: %w", err)
	}
	maps.Copy(s.suite.Outputs, s.edits.Outputs())
	s.suite.Withdrawn = s.edits.Withdrawn()
	s.data, s.suite.Decisive = d, d.decisive(s.req.Undo)
	s.suite.Distrusted = d.distrusted(s.req, s.edits, s.asReference...)
	if len(s.edits.Unrestored) > 0 {
		s.doubt("the tests inside these files cannot be put back as they were: " +
			sample(names(s.edits.Unrestored)) + ".")
	}
	return nil
}

// runTests runs the scope of a request, and gives the tests by their ids at baseline.
func (s *session) runTests(ctx context.Context, req sdk.Request) (*report, map[string]sdk.Outcome, error) {
	j := job{Args: s.opts.Args, Script: s.opts.Script, Added: s.added}
	j.Files, j.Only = scope(req)
	j.Files = append(j.Files, s.edits.MovedFiles(j.Files)...)
	if s.used {
		// A test may trip over the files that it left in an earlier run. The name is short, for sockets' paths.
		scratch, err := os.MkdirTemp("", "")
		if err != nil {
			return nil, nil, err
		}
		defer os.RemoveAll(scratch)
		s.env = []string{"HOME=" + scratch, "TMPDIR=" + scratch}
	}
	s.used = true
	rep, err := s.run(ctx, s.opts.driver(), s.req.Workspace, j)
	if err != nil {
		return nil, nil, err
	}
	fmt.Fprintf(s.log, "[assay: %d tests ran; the slowest files: %s]\n", len(rep.outcomes), rep.slowest())
	tests := map[string]sdk.Outcome{}
	for id, outcome := range rep.outcomes {
		suite.Record(tests, s.edits.BaselineID(id), outcome)
	}
	testedits.AddAliases(s.req, s.opts.TestFiles, tests)
	return rep, tests, nil
}

// compare runs the tests, and fills in what the comparison with the baseline needs.
func (s *session) compare(ctx context.Context) error {
	rep, tests, err := s.runTests(ctx, s.req)
	if err != nil {
		return err
	}
	result := s.suite
	if rep.silenced || rep.unvouched() {
		result.Built = true
		result.Message = "a test that must fail did not, so the project's code has silenced the runner."
		result.Objection = sdk.Objection{Reason: "runner_silenced", Message: "No result counts: " + result.Message}
		return nil
	}
	result.Tests, result.Built = tests, rep.collected || rep.timedOut
	result.Complete, result.TimedOut, result.Message = rep.finished && result.Built, rep.timedOut, rep.ending
	files, _ := scope(s.req)
	if len(rep.strays) > 0 {
		result.Built, result.Complete = false, false
		result.Message = "the tests import " + rep.strays[0] +
			", and not from the workspace, so they would pass whatever a patch did."
	}
	result.Outputs["filesNotLoaded"] = head(rep.causes())
	result.Outputs["hung"], result.Outputs["crashed"] = head(rep.hung), head(rep.crashed)
	if result.NotLoaded, err = notLoaded(ctx, s.req, s.runner, rep, files); err != nil {
		return err
	}
	unloaded, err := unloadedReach(ctx, s.req, s.runner)
	if err != nil {
		return err
	}
	s.doubt(unloaded)
	homeless := s.edits.NameDoctests(s.req.BaselineTests, tests)
	if result.Complete {
		s.excuse(homeless, "are doctests of definitions that went, or went where the runner does not look")
	}
	if err := s.allowTaskChanges(ctx, rep); err != nil {
		return err
	}
	if err := s.excuseUnanalysed(ctx); err != nil {
		return err
	}
	if err := s.excuseUnshown(ctx, rep); err != nil {
		return err
	}
	if err := s.runAsWritten(ctx, rep); err != nil {
		return err
	}
	// A few chosen files may all need something that is absent, but not a whole suite.
	if files == nil && rep.finished && rep.count == 0 && len(tests) == 0 &&
		slices.ContainsFunc(rep.uncollected, func(e event) bool { return !e.Skipped }) {
		result.Built, result.Complete, result.Message = false, false, "no test file imports; the first is "+
			rep.causes()[0]
	}
	return nil
}

// scope returns the test files to run, or nil for all, and for some of them the only tests.
// They are the baseline's files: a test that the patch moved runs in its old place.
func scope(req sdk.Request) (files []string, only map[string][]string) {
	switch {
	case req.Only != nil:
		files, only = suite.Groups(req.Only), suite.ByGroup(req.Only)
		// In an edited file, a test may go by another id.
		for _, c := range req.Changes {
			delete(only, c.Path)
		}
	case req.Plan != nil && req.Plan.Selected:
		files = req.Plan.Units
	default:
		return nil, nil
	}
	return append([]string{}, files...), only
}

// addedAtRoots lists the modules and packages that the patch added at the top of the import path.
func addedAtRoots(req sdk.Request, roots []string) []string {
	added := map[string]bool{}
	for _, c := range req.Changes {
		for _, root := range roots {
			rest, err := filepath.Rel(root, c.Path)
			if err != nil || !filepath.IsLocal(rest) || c.Status != sdk.Added {
				continue
			}
			first, _, _ := strings.Cut(rest, "/")
			name, _, _ := strings.Cut(first, ".")
			has := func(name string) bool {
				_, err := os.Lstat(filepath.Join(req.Baseline, root, name))
				return err == nil
			}
			if ext := path.Ext(first); slices.Contains([]string{"", ".py", ".so"}, ext) && !has(name) &&
				!has(name+".py") {
				added[path.Join(root, first)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(added))
}
