package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/evidence"
	"assay/jobs/store"
)

func fileSize(f *os.File) int64 {
	size, _ := f.Seek(0, io.SeekEnd) // a file of ours can seek
	return size
}

// upload stores the phase's files. An agent's would have to be paid for again, so it waits longer for those.
func (j *job) upload(held, wanted context.Context) error {
	save := func() error { return j.putFiles(held) }
	if j.trial.Phase == domain.PhaseAgent {
		return retrySave(held, wanted, j.progress(held), save)
	}
	return defaultRetry.Do(held, save)
}

// outFiles names the artifacts that the phase has left.
func (j *job) outFiles() (names []string, _ error) {
	err := filepath.WalkDir(j.outDir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			names = append(names, strings.TrimPrefix(path, j.outDir+"/"))
		}
		return err
	})
	return names, err
}

func (j *job) putFiles(ctx context.Context) error {
	names, err := j.outFiles()
	// Most are small, so their time is the wait for the answer.
	var uploads errgroup.Group
	uploads.SetLimit(4)
	stored := make([]result.Artifact, len(names))
	for i, name := range names {
		uploads.Go(func() error {
			f, err := os.Open(filepath.Join(j.outDir, name))
			if err != nil {
				return err
			}
			defer f.Close()
			stored[i], err = j.put(ctx, name, f, fileSize(f))
			return err
		})
	}
	if err = errors.Join(err, uploads.Wait()); err == nil {
		j.record.AddArtifacts(stored...)
	}
	return err
}

// put stores one file, and parks it in the database if the object store does
// not take it. The job's later files are then parked without a wait.
func (j *job) put(
	ctx context.Context, name string, content io.ReaderAt, size int64,
) (a result.Artifact, refused error) {
	if !j.parking.Load() {
		attempt, cancel := context.WithTimeout(ctx, evidence.ParkAfter)
		defer cancel()
		a, refused = j.Objects.Put(attempt, j.record.ArtifactPrefix, name, io.NewSectionReader(content, 0, size))
		if refused == nil {
			return a, nil
		}
	}
	a, err := j.Store.Park(ctx, j.parkedFile(name), io.NewSectionReader(content, 0, size))
	wasParking := j.parking.Swap(err == nil)
	if err != nil {
		return a, errors.Join(refused, err)
	}
	if !wasParking {
		j.log.WarnContext(ctx, "the database keeps the evidence until the object store takes it", "error", refused)
	}
	return a, nil
}

func (j *job) parkedFile(name string) store.ParkedFile {
	return store.ParkedFile{TrialID: j.trial.ID, Prefix: j.record.ArtifactPrefix, Name: name}
}

func (j *job) storeResult(ctx context.Context) error {
	// An evaluation that ended before it had moved the evidence would overwrite an earlier try's result.
	if j.record.ArtifactPrefix != domain.TryPrefix(j.record) {
		return nil
	}
	data, err := json.MarshalIndent(j.record, "", "  ")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	a, err := j.put(ctx, result.ResultFile, bytes.NewReader(data), int64(len(data)))
	if err == nil {
		j.record.AddArtifacts(a)
	}
	return err
}
