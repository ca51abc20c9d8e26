package worker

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
	"assay/jobs/domain"
	"assay/jobs/store"
)

const (
	// New output is looked for this often. Once checkpointBurst copies are made, one a second follows.
	checkpointPoll     = 50 * time.Millisecond
	checkpointBurst    = 20
	maxCheckpointBytes = 16 << 20
)

// keepCheckpoints copies what the agent's logs gain to the database until stop is
// called. If this worker is lost, the scheduler keeps the checkpoints as the try's
// evidence. They have names of their own, since the worker may yet wake and upload.
func (j *job) keepCheckpoints(ctx context.Context) (stop func()) {
	j.checkpointed = true
	ctx, cancel := context.WithCancel(ctx)
	var copying sync.WaitGroup
	copying.Go(func() {
		copied := map[string]int64{result.PromptFile: 0, result.TerminalFile: 0, result.EventsFile: 0}
		for pace := rate.NewLimiter(1, checkpointBurst); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(checkpointPoll):
			}
			if j.copyCheckpoints(ctx, copied) && pace.Wait(ctx) != nil {
				return
			}
		}
	})
	return func() { cancel(); copying.Wait() }
}

// copyCheckpoints moves each file's offset on, and reports whether it used the database.
func (j *job) copyCheckpoints(ctx context.Context, copied map[string]int64) (busy bool) {
	for name, offset := range copied {
		reached, err := j.copyCheckpoint(ctx, name, offset)
		copied[name] = reached
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			j.log.DebugContext(ctx, "a checkpoint will be copied again", "error", err)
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
		f, openErr := os.Open(filepath.Join(j.outDir, name))
		err = errors.Join(err, openErr)
		if openErr != nil {
			break
		}
		defer f.Close()
		// A huge log would only delay what the evaluation needs.
		if size := fileSize(f); size <= maxCheckpointBytes || name == result.PatchFile || name == result.EventsFile {
			files[name] = io.NewSectionReader(f, 0, size)
		}
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), domain.LeaseTime)
		defer cancel()
		err = j.Store.KeepFinished(ctx, *j.record, j.trial.Epoch, files)
	}
	if err != nil {
		j.log.WarnContext(ctx, "the agent's work is on this worker's disk alone until it is committed", "error", err)
	}
}

// copyCheckpoint copies a file from offset on, and returns how far it got.
func (j *job) copyCheckpoint(ctx context.Context, name string, offset int64) (int64, error) {
	f, err := os.Open(filepath.Join(j.outDir, name))
	if err != nil {
		return offset, err
	}
	defer f.Close()
	file := j.parkedFile(result.PartialPrefix + name)
	for end := min(fileSize(f), maxCheckpointBytes); offset < end; {
		data := make([]byte, min(end-offset, store.PartBytes))
		if _, err := f.ReadAt(data, offset); err != nil {
			return offset, err
		}
		if err := j.Store.AddCheckpoint(ctx, file, j.trial.Epoch, offset, data); err != nil {
			return offset, err
		}
		offset += int64(len(data))
	}
	return offset, nil
}
