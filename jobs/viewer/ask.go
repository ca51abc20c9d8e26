package viewer

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"time"

	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// While a trial is under way its files are on its worker's disk. A viewer asks
// for them through the database, and the worker reads them beside the agent,
// so the agent never waits for a viewer. With no viewer, nothing is sent at all.

const (
	// maxLiveBytes limits one answer.
	maxLiveBytes = 8 << 20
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

// ask puts a question to a trial's worker. If that has moved on, the answer says Ended.
func (v *Viewer) ask(ctx context.Context, t *domain.Trial, q question) (a answer, err error) {
	if !t.Claimed {
		return answer{Absent: true, Ended: true}, nil
	}
	var encoded []byte
	for lost := true; lost; {
		// A worker may fail to store its answer.
		attempt, cancel := context.WithTimeout(ctx, askAgainAfter)
		encoded, err = v.Store.Ask(attempt, t, q)
		lost = err != nil && attempt.Err() != nil && ctx.Err() == nil
		cancel()
	}
	if errors.Is(err, store.ErrNoAnswer) {
		return v.answerFromCheckpoint(ctx, t, q)
	} else if err == nil {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&a)
	}
	if err == nil && a.Problem != "" {
		err = domain.Conflict("the workspace cannot be read right now: " + a.Problem)
	}
	return a, err
}

// answerFromCheckpoint stands in for a worker that was lost. No scheduler may come
// to seal its checkpoints, as after the kill of a command.
func (v *Viewer) answerFromCheckpoint(ctx context.Context, t *domain.Trial, q question) (a answer, err error) {
	file := store.ParkedFile{TrialID: t.ID, Prefix: t.Record.ArtifactPrefix, Name: result.PartialPrefix + q.File}
	a.Data, a.Offset, a.Size, err = v.Store.ReadCheckpoint(ctx, file, q.Offset, min(q.Length, maxLiveBytes))
	a.Ended, a.Absent = true, errors.Is(err, store.ErrNotFound)
	if a.Absent {
		err = nil
	}
	return a, err
}
