package viewer

import (
	"context"
	"errors"
	"io"
	"time"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// TerminalChunk is a piece of an agent's terminal.
type TerminalChunk struct {
	Offset int64 // Where in terminal.log its data starts. The event's id is where it ends.
	Data   []byte
	// Session changes if the agent starts again after a fault. What came before is then void; ask again from 0.
	Session string
	Ended   bool
}

// Terminal passes send an agent's terminal from an offset on, until the agent
// has ended. A negative offset counts from the present end. While it waits, it
// sends an empty chunk now and then.
func (v *Viewer) Terminal(ctx context.Context, trialID string, offset int64, send func(TerminalChunk) error) error {
	const chunkBytes = 256 << 10
	var watcher *store.Watcher
	for session := ""; ; {
		t, err := v.Store.Trial(ctx, trialID)
		if err != nil {
			return err
		}
		if watcher == nil {
			watcher = v.Store.Watch(t.RunID)
			defer watcher.Close()
		}
		if started := t.Record.StartedAt; started != nil {
			now := started.Format(time.RFC3339Nano)
			if session != "" && session != now {
				offset = 0
			}
			session = now
		}
		_, stored := t.Record.Artifact(result.TerminalFile)
		if stored || t.Record.Status.Final() || t.Phase == domain.PhaseEvaluate {
			return v.storedTerminal(ctx, t.Record, TerminalChunk{
				Offset: offset, Session: session, Data: make([]byte, chunkBytes),
			}, send)
		}
		a := answer{Ended: true}
		if t.Phase == domain.PhaseAgent {
			a, err = v.ask(ctx, t, question{File: result.TerminalFile, Offset: offset, Length: chunkBytes, Wait: true})
			if err != nil {
				return err
			}
		}
		if len(a.Data) > 0 {
			offset = a.Offset
		}
		chunk := TerminalChunk{Offset: max(0, offset), Data: append([]byte{}, a.Data...), Session: session}
		if err := send(chunk); err != nil {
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
func (v *Viewer) storedTerminal(
	ctx context.Context, r result.Trial, chunk TerminalChunk, send func(TerminalChunk) error,
) error {
	r, _ = lastTryWith(r, result.TerminalFile)
	a, body, err := v.stored(ctx, r, result.TerminalFile)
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
