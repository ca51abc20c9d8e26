package library

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/plugins/editscript"
	"assay/plugins/sdk"
)

const (
	scriptLimit         = 10 * time.Minute
	maxScriptPatchBytes = 256 << 20
)

// ErrScriptMisfit means that an edit script is malformed, or that the repository lacks what it names.
var ErrScriptMisfit = errors.New("cannot be applied")

// Solution is a task's reference solution.
type Solution struct {
	Patch []byte
	// Note is a sentence that says what became of the task's [sdk.Task.Cut], if it has one.
	Note string
}

// Solution returns a task's [sdk.Task.Solution] as a patch against the snapshot.
func (l *Library) Solution(
	ctx context.Context, r Repository, snapshot *workspace.Snapshot, task sdk.Task, progress Progress,
) (Solution, error) {
	patch, err := l.solutionPatch(ctx, r, snapshot, task.Solution, progress)
	if err != nil || task.Cut == nil {
		return Solution{Patch: patch}, err
	}
	return l.cutFrom(ctx, snapshot, patch, *task.Cut, progress)
}

func (l *Library) solutionPatch(
	ctx context.Context, r Repository, snapshot *workspace.Snapshot, name string, progress Progress,
) ([]byte, error) {
	if name == sdk.SolutionCommit {
		return l.commitPatch(ctx, r, progress)
	}
	content, err := fs.ReadFile(r.Benchmark.Files, path.Clean(name))
	interpreter, isScript := editscript.For(name)
	if err != nil || !isScript {
		return content, err
	}
	version, err := interpreter.Version()
	if err != nil {
		return nil, err
	}
	key := sha256.Sum256(slices.Concat([]byte(snapshot.Tree+version), content))
	cached := filepath.Join(l.dir, "solutions", fmt.Sprintf("%x.patch", key))
	if patch, err := os.ReadFile(cached); !errors.Is(err, fs.ErrNotExist) {
		return patch, err
	}
	patch, err := l.applyScript(ctx, interpreter, content, snapshot, progress)
	if err == nil {
		return patch, writeAtomically(cached, patch)
	}
	if data, _ := l.Stored(r); errors.Is(err, ErrScriptMisfit) && data.MatchesPin != nil && !*data.MatchesPin {
		err = fmt.Errorf("%w; these files differ from %s", err, data.Pin)
	}
	return nil, fmt.Errorf("the edit script %s %w", name, err)
}

// applyScript runs an edit script on a checkout, in a sandbox, and returns what it changed.
func (l *Library) applyScript(
	ctx context.Context, interpreter editscript.Interpreter, script []byte, snapshot *workspace.Snapshot,
	progress Progress,
) (patch []byte, err error) {
	defer func() {
		if err != nil && !errors.Is(err, ErrScriptMisfit) {
			err = fmt.Errorf("could not be run: %w", err)
		}
	}()
	tools, err := l.Install(ctx, []sdk.Tool{interpreter.Tool}, progress)
	if err != nil {
		return nil, err
	}
	if err := l.Runtime.Check(ctx, progress); err != nil {
		return nil, err
	}
	tree, err := l.Runtime.Workspaces.ForAgent(ctx, snapshot, nil)
	if err != nil {
		return nil, err
	}
	defer tree.Release()
	box, err := l.Runtime.NewBox()
	if err != nil {
		return nil, err
	}
	defer box.Close()
	host, dir, err := box.NewDir("/assay/interpreter")
	if err != nil {
		return nil, err
	}
	err = errors.Join(os.CopyFS(host, interpreter.Files), os.WriteFile(filepath.Join(host, "script"), script, 0o644))
	if err != nil {
		return nil, err
	}
	box.UseTools(tools)

	limited, cancel := context.WithTimeout(ctx, scriptLimit)
	defer cancel()
	var log bytes.Buffer
	exit, err := box.Run(limited, sandbox.Command{
		Argv: append(slices.Clone(interpreter.Apply), box.MountCheckout(tree, "/workspace"), "script"),
		Dir:  dir, Stderr: &log,
	})
	said := bytes.TrimSpace(log.Bytes()[max(0, log.Len()-quotedLogBytes):])
	switch err = errors.Join(err, context.Cause(limited)); {
	case err != nil:
		return nil, err
	case exit.Code == editscript.ExitMisfit:
		return nil, fmt.Errorf("%w: %s", ErrScriptMisfit, bytes.ToValidUTF8(said, nil))
	case exit.Code != 0:
		return nil, fmt.Errorf("its interpreter exited with code %d: %s", exit.Code, bytes.ToValidUTF8(said, nil))
	}
	return l.capture(ctx, tree)
}

// capture returns all that changed in a checkout, even files that its repository ignores.
func (l *Library) capture(ctx context.Context, tree *workspace.Checkout) ([]byte, error) {
	scratch, err := l.Runtime.TempDir("solution")
	if err != nil {
		return nil, err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	file := filepath.Join(scratch, "solution.patch")
	captured, err := tree.Capture(ctx, file, workspace.CaptureOptions{
		Ignore: []string{"!*"}, MaxBytes: maxScriptPatchBytes, Scratch: scratch,
	})
	if err != nil {
		return nil, err
	} else if captured.TooLarge != "" {
		return nil, errors.New(captured.TooLarge)
	}
	return os.ReadFile(file)
}
