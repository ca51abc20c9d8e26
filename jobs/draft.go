package jobs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"assay/artifacts/result"
	"assay/jobs/store"
)

const (
	// New output is looked for this often. Once draftBurst copies are made, one a second follows.
	draftPoll     = 50 * time.Millisecond
	draftBurst    = 20
	maxDraftBytes = 16 << 20
)

// keepDrafts copies what the agent's logs gain to the database until stop is
// called. If this worker is lost, the scheduler keeps the drafts as the try's
// evidence. They have names of their own, since the worker may yet wake and upload.
func (j *job) keepDrafts(ctx context.Context) (stop func()) {
	j.drafted = true
	ctx, cancel := context.WithCancel(ctx)
	var copying sync.WaitGroup
	copying.Go(func() {
		copied := map[string]int64{result.PromptFile: 0, result.TerminalFile: 0, result.EventsFile: 0}
		for pace := rate.NewLimiter(1, draftBurst); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(draftPoll):
			}
			if j.copyDrafts(ctx, copied) && pace.Wait(ctx) != nil {
				return
			}
		}
	})
	return func() { cancel(); copying.Wait() }
}

// copyDrafts moves each file's offset on, and reports whether it turned to the database.
func (j *job) copyDrafts(ctx context.Context, copied map[string]int64) (busy bool) {
	for name, offset := range copied {
		var err error
		if copied[name], err = j.copyDraft(ctx, name, offset); err != nil && !errors.Is(err, fs.ErrNotExist) {
			j.log.DebugContext(ctx, "a draft will be copied again", "error", err)
			busy = true
		}
		busy = busy || copied[name] > offset
	}
	return busy
}

// keepFinished puts a finished agent's record and files in the database at once.
// If this worker is lost from then on, the scheduler goes on with them, so the
// agent is not paid for again, however long the object store takes.
func (j *job) keepFinished(ctx context.Context) {
	names, err := j.outFiles()
	files := map[string]io.Reader{}
	for _, name := range names {
		f, unopened := os.Open(filepath.Join(j.outDir, name))
		if err = errors.Join(err, unopened); unopened != nil {
			break
		}
		defer f.Close()
		// A huge log would only delay what the evaluation needs.
		if size := fileSize(f); size <= maxDraftBytes || name == result.PatchFile || name == result.EventsFile {
			files[name] = io.NewSectionReader(f, 0, size)
		}
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.LeaseTime)
		defer cancel()
		err = j.Store.KeepFinished(ctx, *j.record, j.trial.Epoch, files)
	}
	if err != nil {
		j.log.WarnContext(ctx, "the agent's work is on this worker's disk alone until it is committed", "error", err)
	}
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
