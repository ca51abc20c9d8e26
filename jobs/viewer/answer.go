package viewer

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/agentrun"
	"assay/jobs/store"
)

// Source is what a worker has of a trial under way.
type Source struct {
	Store   *store.Store
	TrialID string
	// OutDir has the artifacts so far.
	OutDir string
	View   *agentrun.View
}

// Serve answers viewers until stop is called.
func (s Source) Serve(ctx context.Context) (stop func()) {
	looking, cancel := context.WithCancel(ctx)
	watcher := s.Store.WatchQuestions(s.TrialID)
	var group errgroup.Group
	group.SetLimit(32)
	group.Go(func() error {
		for watcher.Wait(looking) {
			questions, _ := s.Store.TakeQuestions(looking, s.TrialID) // a viewer asks again
			for _, q := range questions {
				group.Go(func() error {
					var encoded bytes.Buffer
					if err := gob.NewEncoder(&encoded).Encode(s.answer(looking, q.Question)); err != nil {
						return err
					}
					sending, cancel := context.WithTimeout(ctx, askAgainAfter/2)
					defer cancel()
					return s.Store.Answer(sending, s.TrialID, q.ID, encoded.Bytes())
				})
			}
		}
		return nil
	})
	return func() {
		cancel()
		group.Wait() //nolint:errcheck // a viewer asks again
		watcher.Close()
	}
}

func (s Source) answer(ctx context.Context, text json.RawMessage) (a answer) {
	var q question
	err := json.Unmarshal(text, &q)
	switch {
	case err != nil:
	case q.Diff:
		var whole bool
		// A file that changes while it is read fails the capture.
		for range 3 {
			if a.Data, whole, err = s.View.Diff(ctx, maxLiveBytes); err == nil {
				break
			}
		}
		a.Truncated = !whole
	case q.Path != "":
		a.Node, err = s.View.Browse(q.Path)
	default:
		for deadline := time.Now().Add(liveWait); ; time.Sleep(livePoll) {
			err = s.readOutput(q, &a)
			if !q.Wait || len(a.Data) > 0 || ctx.Err() != nil || time.Now().After(deadline) {
				break
			}
		}
	}
	a.Absent = errors.Is(err, fs.ErrNotExist) && !q.Diff
	a.Ended = errors.Is(err, agentrun.ErrNoWorkspace) || ctx.Err() != nil
	if err != nil && !a.Absent && !a.Ended {
		a.Problem = err.Error()
	}
	return a
}

func (s Source) readOutput(q question, a *answer) error {
	f, err := os.OpenInRoot(s.OutDir, q.File)
	if err != nil {
		return fs.ErrNotExist
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || info.IsDir() {
		return fs.ErrNotExist
	}
	a.Size, a.Offset = info.Size(), q.Offset
	if q.Offset < 0 {
		a.Offset = max(0, a.Size+q.Offset)
	}
	a.Data, err = io.ReadAll(io.NewSectionReader(f, a.Offset, min(q.Length, maxLiveBytes)))
	return err
}
