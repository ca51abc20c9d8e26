package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"assay/deploy/toolchain"
)

// ErrNotInstalled means that the system has no bubblewrap that would do, and Assay's own is not there yet.
var ErrNotInstalled = errors.New(toolchain.Bubblewrap.String() + " is not installed yet")

// bubblewrap is one copy of the program.
type bubblewrap struct {
	// path has its links resolved, since AppArmor matches profiles by the real path.
	path string
	// system is false for the copy that Assay installs.
	system bool
	about  string
}

// StartError says why no sandbox starts.
type StartError struct {
	Cause string
	// Remedy may have several lines, and commands to be pasted as they are.
	Remedy string
}

func (e *StartError) Error() string { return e.Cause + "\n" + e.Remedy }

// Check proves that a sandbox starts. It installs bubblewrap if the system has none that works.
func (r *Runtime) Check(ctx context.Context, progress func(string)) error {
	return r.chooseBubblewrap(ctx, func() (toolchain.Tool, error) {
		return r.opts.Tools.Ensure(ctx, toolchain.Bubblewrap, progress)
	})
}

// CheckInstalled is [Runtime.Check] that installs nothing, and may return [ErrNotInstalled].
func (r *Runtime) CheckInstalled(ctx context.Context) error {
	return r.chooseBubblewrap(ctx, func() (toolchain.Tool, error) {
		tool, err := r.opts.Tools.Lookup(toolchain.Bubblewrap)
		if errors.Is(err, fs.ErrNotExist) {
			err = ErrNotInstalled
		}
		return tool, err
	})
}

// Bubblewrap says which one sandboxes run under. It is empty until one has started, and without isolation.
func (r *Runtime) Bubblewrap() string {
	if chosen := r.bwrap.Load(); chosen != nil {
		return chosen.about
	}
	return ""
}

// chooseBubblewrap prefers the system's bubblewrap: a distribution's security policy
// knows that one by its path, and its updates reach it.
func (r *Runtime) chooseBubblewrap(ctx context.Context, own func() (toolchain.Tool, error)) error {
	if r.bwrap.Load() != nil {
		return nil
	} else if r.opts.Isolation == None {
		return r.probe(ctx, nil)
	}
	var failures []failure
	works := func(path string, system bool) bool {
		b := &bubblewrap{system: system}
		var err error
		if b.path, err = filepath.EvalSymlinks(path); err == nil {
			// Every sandbox takes the same options, so this also turns away a version that is too old.
			err = r.probe(ctx, b)
		}
		if err != nil {
			failures = append(failures, failure{b, err})
			return false
		}
		version, _ := exec.CommandContext(ctx, b.path, "--version").Output() // it has just run
		b.about = strings.TrimSpace(strings.TrimPrefix(string(version), "bubblewrap")) + ", " + b.origin()
		r.bwrap.CompareAndSwap(nil, b)
		return true
	}
	if path, err := exec.LookPath("bwrap"); err == nil && works(path, true) {
		return nil
	}
	tool, err := own()
	switch {
	case err == nil && works(tool.Bin("bwrap"), false):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && (len(failures) == 0 || !failures[0].denied()):
		return err
	}
	return explain(host{os.DirFS("/"), os.Geteuid() == 0}, failures)
}

func (b *bubblewrap) origin() string {
	if b.system {
		return "the system's"
	}
	return "Assay's own"
}

// probe starts a sandbox that does nothing.
func (r *Runtime) probe(ctx context.Context, with *bubblewrap) error {
	box, err := r.NewBox()
	if err != nil {
		return err
	}
	defer box.Close()
	var out strings.Builder
	exit, err := box.run(ctx, with, Command{Argv: []string{"true"}, Stderr: &out})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("exit code %d", exit.Code)
	}
	if output := strings.TrimSpace(out.String()); err != nil && output != "" {
		return errors.New(output)
	}
	return err
}
