// Package testcommand is the metric test_command. It runs any project's tests,
// and reads each one's result from JUnit XML.
package testcommand

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/junitxml"
	"assay/plugins/process"
	"assay/plugins/sdk"
)

const maxListed = 50

type options struct {
	Build    string   `json:"build"`
	Command  string   `json:"command"`
	Reports  []string `json:"reports"`
	Restore  []string `json:"restore"`
	Selected bool     `json:"selected"`
}

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	shell := process.NewShell(req)
	var opts options
	if err := req.Options.Decode(&opts); err != nil {
		return sdk.Response{}, err
	} else if strings.TrimSpace(opts.Command) == "" {
		return sdk.Response{}, errors.New("the option command is needed")
	}
	for _, pattern := range slices.Concat(opts.Reports, opts.Restore) {
		if !glob.Valid(pattern) {
			return sdk.Response{}, fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	root, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return sdk.Response{}, err
	}
	defer root.Close()
	scratch, err := os.MkdirTemp("", "assay-report-")
	if err != nil {
		return sdk.Response{}, err
	}
	defer os.RemoveAll(scratch)
	report := filepath.Join(scratch, "report.xml")
	shell.Env = []string{"ASSAY_REPORT=" + report}

	restored, err := restore(root, req, opts.Restore)
	// What the patch brought along is no result of the tests.
	for _, stale := range findReports(req.Workspace, opts.Reports) {
		err = errors.Join(err, os.Remove(stale))
	}
	if err != nil {
		return sdk.Response{}, err
	}

	suite := &sdk.Suite{Selected: opts.Selected, Outputs: map[string]any{"restored": restored[:min(len(restored), maxListed)]}}
	var end process.Tail
	out := io.MultiWriter(log, &end)
	exit, err := shell.Run(ctx, out, opts.Build)
	if err == nil && exit.Code != 0 && !exit.Killed() {
		suite.Message = fmt.Sprintf("the build ends with code %d: %s", exit.Code, &end)
		return sdk.Response{Suite: suite}, nil
	} else if err == nil && exit.Code == 0 {
		exit, err = shell.Run(ctx, out, opts.Command)
	}
	if err != nil {
		return sdk.Response{}, err
	}
	reports := findReports(req.Workspace, opts.Reports)
	if info, err := os.Lstat(report); err == nil && info.Mode().IsRegular() {
		reports = append(reports, report)
	}
	read(suite, reports, exit, end.String())
	return sdk.Response{Suite: suite}, nil
}

// restore undoes the patch's changes to the files that match, and names them.
func restore(root *os.Root, req sdk.Request, patterns []string) ([]string, error) {
	restored := []string{}
	var changes []sdk.Change
	for _, c := range req.Changes {
		if glob.MatchFile(patterns, c.Path) {
			restored, changes = append(restored, c.Path), append(changes, c)
		}
	}
	return restored, process.Undo(root, req.Baseline, changes)
}

func findReports(dir string, patterns []string) (paths []string) {
	if len(patterns) == 0 {
		return nil
	}
	fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error { //nolint:errcheck // tests leave folders that cannot be read
		if err == nil && d.Type().IsRegular() && glob.MatchFile(patterns, name) {
			paths = append(paths, filepath.Join(dir, name))
		}
		return nil
	})
	return paths
}

// read fills in the suite from the reports. The exit code decides no test.
func read(suite *sdk.Suite, reports []string, exit process.Exit, end string) {
	var all []junitxml.Case
	var damaged error
	for _, path := range reports {
		f, err := os.Open(path)
		if err == nil {
			var cases []junitxml.Case
			cases, err = junitxml.Read(f)
			all = append(all, cases...)
			f.Close()
		}
		if err != nil {
			damaged = fmt.Errorf("the report %s cannot be read: %w", filepath.Base(path), err)
		}
	}
	failures := map[string]string{}
	suite.Tests = map[string]sdk.Outcome{}
	for id, c := range junitxml.ByID(all, func(c junitxml.Case) (string, sdk.Outcome) { return c.Class + "::" + c.Name, c.Outcome }) {
		if suite.Tests[id] = c.Outcome; c.Outcome == sdk.TestFailed && len(failures) < maxListed {
			failures[id] = c.Message
		}
	}
	suite.Built, suite.TimedOut, suite.Outputs["failures"] = true, exit.TimedOut, failures
	switch {
	case exit.TimedOut:
		suite.Message = "it was stopped at the stage's time limit."
	case exit.Killed():
		suite.Message = "a signal ended the command."
	case len(reports) == 0:
		suite.Built, suite.Message = exit.Code == 0, fmt.Sprintf("the command ends with code %d, and wrote no report: %s", exit.Code, end)
	case damaged != nil:
		suite.Message = damaged.Error()
	case exit.Code != 0 && len(failures) == 0:
		suite.Message = fmt.Sprintf("the command ends with code %d, though no test failed: %s", exit.Code, end)
	default:
		suite.Complete = true
	}
}
