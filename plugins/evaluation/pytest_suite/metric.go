// Package pytestsuite is the metric that runs a project's own tests with pytest.
package pytestsuite

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"assay/plugins/sdk"
)

//go:embed driver.py
var driver []byte

type options struct {
	Args           []string `json:"args"`
	Selected       bool     `json:"selected"`
	PythonPath     []string `json:"pythonPath"`
	TestFiles      []string `json:"testFiles"`
	TimeoutSeconds int      `json:"timeoutSeconds"`
}

// job is what driver.py reads.
type job struct {
	Report     string   `json:"report"`
	Args       []string `json:"args"`
	Only       []string `json:"only"`
	PythonPath []string `json:"pythonPath"`
	Baseline   string   `json:"baseline"`
	Compile    []string `json:"compile"`
}

// Run is the metric's module.
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	opts := options{TimeoutSeconds: 600, PythonPath: []string{"."}}
	if info, err := os.Stat(filepath.Join(req.Baseline, "src")); err == nil && info.IsDir() {
		opts.PythonPath = []string{"src", "."}
	}
	if err := req.Options.Decode(&opts); err != nil {
		return sdk.Response{}, err
	}
	restored, err := restoreTests(req, opts.TestFiles)
	if err != nil {
		return sdk.Response{}, fmt.Errorf("restore the tests: %w", err)
	}
	for _, path := range restored {
		fmt.Fprintf(log, "[assay: the patch's edit to %q is left out of this run]\n", path)
	}

	j := job{
		Args: slices.Concat([]string{"-q", "--tb=short", "--color=no", "-p", "no:cacheprovider", "--continue-on-collection-errors", "--maxfail=0"}, opts.Args),
		Only: req.Only, PythonPath: opts.PythonPath, Baseline: req.Baseline,
	}
	for _, c := range req.Changes {
		if strings.HasSuffix(c.Path, ".py") && c.Status != sdk.Deleted {
			j.Compile = append(j.Compile, c.Path)
		}
	}
	suite, err := runDriver(ctx, req.Workspace, j, time.Duration(opts.TimeoutSeconds)*time.Second, log)
	if err != nil {
		return sdk.Response{}, err
	}
	suite.Selected = opts.Selected
	suite.Outputs = map[string]any{"testEditsIgnored": restored}
	return sdk.Response{Suite: suite}, nil
}

func runDriver(ctx context.Context, workspace string, j job, limit time.Duration, log io.Writer) (*sdk.Suite, error) {
	dir, err := os.MkdirTemp("", "assay-pytest-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	// Kept open, since a test may clean out the temporary folder.
	report, err := os.Create(filepath.Join(dir, "report.jsonl"))
	if err != nil {
		return nil, err
	}
	defer report.Close()
	j.Report = report.Name()
	script, jobFile := filepath.Join(dir, "driver.py"), filepath.Join(dir, "job.json")
	data, err := json.Marshal(j)
	if err := errors.Join(err, os.WriteFile(script, driver, 0o644), os.WriteFile(jobFile, data, 0o644)); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "python", "-s", script, jobFile)
	cmd.Dir = workspace
	// Without autoload, a patch cannot bring in a pytest plugin through package metadata.
	cmd.Env = append(os.Environ(), "PYTHONHASHSEED=0", "PYTHONUNBUFFERED=1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
	cmd.Stdout, cmd.Stderr = log, log
	// A group of its own, so that a test that signals its group spares this module.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("the benchmark's environment must supply python and pytest: %w", err)
	}
	cmd.Wait() //nolint:errcheck // only the report counts

	suite := readReport(report, cmd.ProcessState.String())
	if !suite.Complete && ctx.Err() != nil {
		suite.Built, suite.TimedOut, suite.Message = true, true, fmt.Sprintf("pytest was stopped at its limit of %s.", limit)
	}
	return suite, nil
}
