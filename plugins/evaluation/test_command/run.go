package testcommand

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"assay/plugins/glob"
	"assay/plugins/lazy"
	"assay/plugins/process"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// run is one run of the build and the command.
type run struct {
	opts options
	exit process.Exit
	end  process.Tail
	// buildFailed is true if the command did not start for that reason.
	buildFailed bool
	reports     int
	damaged     error
	cases       map[string]suite.Case
	// gap says why a report may have been rewritten unseen.
	gap string
}

// maxRerun bounds the ids for the option rerun. With more, a run of all the tests costs little extra.
const maxRerun = 300

// runScope runs the tests that a request asks for, by the script that the options have for that.
func runScope(ctx context.Context, shell process.Shell, req sdk.Request, opts options, log io.Writer) (*run, error) {
	if opts.Rerun != "" && 0 < len(req.Only) && len(req.Only) <= maxRerun {
		var ids []string
		for _, id := range req.Only {
			ids = append(ids, suite.Unnumbered(id))
		}
		r, err := runTests(ctx, shell, req, opts, log, opts.Rerun, slices.Compact(slices.Sorted(slices.Values(ids)))...)
		if err != nil || r.buildFailed || r.exit.TimedOut || r.hasAll(req.Only) {
			return r, err
		}
		// A test that was renamed, or that the script cannot single out, must not count as failed.
		fmt.Fprintln(log, "[assay: the script rerun left out some of its tests, so the others run too]")
	}
	if opts.Select != nil && req.Plan != nil && req.Plan.Selected {
		return runTests(ctx, shell, req, opts, log, opts.Select.Command, req.Plan.Units...)
	}
	return runTests(ctx, shell, req, opts, log, opts.Command)
}

func (r *run) hasAll(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return r.cases[id].Outcome == "" })
}

// runTests runs the build, and then a script. That gets args as "$@", so the shell never interprets them.
func runTests(
	ctx context.Context, shell process.Shell, req sdk.Request, opts options, log io.Writer, script string,
	args ...string,
) (*run, error) {
	scratch, err := os.MkdirTemp("", "assay-report-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	scratch, scratchErr := filepath.EvalSymlinks(scratch)
	workspace, err := filepath.EvalSymlinks(req.Workspace)
	err = errors.Join(err, scratchErr)
	report := filepath.Join(scratch, "report.xml")
	shell.Env = []string{"ASSAY_REPORT=" + report}
	// What the patch brought along is no result of the tests.
	for _, stale := range findReports(workspace, opts.Reports) {
		err = errors.Join(err, os.Remove(stale))
	}
	if err != nil {
		return nil, err
	}

	r := &run{opts: opts}
	out := io.MultiWriter(log, &r.end)
	if r.exit, err = shell.Run(ctx, out, opts.Build); err != nil {
		return nil, err
	}
	// With the source broken on purpose, it is the tests that must notice.
	if r.exit.Code != 0 && req.Probe != sdk.ProbeSource {
		r.buildFailed = !r.exit.Killed()
		return r, nil
	}
	shell.Versions = &process.Versions{Match: func(path string) bool {
		name, err := filepath.Rel(workspace, path)
		return path == report || (err == nil && filepath.IsLocal(name) && glob.MatchFile(opts.Reports, name))
	}}
	if r.exit, err = shell.Run(ctx, out, script, args...); err != nil {
		return nil, err
	}
	reports := findReports(workspace, opts.Reports)
	if info, err := os.Lstat(report); err == nil && info.Mode().IsRegular() {
		reports = append(reports, report)
	}
	r.read(reports, shell.Versions)
	return r, nil
}

func findReports(dir string, patterns []string) (paths []string) {
	if len(patterns) == 0 {
		return nil
	}
	for _, name := range filesOf(dir) {
		if glob.MatchFile(patterns, name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func filesOf(dir string) (names []string) {
	//nolint:errcheck // tests leave folders that cannot be read
	fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// read takes the cases from the reports, and from their earlier versions.
func (r *run) read(reports []string, versions *process.Versions) {
	var all []suite.Case
	for _, path := range reports {
		f, err := os.Open(path)
		if err == nil {
			var cases []suite.Case
			cases, err = suite.ReadCases(f, "")
			all = append(all, cases...)
			f.Close()
		}
		if err != nil {
			r.damaged = fmt.Errorf("the report %s cannot be read: %w", filepath.Base(path), err)
		}
	}
	earlier, gap := versions.Earlier()
	for _, version := range earlier {
		cases, _ := suite.ReadCases(bytes.NewReader(version.Data), "") // it may have been half written
		all = suite.KeepWorst(all, cases)
	}
	r.reports, r.cases, r.gap = len(reports), suite.ByID(all), gap
}

// notLoaded matches how runners report a file of tests that they could not load: pytest,
// unittest, Go's converters, JUnit, Jest, and those that name a case after its file.
var notLoaded = lazy.Regexp(
	`\ncollection failure$|^unittest\.loader\b|\[(build|setup) failed\]\n|::(initializationError|TestMain)\n|` +
		`Test suite failed to run|::[^\s:]+\.[cm]?[jt]sx?\n`)

// suite takes each test's outcome from the reports. The exit code decides none.
func (r *run) suite() *sdk.Suite {
	failures := suite.Failures(r.cases)
	result := &sdk.Suite{
		Built: true, TimedOut: r.exit.TimedOut, Selected: r.opts.Selected, Unchecked: r.gap,
		Tests: map[string]sdk.Outcome{}, Outputs: map[string]any{"failures": failures},
	}
	for _, id := range slices.Sorted(maps.Keys(r.cases)) {
		c := r.cases[id]
		result.Tests[id] = c.Outcome
		if c.Outcome == sdk.TestFailed && notLoaded().MatchString(id+"\n"+c.Message) {
			result.NotLoaded = append(result.NotLoaded, fileOf(c))
		}
	}
	switch {
	case r.buildFailed:
		result.Built, result.Message = false, fmt.Sprintf("the build ends with code %d: %s", r.exit.Code, &r.end)
	case r.exit.TimedOut:
		result.Message = "it was stopped at the stage's time limit."
	case r.exit.Killed():
		result.Message = "a signal ended the command."
	case r.reports == 0:
		result.Built, result.Message = r.exit.Code == 0,
			fmt.Sprintf("the command ends with code %d, and wrote no report: %s", r.exit.Code, &r.end)
	case r.damaged != nil:
		result.Message = r.damaged.Error()
	case r.exit.Code != 0 && len(failures) == 0:
		result.Message = fmt.Sprintf("the command ends with code %d, though no test failed: %s", r.exit.Code, &r.end)
	default:
		result.Complete = true
	}
	return result
}

var fixedName = lazy.Regexp(`^(\[\w+ failed\]|initializationError|TestMain|Test suite failed to run)$`)

// fileOf is the part of such a case that names the file, the module or the package.
func fileOf(c suite.Case) string {
	if fixedName().MatchString(c.Name) {
		return cmp.Or(c.Class, c.Name)
	}
	return c.Name
}
