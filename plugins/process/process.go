// Package process lets a metric prepare a patched tree, run the project's command
// in it, and outlive that.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"assay/plugins/sdk"
)

// Shell runs scripts in a request's workspace, all within the request's time.
type Shell struct {
	// Env adds variables, as NAME=value.
	Env []string
	// Versions, if set, gets what the scripts overwrite. The files must be in the
	// workspace or the temporary folder.
	Versions *Versions

	dir      string
	deadline time.Time
}

// NewShell starts the clock. It leaves the module some time to read what the scripts wrote.
func NewShell(req sdk.Request) Shell {
	limit := time.Duration(req.LimitSeconds) * time.Second
	if limit <= 0 {
		limit = 24 * time.Hour
	}
	return Shell{dir: req.Workspace, deadline: time.Now().Add(limit - min(limit/10, 30*time.Second))}
}

// Deadline is when a script is ended.
func (s Shell) Deadline() time.Time { return s.deadline }

// Exit is how a script ended.
type Exit struct {
	Code     int
	TimedOut bool
}

// Killed reports whether a signal ended it, as one does at the time limit.
func (e Exit) Killed() bool { return e.Code < 0 || e.Code > 128 }

// NotFound reports whether the shell could not start a program.
func (e Exit) NotFound() bool { return e.Code == 126 || e.Code == 127 }

// Run runs a script with sh -e, and then ends what it left running in its group.
func (s Shell) Run(ctx context.Context, out io.Writer, script string, args ...string) (Exit, error) {
	limited, stop := context.WithDeadline(ctx, s.deadline)
	defer stop()
	cmd := exec.CommandContext(limited, "sh", append([]string{"-ec", script, "sh"}, args...)...)
	pipe, finish, err := relay(out)
	if err != nil {
		return Exit{}, err
	}
	defer finish()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, append(os.Environ(), s.Env...), pipe, pipe
	// A group of its own, so that a test that signals its group spares the module.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if s.Versions != nil {
		err = s.Versions.start(cmd, []string{s.dir, os.TempDir()})
	} else {
		err = cmd.Start()
	}
	if err == nil {
		err = cmd.Wait()
	}
	if cmd.ProcessState == nil && errors.Is(err, context.DeadlineExceeded) {
		return Exit{Code: -1, TimedOut: true}, context.Cause(ctx)
	} else if cmd.ProcessState == nil {
		return Exit{}, err
	}
	cmd.Cancel() //nolint:errcheck // the group may be empty
	code := cmd.ProcessState.ExitCode()
	return Exit{Code: code, TimedOut: code != 0 && limited.Err() != nil}, context.Cause(ctx)
}

// relay returns a pipe into out. finish passes on all that was written by then,
// however long out takes, and does not wait for a daemon that keeps the pipe open.
// [exec.Cmd.WaitDelay] would cut off the end of the output on a busy machine.
func relay(out io.Writer) (pipe *os.File, finish func(), err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		if _, err := io.Copy(out, r); !errors.Is(err, os.ErrDeadlineExceeded) {
			io.Copy(io.Discard, r) //nolint:errcheck // only so that the script does not block
		}
	}()
	return w, func() {
		defer r.Close()
		w.Close()
		r.SetReadDeadline(time.Now()) //nolint:errcheck // a pipe has deadlines
		<-copied
		// One read takes all that a pipe holds, and does not block.
		rest := make([]byte, 1<<20)
		if raw, err := r.SyscallConn(); err == nil {
			raw.Control(func(fd uintptr) { //nolint:errcheck // it is open
				if n, _ := syscall.Read(int(fd), rest); n > 0 {
					out.Write(rest[:n]) //nolint:errcheck // the script's exit is what counts
				}
			})
		}
	}, nil
}

// Tail keeps the end of what is written to it, for a message.
type Tail struct{ end []byte }

func (t *Tail) Write(p []byte) (int, error) {
	const size = 400
	t.end = append(t.end, p[max(0, len(p)-size):]...)
	t.end = t.end[max(0, len(t.end)-size):]
	return len(p), nil
}

func (t *Tail) String() string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(string(t.end), "")), " ")
}
