package library

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/plugins/sdk"
	"assay/plugins/slips"
)

const slipsLimit = 10 * time.Minute

// Reference is a task's reference solution, to which slips can be added.
type Reference struct {
	runtime  *sandbox.Runtime
	snapshot *workspace.Snapshot
	patch    []byte
	maxBytes int64
}

// Reference provisions what a [sdk.Task.Solution] needs. maxBytes limits the patches.
func (l *Library) Reference(
	ctx context.Context, r Repository, task sdk.Task, maxBytes int64, progress Progress,
) (*Reference, error) {
	if err := l.Runtime.Check(ctx, progress); err != nil {
		return nil, err
	}
	data, err := l.Data(ctx, r, progress)
	if err != nil {
		return nil, err
	}
	snapshot, err := l.Snapshot(ctx, r, data.Tree, progress)
	if err != nil {
		return nil, err
	}
	solution, err := l.Solution(ctx, r, snapshot, task, progress)
	return &Reference{l.Runtime, snapshot, solution.Patch, maxBytes}, err
}

// Slips fills an order, in a sandbox.
func (r *Reference) Slips(ctx context.Context, order slips.Order) ([]slips.Slip, error) {
	resp, err := r.call(ctx, slips.Module.Name, slips.Module.Options(order), slipsLimit)
	if err != nil {
		return nil, err
	}
	return slips.Module.Read(resp)
}

// call shows the solution to one of Assay's own modules, as a patch is shown to a metric.
func (r *Reference) call(
	ctx context.Context, module string, options sdk.Options, limit time.Duration,
) (sdk.Response, error) {
	scratch, err := r.runtime.TempDir(module)
	if err != nil {
		return sdk.Response{}, err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	file := filepath.Join(scratch, "solution.patch")
	if err := os.WriteFile(file, r.patch, 0o600); err != nil {
		return sdk.Response{}, err
	}
	patched, err := r.snapshot.Apply(ctx, file, scratch, r.maxBytes)
	if err != nil {
		return sdk.Response{}, err
	}
	// No agent gets this kind of checkout, whose times would show what the solution touched.
	tree, err := r.runtime.Workspaces.ForReading(ctx, patched)
	if err != nil {
		return sdk.Response{}, err
	}
	defer tree.Release()
	box, err := r.runtime.NewBox()
	if err != nil {
		return sdk.Response{}, err
	}
	defer box.Close()
	noFiles, _, err := box.NewDir("/assay/empty")
	if err != nil {
		return sdk.Response{}, err
	}
	return box.Call(ctx, sandbox.Plugin{Name: module, Builtin: true, Dir: noFiles}, sdk.Request{
		Op: sdk.OpEvaluate, Options: options, Changes: patched.Changes,
		Baseline: box.Mount(r.snapshot.Files(), "/assay/baseline"), Workspace: box.Mount(tree.Dir, "/workspace"),
	}, limit, io.Discard)
}

// With returns the solution and one slip, as one patch.
func (r *Reference) With(ctx context.Context, slip slips.Slip) ([]byte, error) {
	scratch, err := r.runtime.TempDir("slip")
	if err != nil {
		return nil, err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	return r.snapshot.Combine(ctx, r.patch, slip.Patch, scratch, r.maxBytes)
}
