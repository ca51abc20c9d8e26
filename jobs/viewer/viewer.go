// Package viewer shows a trial's files, terminal, diff and workspace, while it is under way and afterwards.
package viewer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/evidence"
	"assay/jobs/library"
	"assay/jobs/scheduler"
	"assay/jobs/store"
)

// Viewer reads from a trial's worker, or else from the object store.
type Viewer struct {
	Store     *store.Store
	Objects   *artifacts.Store
	Evidence  *evidence.Keeper
	Scheduler *scheduler.Scheduler
	Library   *library.Library
	// MaxPatchBytes limits a patch that is applied to be shown.
	MaxPatchBytes int64
	// Progress tells of a download that a request has to wait for.
	Progress library.Progress
}

// Artifact opens one of a trial's files. One that its worker is still writing has no SHA256.
func (v *Viewer) Artifact(ctx context.Context, trialID, name string) (result.Artifact, io.ReadSeekCloser, error) {
	t, err := v.Store.Trial(ctx, trialID)
	if err != nil {
		return result.Artifact{}, nil, err
	}
	if _, stored := t.Record.Artifact(name); !stored && t.Claimed {
		a, err := v.ask(ctx, t, question{File: name})
		if err != nil || !a.Absent {
			file := &liveFile{ctx: ctx, viewer: v, trial: t, name: name}
			return result.Artifact{Name: name, Size: a.Size}, nopCloser{io.NewSectionReader(file, 0, a.Size)}, err
		}
		if t, err = v.Store.Trial(ctx, trialID); err != nil {
			return result.Artifact{}, nil, err
		}
	}
	return v.stored(ctx, t.Record, name)
}

// EarlierArtifact opens a file of one of a trial's earlier tries.
func (v *Viewer) EarlierArtifact(
	ctx context.Context, trialID string, try int, name string,
) (result.Artifact, io.ReadSeekCloser, error) {
	t, err := v.Store.Trial(ctx, trialID)
	if err != nil {
		return result.Artifact{}, nil, err
	}
	r := t.Record
	for _, earlier := range r.EarlierTries {
		if earlier.Try == try {
			return v.stored(ctx, atTry(r, earlier), name)
		}
	}
	return result.Artifact{}, nil, fmt.Errorf("the earlier try %d: %w", try, store.ErrNotFound)
}

// atTry gives a record the files of one of its earlier tries.
func atTry(r result.Trial, earlier result.EarlierTry) result.Trial {
	r.Try, r.ArtifactPrefix, r.Artifacts, r.EarlierTries = earlier.Try, earlier.ArtifactPrefix, earlier.Artifacts, nil
	return r
}

// wholeOrPartial finds a file, or what a lost worker left of it.
func wholeOrPartial(r result.Trial, name string) (result.Artifact, bool) {
	if a, ok := r.Artifact(name); ok {
		return a, true
	}
	return r.Artifact(result.PartialPrefix + name)
}

// lastTryWith returns the record as of the latest try that left a file.
func lastTryWith(r result.Trial, name string) (result.Trial, bool) {
	if _, ok := wholeOrPartial(r, name); ok {
		return r, true
	} else if n := len(r.EarlierTries); n > 0 {
		before := atTry(r, r.EarlierTries[n-1])
		before.EarlierTries = r.EarlierTries[:n-1]
		return lastTryWith(before, name)
	}
	return r, false
}

func (v *Viewer) stored(ctx context.Context, r result.Trial, name string) (result.Artifact, io.ReadSeekCloser, error) {
	a, ok := wholeOrPartial(r, name)
	if !ok {
		names := []string{}
		for _, a := range r.Artifacts {
			names = append(names, a.Name)
		}
		err := fmt.Errorf("artifact %.100q: %w; this %s trial has: [%s]",
			name, store.ErrNotFound, r.Status, strings.Join(names, ", "))
		if earlier, ok := lastTryWith(r, name); ok {
			err = fmt.Errorf("%w. Its earlier try %d has one: assay artifact --try %[2]d", err, earlier.Try)
		}
		return a, nil, err
	}
	var body io.ReadSeekCloser
	err := v.Evidence.Read(ctx, r.ArtifactPrefix, func() (err error) {
		body, err = v.Objects.Seekable(ctx, r.ArtifactPrefix, a.Name)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("artifact %q: %w in the object store; it was pruned, or left out of an archive",
			name, store.ErrNotFound)
	}
	return a, body, err
}
