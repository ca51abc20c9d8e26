package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// transaction is what a [Tx] takes part in. It may change several runs.
type transaction struct {
	pgx.Tx
	q           *db.Queries
	afterCommit []func()
}

// AfterCommit has f called only if the change is committed.
func (t *transaction) AfterCommit(f func()) { t.afterCommit = append(t.afterCommit, f) }

func (s *Store) transact(ctx context.Context, body func(*transaction) error) error {
	var t transaction
	err := database.Transact(ctx, s.Pool, func(tx pgx.Tx) error {
		t.Tx, t.q = tx, db.New(tx)
		return body(&t)
	})
	if err != nil {
		return err
	}
	for _, f := range t.afterCommit {
		f()
	}
	return nil
}

// Tx is one change to one run. Changes to Run are saved with it.
type Tx struct {
	*transaction
	Run     *domain.Run
	events  []domain.Event
	deleted bool
}

// Update runs change with the run locked, and tells the run's watchers.
func (s *Store) Update(ctx context.Context, runID string, change func(*Tx) error) error {
	return s.transact(ctx, func(t *transaction) error { return t.update(ctx, runID, change) })
}

func (t *transaction) update(ctx context.Context, runID string, change func(*Tx) error) error {
	run, err := byID(ctx, "run", runID, t.q.LockRun, toRun)
	if err != nil {
		return err
	}
	tx := &Tx{transaction: t, Run: run}
	if err := change(tx); err != nil {
		return err
	}
	return tx.flush(ctx)
}

// flush writes the run and its new events in one round trip.
func (tx *Tx) flush(ctx context.Context) error {
	run, batch := tx.Run, &database.Batch{Tx: tx.Tx}
	q := db.New(batch)
	err := q.SaveRun(ctx, db.SaveRunParams{
		ID:            run.ID,
		Status:        string(run.Status),
		Message:       database.Text(run.Message),
		StopRequested: run.StopRequested,
		LastEvent:     run.LastEvent,
		StartedAt:     run.StartedAt,
		FinishedAt:    run.FinishedAt,
		SpentTokens:   run.SpentTokens,
		SpentUSD:      run.SpentUSD,
		Queue:         run.Queue,
		Owned:         run.Queue != domain.SharedQueue,
		Lease:         domain.LeaseTime,
	})
	for _, e := range tx.events {
		event := db.InsertEventParams{RunID: run.ID, ID: e.ID, Data: database.JSONOf(e)}
		err = errors.Join(err, q.InsertEvent(ctx, event))
	}
	if tx.deleted {
		err = errors.Join(err, q.DeleteRun(ctx, run.ID))
	}
	return errors.Join(err, q.Notify(ctx, run.ID), batch.Send(ctx))
}

// Emit adds an event to the run.
func (tx *Tx) Emit(e domain.Event) {
	tx.Run.LastEvent++
	e.ID, e.Time = tx.Run.LastEvent, time.Now().UTC()
	tx.events = append(tx.events, e)
}

// Delete removes the run with its trials and events.
func (tx *Tx) Delete() { tx.deleted = true }
