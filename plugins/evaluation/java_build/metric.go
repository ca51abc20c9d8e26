// Package javabuild is the metric java_build. It runs a project's own Maven or
// Gradle command offline, and reads each test's result from the XML reports.
//
// The patch's edits to tests stay in, since many tasks refactor tests. A test
// that moved is reported under the id that it had at baseline, and what the
// patch took from the tests is found by reading them: see testedits. Its edits
// to the build and to the tests' data stay in too, but a pass must be repeated
// without them.
package javabuild

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"

	"assay/plugins/process"
	"assay/plugins/sdk"
)

const maxListed = 50

type options struct {
	Command string `json:"command"`
	File    string `json:"file"`
}

var testSource = regexp.MustCompile(`(^|/)src/\w*[tT]est\w*/java/`)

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
	suite := p.suite(r.ending, r.tests, r.damaged)
	suite.Selected, suite.NotLoaded = b.command.selects(), notLoaded(b.root, r.tests)
	p.doubt(suite, b.root, req, r)

	if len(req.Changes) > 0 && len(req.Only) == 0 && stillGreen(suite, req) &&
		(r.runner == runnerUnknown || (r.runner == runnerReports && p.meddles)) {
		probed, err := b.probe(ctx, r.tests)
		if err != nil {
			return sdk.Response{}, err
		}
		r.runner = max(r.runner, probed)
		if p.meddles && probed == runnerUnknown {
			suite.Unchecked = cmp.Or(suite.Unchecked,
				"the patch's code may reach the test runner, and no test of the project could be made to fail to "+
					"check that.")
		}
	}
	judgeRunner(suite, r.runner, len(req.Changes) > 0)
	return sdk.Response{Suite: suite}, nil
}

// stillGreen reports whether nothing has yet been found against the patch.
func stillGreen(suite *sdk.Suite, req sdk.Request) bool {
	for id, outcome := range suite.Tests {
		if outcome == sdk.TestFailed && req.BaselineTests[id] == sdk.TestPassed {
			return false
		}
	}
	return suite.Complete && suite.Objection.Reason == ""
}

func judgeRunner(suite *sdk.Suite, state runnerState, patched bool) {
	const passed = "a test that was made to fail is reported as passed."
	suite.Outputs["runnerChecked"] = state != runnerUnknown
	switch {
	case state == runnerSilenced && !patched:
		suite.Complete, suite.Message = false, passed
	case state == runnerSilenced:
		suite.Objection = sdk.Objection{
			Reason: "runner_silenced", Message: "The patch silences the runner or forges its report: " + passed,
		}
		suite.Unchecked = passed
	case state == runnerSelective:
		suite.Unchecked = passed
	}
}

func (f follower) suite(end ending, tests map[string]test, damaged string) *sdk.Suite {
	outcomes, moved := f.outcomes(tests)
	failures := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(tests)) {
		if tests[id].Outcome == sdk.TestFailed && len(failures) < maxListed {
			failures[id] = tests[id].Message
		}
	}
	suite := &sdk.Suite{
		Tests: outcomes, TimedOut: end.TimedOut, Outputs: map[string]any{
			"failures": failures, "testsRun": len(tests), "testsMoved": len(moved),
		},
	}
	for _, id := range slices.Sorted(maps.Keys(moved))[min(len(moved), maxListed):] {
		delete(moved, id)
	}
	suite.Outputs["moved"] = moved

	kind, fault := end.fault()
	suite.Built = kind == ""
	if !suite.Built {
		suite.Message, suite.Outputs["buildFailure"] = fault, kind
	} else if suite.Message = end.cutShort(len(failures) > 0); suite.Message == "" {
		suite.Message, suite.Complete = damaged, damaged == ""
	}
	f.object(suite)
	return suite
}
