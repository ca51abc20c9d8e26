// Package javabuild is the metric java_build. It runs a project's own Maven or
// Gradle command offline, and reads each test's result from the XML reports.
//
// The patch's edits to tests stay in, since many tasks refactor tests. A test
// that moved is reported under the id that it had at baseline, and what the
// patch took from the tests is found by reading them: see testedits. Its edits
// to the build stay in too, but a pass must be repeated without them.
package javabuild

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/process"
	"assay/plugins/sdk"
)

const maxListed = 50

type options struct {
	Command string `json:"command"`
	File    string `json:"file"`
}

var testSource = regexp.MustCompile(`(^|/)src/\w*[tT]est\w*/java/`)

var machineFault = regexp.MustCompile(`No space left on device|Cannot allocate memory`)

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	shell := process.NewShell(req)
	var opts options
	if err := req.Options.Decode(&opts); err != nil {
		return sdk.Response{}, err
	}
	command, err := ParseCommand(opts.Command)
	if err != nil {
		return sdk.Response{}, fmt.Errorf("option command: %w", err)
	}
	root, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return sdk.Response{}, err
	}
	defer root.Close()

	undone := slices.DeleteFunc(slices.Clone(req.Changes), func(c sdk.Change) bool { return !slices.Contains(req.Undo, c.Path) })
	if err := process.Undo(root, req.Baseline, undone); err != nil {
		return sdk.Response{}, err
	}

	// Both read the tree before the build can change it.
	f := follower{baseline: req.BaselineTests}
	if len(req.Changes) > 0 {
		if f.edits, err = testedits.Compare(ctx, req.Baseline, req.Workspace, req.Changes); err != nil {
			return sdk.Response{}, fmt.Errorf("compare the tests with the baseline's: %w", err)
		}
	}
	sources := sourcesToCheck(root, opts.File, req.Changes)
	classNames := map[string]bool{}
	for _, s := range sources {
		classNames[path.Base(s.class)] = true
	}
	// What the patch brought along is no result of the build.
	stale := findOutputs(root, classNames)
	for _, name := range slices.Concat(stale.reports, stale.classes) {
		err = errors.Join(err, root.Remove(name))
	}
	if err != nil {
		return sdk.Response{}, err
	}

	end, err := build(ctx, command, f.classes(req.Only), req.Workspace, shell, log)
	if err != nil {
		return sdk.Response{}, err
	}
	if i := slices.IndexFunc(end.steps, machineFault.MatchString); i >= 0 && end.Code != 0 {
		return sdk.Response{}, fmt.Errorf("the machine failed the build: %.400s", end.steps[i])
	}
	found := findOutputs(root, classNames)
	tests, damaged := readReports(root, found.reports)
	suite := f.suite(end, tests, damaged)
	suite.Selected = command.selects()

	if len(req.Changes) > 0 && testSource.MatchString(opts.File) && !f.reachesARunningTest() {
		suite.Unchecked = fmt.Sprintf("the command runs no test that uses %s.", opts.File)
	}
	if i := slices.IndexFunc(f.edits.Unread, testSource.MatchString); i >= 0 {
		suite.Unchecked = fmt.Sprintf("%s cannot be read, so it is not known what its tests still check.", f.edits.Unread[i])
	}
	if suite.Built && len(sources) > 0 && !slices.ContainsFunc(sources, func(s source) bool { return s.compiled(root, found.classes) }) {
		suite.Unchecked = fmt.Sprintf("the build does not compile %s.", sources[0].path)
	}
	if x, found := f.intercepted(); found {
		suite.Unchecked = fmt.Sprintf("%s:%d %s", x.File, x.Line, x.Message)
	}
	if suite.Distrusted = distrusted(req.Baseline, req.Changes); slices.Contains(suite.Distrusted, opts.File) {
		suite.Unchecked = fmt.Sprintf("%s is part of the build itself.", opts.File)
	}
	changed := []string{}
	for _, c := range req.Changes {
		if buildFile.MatchString(c.Path) && len(changed) < maxListed {
			changed = append(changed, c.Path)
		}
	}
	suite.Outputs["buildFilesChanged"] = changed
	return sdk.Response{Suite: suite}, nil
}

func (f follower) suite(end ending, tests map[string]test, damaged string) *sdk.Suite {
	outcomes, moved := f.outcomes(tests)
	failures := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(tests)) {
		if tests[id].Outcome == sdk.TestFailed && len(failures) < maxListed {
			failures[id] = tests[id].Message
		}
	}
	suite := &sdk.Suite{Tests: outcomes, TimedOut: end.TimedOut, Outputs: map[string]any{"failures": failures, "testsRun": len(tests), "testsMoved": len(moved)}}
	for _, id := range slices.Sorted(maps.Keys(moved))[min(len(moved), maxListed):] {
		delete(moved, id)
	}
	suite.Outputs["moved"] = moved

	kind, fault := end.fault()
	if suite.Built = kind == ""; !suite.Built {
		suite.Message, suite.Outputs["buildFailure"] = fault, kind
	} else if suite.Message = end.cutShort(len(failures) > 0); suite.Message == "" {
		suite.Message, suite.Complete = damaged, damaged == ""
	}
	f.object(suite)
	return suite
}
