// Package javabuild is the metric java_build. It runs a project's own Maven or
// Gradle command offline, and reads each test's result from the XML reports.
//
// The patch's edits to tests stay in, since many tasks refactor tests. A test
// that moved is reported under the id that it had at baseline, and what the
// patch took from the tests is found by reading them: see testedits. Its edits
// to the build and to the tests' data stay in too, but a pass must be repeated
// without them.
//
// With the option select, only the tests that reach the patch run: see selection.
// The build is then warm where it can be: see compiled.
package javabuild

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"assay/plugins/evaluation/java_build/selection"
	"assay/plugins/lazy"
	"assay/plugins/process"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

const maxListed = 50

type options struct {
	Command string `json:"command"`
	File    string `json:"file"`
	Select  bool   `json:"select"`
	// MaxTestClasses is the budget of a selection.
	MaxTestClasses int `json:"maxTestClasses"`
}

var testSource = lazy.Regexp(`(^|/)src/\w*[tT]est\w*/java/|^([^/]+/)?test/`)

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	b := &builder{req: req, shell: process.NewShell(req), log: log}
	var opts options
	err := req.Options.Decode(&opts)
	if err != nil {
		return sdk.Response{}, err
	}
	if b.command, err = ParseCommand(opts.Command); err != nil {
		return sdk.Response{}, fmt.Errorf("option command: %w", err)
	}
	if req.Op == sdk.OpPlan {
		return sdk.Response{Plan: plan(req, opts, b.command, log)}, nil
	}
	// It is read before anything is put back or built, as it was for the plan.
	var reached selection.Reach
	if req.Plan != nil && req.Plan.Selected && len(req.Changes) > 0 && len(req.Only) == 0 {
		if reached, err = reach(req, opts, b.command); err != nil {
			return sdk.Response{}, fmt.Errorf("the plan no longer holds: %w", err)
		}
	}
	if b.root, err = os.OpenRoot(req.Workspace); err != nil {
		return sdk.Response{}, err
	}
	defer b.root.Close()
	p, err := readPatch(ctx, b.root, req, opts.File)
	if err != nil {
		return sdk.Response{}, err
	}
	r, err := b.build(ctx, p.classes(req.Only), slices.Concat(p.task, p.changed))
	if err != nil {
		return sdk.Response{}, err
	}
	result := p.suite(r.ending, r.tests, r.damaged)
	result.Selected, result.NotLoaded = b.command.selects(), notLoaded(b.root, r.tests)
	p.doubt(result, b.root, req, r)
	result.Unchecked = cmp.Or(result.Unchecked, libraryUser(req.Workspace, r.classPaths, reached.Product))

	if len(req.Changes) > 0 && len(req.Only) == 0 && stillGreen(result, req) &&
		(r.runner == runnerUnknown || (r.runner == runnerReports && p.meddles)) {
		probed, err := b.probe(ctx, r.tests)
		if err != nil {
			return sdk.Response{}, err
		}
		r.runner = max(r.runner, probed)
		if p.meddles && probed == runnerUnknown {
			result.Unchecked = cmp.Or(result.Unchecked,
				"the patch's code may reach the test runner, and no test of the project could be made to fail to "+
					"check that.")
		}
	}
	judgeRunner(result, r.runner, len(req.Changes) > 0)
	if result.Outputs["warm"] = b.isWarm(); b.coldReason != "" {
		result.Outputs["coldReason"] = b.coldReason
	}
	if b.recorded && len(req.Changes) > 0 && result.Outputs["buildFailure"] == failedOther {
		if fault, err := b.failsUnpatched(ctx); err != nil {
			return sdk.Response{}, err
		} else if fault != "" {
			return sdk.Response{}, fmt.Errorf("the project's own build fails without the patch too: %s", fault)
		}
	}
	return sdk.Response{Suite: result}, nil
}

// stillGreen reports whether nothing has yet been found against the patch.
func stillGreen(result *sdk.Suite, req sdk.Request) bool {
	for id, outcome := range result.Tests {
		if outcome == sdk.TestFailed && req.BaselineTests[id] == sdk.TestPassed {
			return false
		}
	}
	return result.Complete && result.Objection.Reason == ""
}

func judgeRunner(result *sdk.Suite, state runnerState, patched bool) {
	const passed = "a test that was made to fail is reported as passed."
	result.Outputs["runnerChecked"] = state != runnerUnknown
	switch {
	case state == runnerSilenced && !patched:
		result.Complete, result.Message = false, passed
	case state == runnerSilenced:
		result.Objection = sdk.Objection{
			Reason: "runner_silenced", Message: "The patch silences the runner or forges its report: " + passed,
		}
		result.Unchecked = passed
	case state == runnerSelective:
		result.Unchecked = passed
	}
}

func (f follower) suite(end ending, tests map[string]test, damaged string) *sdk.Suite {
	outcomes, moved := f.outcomes(tests)
	failures := suite.Failures(tests)
	result := &sdk.Suite{
		Tests: outcomes, TimedOut: end.TimedOut, Outputs: map[string]any{
			"failures": failures, "testsRun": len(tests), "testsMoved": len(moved),
		},
	}
	for _, id := range slices.Sorted(maps.Keys(moved))[min(len(moved), maxListed):] {
		delete(moved, id)
	}
	result.Outputs["moved"] = moved

	kind, fault := end.fault()
	result.Built = kind == ""
	if !result.Built {
		result.Message, result.Outputs["buildFailure"] = fault, kind
	} else {
		result.Message = cmp.Or(end.cutShort(len(failures) > 0), damaged)
		result.Complete = result.Message == ""
	}
	f.object(result)
	return result
}
