package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// Artifact opens one of a trial's files. One that its worker is still writing has no SHA256.
func (s *Service) Artifact(ctx context.Context, trialID, name string) (result.Artifact, io.ReadSeekCloser, error) {
	t, err := s.Store.Trial(ctx, trialID)
	if err != nil {
		return result.Artifact{}, nil, err
	}
	if _, stored := t.Record.Artifact(name); !stored && t.Claimed {
		a, err := s.ask(ctx, t, question{File: name})
		if err != nil || !a.Absent {
			file := &liveFile{ctx: ctx, service: s, trial: t, name: name}
			return result.Artifact{Name: name, Size: a.Size}, nopCloser{io.NewSectionReader(file, 0, a.Size)}, err
		}
		if t, err = s.Store.Trial(ctx, trialID); err != nil {
			return result.Artifact{}, nil, err
		}
	}
	return s.stored(ctx, t.Record, name)
}

// EarlierArtifact opens a file of one of a trial's earlier tries.
func (s *Service) EarlierArtifact(
	ctx context.Context, trialID string, try int, name string,
) (result.Artifact, io.ReadSeekCloser, error) {
	r, err := s.Trial(ctx, trialID)
	for _, earlier := range r.EarlierTries {
		if earlier.Try == try {
			return s.stored(ctx, atTry(r, earlier), name)
		}
	}
	return result.Artifact{}, nil, cmp.Or(err, fmt.Errorf("the earlier try %d: %w", try, store.ErrNotFound))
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

func (s *Service) stored(ctx context.Context, r result.Trial, name string) (result.Artifact, io.ReadSeekCloser, error) {
	a, ok := wholeOrPartial(r, name)
	if !ok {
		names := []string{}
		for _, a := range r.Artifacts {
			names = append(names, a.Name)
		}
		err := fmt.Errorf("artifact %.100q: %w; this %s trial has: [%s]", name, store.ErrNotFound, r.Status,
			strings.Join(names, ", "))
		if earlier, ok := lastTryWith(r, name); ok {
			err = fmt.Errorf("%w. Its earlier try %d has one: assay artifact --try %[2]d", err, earlier.Try)
		}
		return a, nil, err
	}
	var body io.ReadSeekCloser
	err := s.unparkFor(ctx, r.ArtifactPrefix, func() (err error) {
		body, err = s.Objects.Seekable(ctx, r.ArtifactPrefix, a.Name)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("artifact %q: %w in the object store; it was pruned, or left out of an archive",
			name, store.ErrNotFound)
	}
	return a, body, err
}

type nopCloser struct{ io.ReadSeeker }

func (nopCloser) Close() error { return nil }

// liveFile reads an artifact from the worker that is writing it, or from the
// object store once it is there.
type liveFile struct {
	ctx     context.Context
	service *Service
	trial   *domain.Trial
	name    string
	last    answer
}

func (f *liveFile) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		if at := offset + int64(n) - f.last.Offset; at >= 0 && at < int64(len(f.last.Data)) {
			n += copy(p[n:], f.last.Data[at:])
		} else {
			err = f.fetch(offset + int64(n))
		}
	}
	return n, err
}

func (f *liveFile) fetch(offset int64) (err error) {
	const step = 1 << 20
	f.last, err = f.service.ask(f.ctx, f.trial, question{File: f.name, Offset: offset, Length: step})
	if err != nil || len(f.last.Data) > 0 {
		return err
	}
	now, err := f.service.afterPhase(f.ctx, f.trial)
	if err != nil {
		return err
	}
	_, body, err := f.service.stored(f.ctx, now.Record, f.name)
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err = body.Seek(offset, io.SeekStart); err == nil {
		f.last.Offset = offset
		f.last.Data, err = io.ReadAll(io.LimitReader(body, step))
	}
	if err == nil && len(f.last.Data) == 0 {
		err = io.ErrUnexpectedEOF
	}
	return err
}

