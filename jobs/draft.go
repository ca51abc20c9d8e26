package jobs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"assay/artifacts/result"
	"assay/jobs/store"
)

const (
	draftEvery    = 2 * time.Second
	maxDraftBytes = 16 << 20
)

// keepDrafts copies what the agent's logs gain to the database until stop is
// called. If this worker is lost, the scheduler keeps the drafts as the try's
// evidence. They have names of their own, since the worker may yet wake and upload.
func (j *job) keepDrafts(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var copying sync.WaitGroup
	copying.Go(func() {
		copied := map[string]int64{result.PromptFile: 0, result.TerminalFile: 0, result.EventsFile: 0}
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(draftEvery):
			}
			j.drafted = true
			for name, offset := range copied {
				var err error
				if copied[name], err = j.copyDraft(ctx, name, offset); err != nil && !errors.Is(err, fs.ErrNotExist) {
					j.log.DebugContext(ctx, "a draft will be copied again", "error", err)
				}
			}
		}
	})
	return func() { cancel(); copying.Wait() }
}

// settleDrafts keeps the drafts as the try's evidence only if it could store no other.
func (j *job) settleDrafts(ctx context.Context, tx *store.Tx, t *store.Trial) error {
	switch {
	case !j.drafted:
		return nil
	case j.uploaded:
		return tx.DropDrafts(ctx, t)
	}
	return tx.SealDrafts(ctx, t)
}

// copyDraft copies a file from offset on, and returns how far it got.
func (j *job) copyDraft(ctx context.Context, name string, offset int64) (int64, error) {
	f, err := os.Open(filepath.Join(j.outDir, name))
	if err != nil {
		return offset, err
	}
	defer f.Close()
	for end := min(fileSize(f), maxDraftBytes); offset < end; {
		data := make([]byte, min(end-offset, store.PartBytes))
		if _, err := f.ReadAt(data, offset); err != nil {
			return offset, err
		}
		if err := j.Store.AddDraft(ctx, j.parkedFile(result.PartialPrefix+name), j.trial.Epoch, offset, data); err != nil {
			return offset, err
		}
		offset += int64(len(data))
	}
	return offset, nil
}
