package store

import (
	"context"
	"encoding/json"
	"errors"
	"iter"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/deploy/database"
	"assay/jobs/store/db"
)

// Importing calls f while no other process imports.
func (s *Store) Importing(ctx context.Context, f func() error) error {
	return database.Exclusively(ctx, s.Pool, importLock, f)
}

// Import stores an archive's campaign and the given runs of it, all or none.
// Its other runs are here already, and join the campaign if they have none.
func (s *Store) Import(ctx context.Context, a *archive.Archive, runs []archive.Run) error {
	return s.transact(ctx, func(t *transaction) error {
		for _, run := range runs {
			if err := t.importRun(ctx, a, run); err != nil {
				return err
			}
		}
		if a.Campaign == nil {
			return nil
		}
		return t.importCampaign(ctx, a.Campaign, a.Runs)
	})
}

func (t *transaction) importCampaign(ctx context.Context, c *archive.Campaign, runs []archive.Run) error {
	batch := &database.Batch{Tx: t.Tx}
	q := db.New(batch)
	err := q.ImportCampaign(ctx, db.ImportCampaignParams{
		ID:           c.ID,
		Name:         c.Name,
		Request:      database.JSONOf(c.Request),
		BudgetTokens: c.BudgetTokens,
		BudgetUSD:    c.BudgetUSD,
		CreatedAt:    c.CreatedAt,
	})
	for _, run := range runs {
		err = errors.Join(err, q.JoinImportedCampaign(ctx, db.JoinImportedCampaignParams{ID: run.ID, CampaignID: c.ID}))
	}
	return errors.Join(err, batch.Send(ctx))
}

func (t *transaction) importRun(ctx context.Context, a *archive.Archive, run archive.Run) error {
	err := t.q.ImportRun(ctx, db.ImportRunParams{
		ID:          run.ID,
		Status:      run.Status,
		Message:     run.Message,
		Settings:    database.JSONOf(run.Settings),
		Traceparent: run.Traceparent,
		RestartOf:   run.RestartOf,
		SpentTokens: run.SpentTokens,
		SpentUSD:    run.SpentUSD,
		CreatedAt:   run.CreatedAt,
		StartedAt:   run.StartedAt,
		FinishedAt:  run.FinishedAt,
		Evidence:    string(run.Evidence),
	})
	if err != nil {
		return err
	}
	trials := func(add addRow) error {
		return a.Trials(run.ID, func(trial archive.Trial, record *result.Trial) error {
			return add(record.ID, database.JSONOf(trial.Task), database.JSONOf(trial.Record), trial.Phase)
		})
	}
	columns := []string{"run_id", "position", "id", "task", "record", "phase"}
	if _, err := t.copyRows(ctx, "trials", columns, run.ID, trials); err != nil {
		return err
	}
	events := func(add addRow) error {
		return a.Events(run.ID, func(event json.RawMessage) error { return add(database.JSONOf(event)) })
	}
	last, err := t.copyRows(ctx, "events", []string{"run_id", "id", "data"}, run.ID, events)
	if err != nil {
		return err
	}
	return t.q.FinishImport(ctx, db.FinishImportParams{ID: run.ID, LastEvent: last})
}

type addRow func(values ...any) error

// copyRows streams what produce adds into a table whose first columns are the run and a number from 1.
// sqlc's COPY takes a slice, for which a whole archive's rows would have to be in memory.
func (t *transaction) copyRows(
	ctx context.Context, table string, columns []string, runID string, produce func(addRow) error,
) (int64, error) {
	var failed error
	next, stop := iter.Pull(func(yield func([]any) bool) {
		n := 0
		failed = produce(func(values ...any) error {
			n++
			if !yield(append([]any{runID, n}, values...)) {
				return errors.New("the copy ended early")
			}
			return nil
		})
	})
	defer stop()
	return t.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		row, _ := next()
		return row, failed
	}))
}