// afterPhase returns a trial once its worker has stored what its phase left.
func (s *Service) afterPhase(ctx context.Context, t *domain.Trial) (*domain.Trial, error) {
	return await(ctx, s, func() (*domain.Trial, bool, error) {
		now, err := s.Store.Trial(ctx, t.ID)
		return now, err == nil && (now.Epoch != t.Epoch || !now.Claimed), err
	})
}

// TerminalChunk is a piece of an agent's terminal.
type TerminalChunk struct {
	Offset  int64  `json:"offset" doc:"Where in terminal.log its data starts. The event's id is where it ends."`
	Data    []byte `json:"data"`
	Session string `json:"session" doc:"It changes if the agent starts again after a fault. What came before is then void; ask again from 0."`
	Ended   bool   `json:"ended" doc:"This is the last event."`
}

// Terminal passes send an agent's terminal from an offset on, until the agent
// has ended. A negative offset counts from the present end. While it waits, it
// sends an empty chunk now and then.
func (s *Service) Terminal(ctx context.Context, trialID string, offset int64, send func(TerminalChunk) error) error {
	const chunkBytes = 256 << 10
	var watcher *store.Watcher
	for session := ""; ; {
		t, err := s.Store.Trial(ctx, trialID)
		if err != nil {
			return err
		}
		if watcher == nil {
			watcher = s.Store.Watch(t.RunID)
			defer watcher.Close()
		}
		if started := t.Record.StartedAt; started != nil {
			if now := started.Format(time.RFC3339Nano); session != "" && session != now {
				session, offset = now, 0
			} else {
				session = now
			}
		}
		if _, ok := t.Record.Artifact(result.TerminalFile); ok || t.Record.Status.Final() ||
			t.Phase == domain.PhaseEvaluate {
			return s.storedTerminal(ctx, t.Record, TerminalChunk{
				Offset: offset, Session: session, Data: make([]byte, chunkBytes),
			}, send)
		}
		a := answer{Ended: true}
		if t.Phase == domain.PhaseAgent {
			a, err = s.ask(ctx, t, question{File: result.TerminalFile, Offset: offset, Length: chunkBytes, Wait: true})
			if err != nil {
				return err
			}
		}
		if len(a.Data) > 0 {
			offset = a.Offset
		}
		if err := send(TerminalChunk{Offset: max(0, offset), Data: append([]byte{},
			a.Data...), Session: session}); err != nil {
			return err
		}
		offset += int64(len(a.Data))
		if a.Ended && !watcher.Wait(ctx) {
			return ctx.Err()
		}
	}
}

// storedTerminal sends the rest, through chunk's buffer. A trial that ended
// before its agent started again has the terminal of an earlier try.
func (s *Service) storedTerminal(ctx context.Context, r result.Trial, chunk TerminalChunk, send func(
	TerminalChunk,
) error) error {
	r, _ = lastTryWith(r, result.TerminalFile)
	a, body, err := s.stored(ctx, r, result.TerminalFile)
	if errors.Is(err, store.ErrNotFound) {
		return send(TerminalChunk{Data: []byte{}, Session: chunk.Session, Ended: true})
	} else if err != nil {
		return err
	}
	defer body.Close()
	if chunk.Offset < 0 {
		chunk.Offset = max(0, a.Size+chunk.Offset)
	}
	chunk.Offset = min(chunk.Offset, a.Size)
	if chunk.Offset < a.Size {
		_, err = body.Seek(chunk.Offset, io.SeekStart)
	}
	for buffer := chunk.Data; err == nil && !chunk.Ended; chunk.Offset += int64(len(chunk.Data)) {
		chunk.Data = buffer[:min(int64(len(buffer)), a.Size-chunk.Offset)]
		chunk.Ended = chunk.Offset+int64(len(chunk.Data)) == a.Size
		if _, err = io.ReadFull(body, chunk.Data); err == nil {
			err = send(chunk)
		}
	}
	return err
}
