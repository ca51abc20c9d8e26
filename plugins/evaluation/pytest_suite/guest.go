package pytestsuite

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"assay/plugins/sdk"
	"assay/plugins/suite"
	"assay/plugins/suite/reach"
)

// Another metric runs the project as this one does, with a driver of its own. In each request
// here, Options are those of pytest_suite.

// Layout gives the project's import roots, its loaders, and which files belong to its tests.
func Layout(req sdk.Request) (reach.Layout, error) {
	opts, err := readOptions(req)
	return opts.layout(), err
}

// ReachingTests lists the baseline's test files that best reach the changes, with about maxTests tests in all.
func ReachingTests(ctx context.Context, req sdk.Request, maxTests int) ([]string, error) {
	opts, err := readOptions(req)
	if err != nil {
		return nil, err
	}
	project, err := openProject(ctx, req, opts)
	if err != nil {
		return nil, err
	}
	defer project.close()
	budget := reach.Budget{Files: []string{"test*.py", "*_test.py", "*_tests.py"}}
	if opts.Select != nil {
		budget = opts.Select.Budget
	}
	budget.MaxTests = maxTests
	return project.Choose(budget).Files, nil
}

// Tree is an installed project, whose tests are the baseline's but for edits that follow the source.
type Tree struct {
	session *session
	Dir     string
	Close   func()
}

// OpenPatched makes the workspace ready, which rewrites its tests. It runs none of the patch's code.
func OpenPatched(ctx context.Context, req sdk.Request) (*Tree, error) {
	opts, err := readOptions(req)
	if err != nil {
		return nil, err
	}
	s, done, err := open(ctx, req, opts, io.Discard)
	return &Tree{s, req.Workspace, done}, err
}

// OpenBaseline makes a copy of the baseline ready, in the empty folder dir.
func OpenBaseline(ctx context.Context, req sdk.Request, dir string) (*Tree, error) {
	if err := errors.Join(os.CopyFS(dir, os.DirFS(req.Baseline)), copyGenerated(req, dir)); err != nil {
		return nil, err
	}
	return OpenPatched(ctx, sdk.Request{Baseline: req.Baseline, Workspace: dir, Options: req.Options})
}

// OpenReference makes the reference solution ready, in the empty folder dir.
func OpenReference(ctx context.Context, req sdk.Request, dir string) (*Tree, error) {
	s, done, err := openReference(ctx, req, dir)
	if err != nil {
		return nil, err
	}
	if err := copyGenerated(req, dir); err != nil {
		done()
		return nil, err
	}
	return &Tree{s, dir, done}, nil
}

// Settings are what a script needs to run the project without Assay.
type Settings struct {
	Roots       []string          `json:"roots"`
	Env         map[string]string `json:"env,omitempty"`
	Args        []string          `json:"args,omitempty"`
	Script      string            `json:"script,omitempty"`
	ImportSetup string            `json:"importSetup,omitempty"`
}

// Settings gives the tree's.
func (t *Tree) Settings() Settings {
	o := t.session.opts
	return Settings{o.PythonPath, o.Env, o.Args, o.Script, o.ImportSetup}
}

// Guest is a driver from outside this package. The function main of its main.py gets the Job of
// driver/job.py, whose fields have Input as "guest", and as "suite" the module that runs the tests.
type Guest struct {
	Source fs.FS
	Input  any
	// Files are the test files to run, or Tests the only tests.
	Files, Tests []string
	Env          []string
	// Limit is for the run, and TestLimit for a test that reports nothing.
	Limit, TestLimit time.Duration
	// Listen gets each line of the report.
	Listen func(line []byte)
}

// Run runs a guest to its end or its limit, with a home and a temporary folder of its own.
func (t *Tree) Run(ctx context.Context, g Guest, log io.Writer) error {
	scratch, err := os.MkdirTemp("", "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r := *t.session.runner
	r.guest, r.log, r.deadline = &g, log, time.Now().Add(g.Limit)
	r.opts.TestTimeoutSeconds = min(r.opts.TestTimeoutSeconds, int(g.TestLimit.Seconds()))
	r.env = slices.Concat([]string{"HOME=" + scratch, "TMPDIR=" + scratch}, g.Env)
	_, err = r.run(ctx, "guest.main", t.Dir, job{
		Guest: g.Input, Suite: r.opts.driver(), Args: r.opts.Args, Script: r.opts.Script, Setup: r.opts.ImportSetup,
		Added: t.session.added, Files: append(suite.Groups(g.Tests), g.Files...), Only: suite.ByGroup(g.Tests),
	})
	return err
}
