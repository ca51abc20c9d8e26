package evalstages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"assay/agentrun/workspace"
	"assay/plugins/sdk"
)

// writeReference puts the files that the reference solution changes where stages can be shown them.
func (s *session) writeReference(ctx context.Context) error {
	if len(s.task.Reference) == 0 || len(s.patched.Changes) == 0 {
		return nil
	}
	dir := filepath.Join(s.scratch, "reference")
	patch, files := filepath.Join(dir, "patch"), filepath.Join(dir, "files")
	if err := errors.Join(os.MkdirAll(files, 0o755), os.WriteFile(patch, s.task.Reference, 0o644)); err != nil {
		return err
	}
	patched, err := s.task.Snapshot.Apply(ctx, patch, dir, s.MaxPatchBytes)
	if errors.Is(err, workspace.ErrBadPatch) || errors.Is(err, workspace.ErrTooLarge) {
		// That is for an audit to report. The agent's patch can be judged without it.
		return nil
	} else if err != nil {
		return fmt.Errorf("apply the reference solution: %w", err)
	}
	s.reference = &sdk.Reference{Changes: patched.Changes, Dir: files}
	return patched.WriteChanged(ctx, files)
}
