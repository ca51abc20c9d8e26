package evidence

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"assay/artifacts/result"
)

// Copy copies what a trial's agent left to a new prefix. An evaluation
// never shares one with an earlier try, whose worker may yet wake and write.
func (k *Keeper) Copy(ctx context.Context, r *result.Trial, prefix string) error {
	if prefix == r.ArtifactPrefix {
		return nil
	}
	r.Artifacts = slices.DeleteFunc(r.Artifacts, func(a result.Artifact) bool {
		return a.Name == result.ResultFile || strings.HasPrefix(a.Name, "eval/")
	})
	for _, a := range r.Artifacts {
		if err := k.Objects.Copy(ctx, r.ArtifactPrefix, prefix, a.Name); err != nil {
			return err
		}
	}
	r.ArtifactPrefix = prefix
	return nil
}

// StorePrediction adds a patch that was made elsewhere to a trial.
func (k *Keeper) StorePrediction(ctx context.Context, r *result.Trial, patch []byte) error {
	a, err := k.Objects.Put(ctx, r.ArtifactPrefix, result.SubmittedPatchFile, bytes.NewReader(patch))
	if err == nil {
		r.AddArtifacts(a)
	}
	return err
}

// CopyPrediction is Copy for a prediction that will be applied anew, so
// its diff.patch stays behind. Where that is all there is, it is the prediction.
func (k *Keeper) CopyPrediction(ctx context.Context, r *result.Trial, prefix string) error {
	from := r.ArtifactPrefix
	_, hasPatch := r.Artifact(result.PatchFile)
	_, submitted := r.Artifact(result.SubmittedPatchFile)
	r.Applied = nil
	r.Artifacts = slices.DeleteFunc(r.Artifacts, func(a result.Artifact) bool { return a.Name == result.PatchFile })
	if err := k.Copy(ctx, r, prefix); err != nil || submitted || !hasPatch {
		return err
	}
	stored, err := k.Objects.Get(ctx, from, result.PatchFile)
	if err != nil {
		return err
	}
	defer stored.Close()
	patch, err := io.ReadAll(stored)
	if err != nil {
		return err
	}
	return k.StorePrediction(ctx, r, patch)
}
