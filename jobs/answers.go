package jobs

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
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// While a trial is under way its files are on its worker's disk. A viewer asks
// for them through the database, and the worker reads them beside the agent,
// which so never waits for a viewer. With no viewer, nothing is sent at all.

const (
	// MaxLiveBytes limits one answer.
	MaxLiveBytes = 8 << 20
	// A question for new bytes waits this long for some, and looks this often.
	liveWait, livePoll = 2 * time.Second, 10 * time.Millisecond
	askAgainAfter      = 20 * time.Second
)

// question asks for one of three things.
type question struct {
	Diff bool `json:"diff,omitempty"`
	// Path is in the workspace.
	Path string `json:"path,omitempty"`
	// File is an artifact, of which Length bytes from Offset are wanted. A
	// negative offset counts from its end.
	File   string `json:"file,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	Length int64  `json:"length,omitempty"`
	Wait   bool   `json:"wait,omitempty"`
}

type answer struct {
	// Absent is true if there is no such file, and Ended if no agent is at work.
	Absent, Ended bool
	Problem       string

	Data         []byte
	Offset, Size int64
	Truncated    bool
	Node         workspace.Node
}

// answerViewers answers until stop is called.
func (j *job) answerViewers(ctx context.Context) (stop func()) {
	looking, cancel := context.WithCancel(ctx)
	watcher := j.Store.WatchQuestions(j.trial.ID)
	var group errgroup.Group
	group.SetLimit(32)
	group.Go(func() error {
		for watcher.Wait(looking) {
			questions, _ := j.Store.TakeQuestions(looking, j.trial.ID) // a viewer asks again
			for _, q := range questions {
				group.Go(func() error {
					var encoded bytes.Buffer
					if err := gob.NewEncoder(&encoded).Encode(j.answer(looking, q.Question)); err != nil {
						return err
					}
					sending, cancel := context.WithTimeout(ctx, askAgainAfter/2)
					defer cancel()
					return j.Store.Answer(sending, j.trial.ID, q.ID, encoded.Bytes())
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

func (j *job) answer(ctx context.Context, text json.RawMessage) (a answer) {
	var q question
	err := json.Unmarshal(text, &q)
	switch {
	case err != nil:
	case q.Diff:
		var whole bool
		// A file that changes while it is read fails the capture.
		for range 3 {
			if a.Data, whole, err = j.view.Diff(ctx, MaxLiveBytes); err == nil {
				break
			}
		}
		a.Truncated = !whole
	case q.Path != "":
		a.Node, err = j.view.Browse(q.Path)
	default:
		for deadline := time.Now().Add(liveWait); ; time.Sleep(livePoll) {
			err = j.readOutput(q, &a)
			if !q.Wait || len(a.Data) > 0 || ctx.Err() != nil || time.Now().After(deadline) {
				break
			}
		}
	}
	a.Absent, a.Ended = errors.Is(err, fs.ErrNotExist) && !q.Diff, errors.Is(err, agentrun.ErrNoWorkspace) ||
		ctx.Err() != nil
	if err != nil && !a.Absent && !a.Ended {
		a.Problem = err.Error()
	}
	return a
}

func (j *job) readOutput(q question, a *answer) error {
	f, err := os.OpenInRoot(j.outDir, q.File)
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
	a.Data, err = io.ReadAll(io.NewSectionReader(f, a.Offset, min(q.Length, MaxLiveBytes)))
	return err
}

// ask puts a question to a trial's worker. If that has moved on, the answer says Ended.
func (s *Service) ask(ctx context.Context, t *domain.Trial, q question) (a answer, err error) {
	if !t.Claimed {
		return answer{Absent: true, Ended: true}, nil
	}
	var encoded []byte
	for lost := true; lost; {
		// A worker may fail to store its answer.
		attempt, cancel := context.WithTimeout(ctx, askAgainAfter)
		encoded, err = s.Store.Ask(attempt, t, q)
		lost = err != nil && attempt.Err() != nil && ctx.Err() == nil
		cancel()
	}
	if errors.Is(err, store.ErrNoAnswer) {
		return s.answerFromCheckpoint(ctx, t, q)
	} else if err == nil {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&a)
	}
	if err == nil && a.Problem != "" {
		err = conflict("the workspace cannot be read right now: " + a.Problem)
	}
	return a, err
}

// answerFromCheckpoint stands in for a worker that was lost. No scheduler may come
// to seal its checkpoints, as after the kill of a command.
func (s *Service) answerFromCheckpoint(ctx context.Context, t *domain.Trial, q question) (a answer, err error) {
	file := store.ParkedFile{TrialID: t.ID, Prefix: t.Record.ArtifactPrefix, Name: result.PartialPrefix + q.File}
	a.Data, a.Offset, a.Size, err = s.Store.ReadCheckpoint(ctx, file, q.Offset, min(q.Length, MaxLiveBytes))
	a.Ended, a.Absent = true, errors.Is(err, store.ErrNotFound)
	if a.Absent {
		err = nil
	}
	return a, err
}
