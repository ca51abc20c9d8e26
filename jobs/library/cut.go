package library

import (
	"context"
	"fmt"
	"time"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/plugins/cut"
	"assay/plugins/sdk"
)

const cutLimit = 10 * time.Minute

// cutFrom takes a task's refactoring out of its commit, or else keeps the commit and says why.
func (l *Library) cutFrom(
	ctx context.Context, snapshot *workspace.Snapshot, commit []byte, want sdk.Cut, progress Progress,
) (Solution, error) {
	if err := l.Runtime.Check(ctx, progress); err != nil {
		return Solution{}, err
	}
	solved := &Reference{l.Runtime, snapshot, commit, maxScriptPatchBytes}
	resp, err := solved.call(ctx, cut.Module.Name, cut.Module.Options(want), cutLimit)
	if err != nil {
		return Solution{}, fmt.Errorf("cut the refactoring out of its commit: %w", err)
	}
	made, err := cut.Module.Read(resp)
	if err != nil {
		return Solution{}, err
	} else if made.Refusal != "" {
		return Solution{commit, made.Provenance()}, nil
	}
	scratch, err := l.Runtime.TempDir("cut")
	if err != nil {
		return Solution{}, err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	patch, err := snapshot.Combine(ctx, made.Patch, nil, scratch, maxScriptPatchBytes)
	return Solution{patch, made.Provenance()}, err
}
