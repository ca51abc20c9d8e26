package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/jobs/lifecycle"
)

// fetchPatch puts the patch to judge into file, and returns its size. A
// prediction is first made exact; if it cannot be, the trial ends here.
//
// The prediction is the one source for every try, and diff.patch only comes
// from it, so a try that is cut short leaves nothing half replaced.
func (j *job) fetchPatch(ctx context.Context, snapshot *workspace.Snapshot, file string) (size int64, err error) {
	r := j.record
	source, isPrediction := r.Artifact(result.SubmittedPatchFile)
	if !isPrediction {
		source, _ = r.Artifact(result.PatchFile)
	}
	if err := j.download(ctx, source, file); err != nil || !isPrediction {
		return source.Size, err
	}
	submitted, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	patch, applied, err := snapshot.Fit(ctx, submitted, filepath.Dir(file), j.run.Settings.Limits.PatchBytes)
	reason := result.ReasonPatchInvalid
	r.Applied = nil
	switch {
	case err == nil:
		r.Applied = &applied
	case errors.Is(err, workspace.ErrTooLarge):
		reason = result.ReasonPatchTooLarge
		fallthrough
	case errors.Is(err, workspace.ErrBadPatch):
		patch = workspace.Repair(submitted)
		if err := j.reject(ctx, reason, "The patch cannot be judged: "+err.Error()); err != nil {
			return 0, err
		}
		lifecycle.MarkEnded(r, result.Judged, time.Now())
	default:
		return 0, err
	}
	return int64(len(patch)), errors.Join(os.WriteFile(file, patch, 0o644),
		os.WriteFile(filepath.Join(j.outDir, result.PatchFile), patch, 0o644))
}
