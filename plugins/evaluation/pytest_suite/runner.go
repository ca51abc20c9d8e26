package pytestsuite

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"assay/plugins/sdk"
	"assay/plugins/suite/channel"
)

//go:embed driver/*.py
var drivers embed.FS

// bootstrap leaves neither the drivers' folder nor the working one on the path.
// It exits with tooOld on a Python that the drivers cannot run on.
const bootstrap = `import sys
if sys.version_info < (3, 9): sys.exit(83)
sys.path[0] = sys.argv.pop(1)
from assay_driver import job
del sys.path[0]
job.start(%q)`

const tooOld = "exit status 83"

// maxRestarts is how often a run goes on after a test that hangs or ends its process.
const maxRestarts = 20

// job is what a driver reads.
type job struct {
	Key        string   `json:"key"`
	PythonPath []string `json:"pythonPath"`
	Added      []string `json:"added"`
	// Installed is what the driver install answered.
	Installed json.RawMessage `json:"installed"`
	// Skip has what an earlier process of this run has dealt with.
	Skip []string `json:"skip"`

	Args   []string            `json:"args"`
	Script string              `json:"script"`
	Files  []string            `json:"files"`
	Only   map[string][]string `json:"only"`

	Tree     string   `json:"tree"`
	Projects []string `json:"projects"`
	Foreign  string   `json:"foreign"`
	Into     string   `json:"into"`
	// PathGiven is true if the options name the folders to import from.
	PathGiven bool `json:"pathGiven"`

	Compile    []string `json:"compile"`
	Alone      []string `json:"alone"`
	Setup      string   `json:"setup"`
	Together   []string `json:"together"`
	References []string `json:"references"`
	Packages   []string `json:"packages"`

	Guest any    `json:"guest"`
	Suite string `json:"suite"`
}

// runner runs drivers, all within one deadline.
type runner struct {
	opts     options
	log      io.Writer
	deadline time.Time
	// env overrides the process's environment and the options'.
	env       []string
	installed json.RawMessage
	read      *project
	guest     *Guest
}

// run does a job in dir, with as many processes as it takes.
func (r *runner) run(ctx context.Context, driver, dir string, j job) (*report, error) {
	rep := newReport()
	j.PythonPath, j.Installed = r.opts.PythonPath, r.installed
	var stuck []string
	for {
		j.Skip = slices.AppendSeq(slices.Clone(stuck), maps.Keys(rep.outcomes))
		state, hung, err := r.attempt(ctx, driver, dir, j, rep)
		if err != nil {
			return nil, err
		}
		if rep.silenced {
			return rep, nil
		}
		if rep.finished && rep.current == "" {
			return rep, nil
		}
		rep.finished = false
		culprit := rep.current
		switch {
		case time.Now().After(r.deadline):
			rep.timedOut = true
			rep.ending = fmt.Sprintf("the run was stopped at its limit of %d s.", r.opts.TimeoutSeconds)
			return rep, nil
		case culprit == "" && state == tooOld:
			rep.ending = "the environment's Python is too old: pytest_suite needs 3.9 or later."
			return rep, nil
		case culprit == "":
			rep.ending = fmt.Sprintf("the runner ended early (%s).", cmp.Or(rep.aborted, state))
			return rep, nil
		case hung:
			rep.hung = append(rep.hung, culprit)
			rep.abandon(fmt.Sprintf("it was stopped after %d s", r.opts.TestTimeoutSeconds))
		default:
			rep.crashed = append(rep.crashed, culprit)
			rep.abandon(fmt.Sprintf("it ended the process (%s)", state))
		}
		fmt.Fprintf(r.log, "\n[assay: %s: %s]\n", culprit, rep.failures[culprit].Message)
		if stuck = append(stuck, culprit); len(stuck) > maxRestarts {
			rep.timedOut = len(rep.hung) > 0
			rep.ending = fmt.Sprintf("%d tests hung and %d ended the runner.", len(rep.hung), len(rep.crashed))
			return rep, nil
		}
	}
}

// attempt runs one process, and reads its report as it grows.
func (r *runner) attempt(
	ctx context.Context, driver, dir string, j job, rep *report,
) (state string, hung bool, err error) {
	scratch, err := os.MkdirTemp("", "assay-pytest-")
	if err != nil {
		return "", false, err
	}
	defer os.RemoveAll(scratch)
	scripts, err := fs.Sub(drivers, "driver")
	if err := errors.Join(err, os.CopyFS(filepath.Join(scratch, "assay_driver"), scripts)); err != nil {
		return "", false, err
	}
	if r.guest != nil {
		if err := os.CopyFS(filepath.Join(scratch, "assay_driver", "guest"), r.guest.Source); err != nil {
			return "", false, err
		}
	}

	limited, stop := context.WithDeadline(ctx, r.deadline)
	defer stop()
	cmd := exec.Command("python", "-s", "-c", fmt.Sprintf(bootstrap, driver), scratch)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, r.log, r.log, time.Second
	cmd.Env = append(os.Environ(), "PYTHONHASHSEED=0", "PYTHONUNBUFFERED=1", sdk.VarWorkspace+"="+dir)
	for name, value := range r.opts.Env {
		cmd.Env = append(cmd.Env, name+"="+os.ExpandEnv(value))
	}
	cmd.Env = append(cmd.Env, r.env...)
	// A group of its own, so that a test that signals its group spares this module.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	results, err := channel.Open(cmd)
	if err != nil {
		return "", false, err
	}
	j.Key = results.Key
	input, _ := json.Marshal(j) // it holds only text
	cmd.Stdin = bytes.NewReader(input)
	if err := cmd.Start(); err != nil {
		results.End()
		return "", false, fmt.Errorf("the benchmark's environment must supply python: %w", err)
	}
	kill := func() { syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } //nolint:errcheck // the group may be empty
	defer kill()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		cmd.Wait() //nolint:errcheck // only the report counts
		results.End()
	}()

	rep.restart()
	var last chan struct{}
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for progress, lines := time.Now(), results.Lines; ; {
		select {
		case line, more := <-lines:
			progress = time.Now()
			if more {
				rep.add(line)
				if r.guest != nil {
					r.guest.Listen(line)
				}
			} else {
				// The process itself can close the channel, so its end may be yet to come.
				lines, last = nil, ended
			}
		case <-last:
			return cmd.ProcessState.String(), hung, context.Cause(ctx)
		case now := <-tick.C:
			// A test's own signals and timers would clash with a limit inside the process.
			stalled := (rep.current != "" || rep.finished) &&
				now.Sub(progress) > time.Duration(r.opts.TestTimeoutSeconds)*time.Second
			if hung = hung || stalled; hung || limited.Err() != nil {
				kill()
			}
		}
	}
}
