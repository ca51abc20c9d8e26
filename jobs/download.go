package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"assay/artifacts/result"
)

// download copies one of the trial's artifacts to a file.
func (j *job) download(ctx context.Context, a result.Artifact, file string) error {
	return j.outwait(ctx, func() error { return j.Objects.Download(ctx, j.record.ArtifactPrefix, a, file) })
}

// takeOverEvidence copies an earlier try's files to this one. A store that is
// away or full would refuse every try alike, so only a file that is gone is a fault.
func (j *job) takeOverEvidence(ctx context.Context) (gone error) {
	refused := j.insist(ctx, ctx, func() error {
		err := j.moveEvidence(ctx, j.record, tryPrefix(j.record))
		if errors.Is(err, fs.ErrNotExist) {
			gone, err = err, nil
		}
		return err
	})
	return cmp.Or(gone, refused)
}

// outwait repeats a read that failed while the object store was away. Every
// try of every trial would fail alike, so the trial keeps its slot and waits.
func (j *job) outwait(ctx context.Context, read func() error) error {
	for {
		err := read()
		if err == nil || ctx.Err() != nil || j.Objects.Ping(ctx) == nil {
			return err
		}
		j.progress(ctx)(fmt.Sprintf("the evidence cannot be read yet, so the trial waits for the object store: %v", err))
		for persist(ctx, func() error { return j.Objects.Ping(ctx) }) != nil {
			if ctx.Err() != nil {
				return err
			}
		}
	}
}
