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
)

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (resp sdk.Response, err error) {
	opts, err := readOptions(req)
	if err != nil {
		return resp, err
	}
	if req.Op == sdk.OpPlan {
		resp.Plan, err = plan(req, opts, log)
	} else {
		resp.Suite, err = test(ctx, req, opts, log)
	}
	return resp, err
}

func test(ctx context.Context, req sdk.Request, opts options, log io.Writer) (*sdk.Suite, error) {
	r := &runner{opts: opts, log: log}
	remove, err := r.install(ctx, req)
	if err != nil {
		return nil, err
	}
	defer remove()
	edits, err := testedits.Reconcile(ctx, req, opts.TestFiles, log)
	if err != nil {
		return nil, fmt.Errorf("reconcile the edits to the tests: %w", err)
	}
	r.deadline = time.Now().Add(time.Duration(opts.TimeoutSeconds) * time.Second)
	suite := &sdk.Suite{Selected: opts.Selected, Tests: map[string]sdk.Outcome{}, Outputs: map[string]any{}}
	maps.Copy(suite.Outputs, edits.Outputs())
	suite.Withdrawn = edits.Withdrawn()
	j := job{Args: opts.Args, Script: opts.Script, Added: addedAtRoots(req, r.opts.PythonPath)}

	// Only is for running tests again, on a tree that has passed this check.
	if len(req.Changes) > 0 && req.Only == nil {
		if suite.Message, err = checkBuild(ctx, r, req, j.Added, suite.Outputs); err != nil || suite.Message != "" {
			return suite, err
		}
	}
	if j.Files, j.Only = scope(req); j.Files != nil && len(j.Files) == 0 {
		suite.Built, suite.Complete = true, true
		return suite, nil
	}

	driver := "run_pytest"
	if opts.Script != "" {
		driver = "run_script"
	}
	rep, err := r.run(ctx, driver, req.Workspace, j)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(log, "[assay: %d tests ran; the slowest files: %s]\n", len(rep.outcomes), rep.slowest())
	if rep.silenced || rep.unvouched() {
		suite.Built, suite.Message = true, "a test that must fail did not, so the project's code has silenced the runner."
		suite.Objection = sdk.Objection{Reason: "runner_silenced", Message: "No result counts: " + suite.Message}
		return suite, nil
	}
	for id, outcome := range rep.outcomes {
		record(suite.Tests, edits.BaselineID(id), outcome)
	}
	testedits.AddAliases(req, opts.TestFiles, suite.Tests)
	suite.Built = rep.collected || rep.timedOut
	suite.Complete, suite.TimedOut, suite.Message = rep.finished && suite.Built, rep.timedOut, rep.ending
	// A few chosen files may all need something that is absent, but not a whole suite.
	if j.Files == nil && rep.finished && rep.count == 0 && slices.ContainsFunc(rep.uncollected, func(e event) bool { return !e.Skipped }) {
		suite.Built, suite.Complete, suite.Message = false, false, "no test file imports; the first is "+rep.causes()[0]
	}
	if len(rep.strays) > 0 {
		suite.Built, suite.Complete = false, false
		suite.Message = "the tests import " + rep.strays[0] + ", and not from the workspace, so they would pass whatever a patch did. Add its folder to pythonPath."
	}
	suite.Outputs["filesNotLoaded"], suite.Outputs["hung"], suite.Outputs["crashed"] = head(rep.causes()), head(rep.hung), head(rep.crashed)
	if suite.NotLoaded, err = notLoaded(req, r, rep, j.Files); err != nil {
		return nil, err
	}
	suite.Unchecked, err = unloadedReach(req, r)
	return suite, err
}

// scope returns the test files to run, or nil for all, and for some of them the only tests.
// They are the baseline's files: a test that the patch moved runs in its old place.
func scope(req sdk.Request) (files []string, only map[string][]string) {
	switch {
	case req.Only != nil:
		only = map[string][]string{}
		for _, id := range req.Only {
			name, _, _ := strings.Cut(id, "::")
			only[name] = append(only[name], id)
		}
		files = slices.Sorted(maps.Keys(only))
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
			if ext := path.Ext(first); slices.Contains([]string{"", ".py", ".so"}, ext) && !has(name) && !has(name+".py") {
				added[path.Join(root, first)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(added))
}
