package worker

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

// download copies one of the trial's artifacts to a file.
func (j *job) download(ctx context.Context, a result.Artifact, file string) error {
	read := func() error { return j.Objects.Download(ctx, j.record.ArtifactPrefix, a, file) }
	return retryRead(ctx, j.progress(ctx), j.Objects.Ping, read)
}

// copyEarlierEvidence copies an earlier try's files to this one. A store that is
// away or full would refuse every try alike, so only a file that is gone is a fault.
func (j *job) copyEarlierEvidence(ctx context.Context) (gone error) {
	refused := retrySave(ctx, ctx, j.progress(ctx), func() error {
		err := j.Evidence.Copy(ctx, j.record, domain.TryPrefix(j.record))
		if errors.Is(err, fs.ErrNotExist) {
			gone, err = err, nil
		}
		return err
	})
	return cmp.Or(gone, refused)
}
