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
	"assay/jobs/domain"
)

// The rows here go between the database and an archive as JSON, with whatever
// fields they have.

// importLock is the key of an advisory lock.
const importLock int64 = 0x6173736179_80

// ArchivedRun returns a run's row as an archive has it.
func (s *Store) ArchivedRun(ctx context.Context, id string) (*archive.Run, error) {
	return byID[archive.Run](ctx, s.Pool, "run", `
		SELECT id, status, message, settings, traceparent, restart_of, spent_tokens, spent_usd, created_at, started_at, finished_at,
			coalesce(evidence, CASE WHEN pruned_at IS NULL THEN 'whole' ELSE 'pruned' END) AS evidence
		FROM runs LEFT JOIN imports ON run_id = id WHERE id = $1`, id)
}

// ArchivedCampaign returns a campaign's row as an archive has it.
func (s *Store) ArchivedCampaign(ctx context.Context, id string) (*archive.Campaign, error) {
	return byID[archive.Campaign](ctx, s.Pool, "campaign",
		"SELECT id, name, request, budget_tokens, budget_usd, created_at FROM campaigns WHERE id = $1", id)
}

// eachRow pages through a run's rows, which query numbers from 1 without gaps.
func eachRow[T any](ctx context.Context, s *Store, query, runID string, page int, scan pgx.RowToFunc[T], each func(
	T,
) error) error {
	for after := 0; ; after += page {
		rows, _ := s.Pool.Query(ctx, query, runID, after, page)
		found, err := pgx.CollectRows(rows, scan) // it has the query's error
		for i := 0; err == nil && i < len(found); i++ {
			err = each(found[i])
		}
		if err != nil || len(found) < page {
			return err
		}
	}
}

// ArchivedTrials passes each a run's trials in order.
func (s *Store) ArchivedTrials(ctx context.Context, runID string, each func(archive.Trial) error) error {
	return eachRow(ctx, s,
		"SELECT phase, task, record FROM trials WHERE run_id = $1 AND position > $2 ORDER BY position LIMIT $3",
		runID, 50, pgx.RowToStructByPos[archive.Trial], each)
}

// ArchivedEvents passes each a run's events in order.
func (s *Store) ArchivedEvents(ctx context.Context, runID string, each func(json.RawMessage) error) error {
	return eachRow(ctx, s, "SELECT data FROM events WHERE run_id = $1 AND id > $2 ORDER BY id LIMIT $3", runID, 2000,
		pgx.RowTo[json.RawMessage], each)
}

// Importing calls f while no other process imports.
func (s *Store) Importing(ctx context.Context, f func() error) error {
	return database.Exclusively(ctx, s.Pool, importLock, f)
}

// Import stores an archive's campaign and the given runs of it, all or none.
// Its other runs are here already, and join the campaign if they have none.
func (s *Store) Import(ctx context.Context, a *archive.Archive, runs []archive.Run) error {
	return database.Transact(ctx, s.Pool, func(tx pgx.Tx) error {
		for _, run := range runs {
			if err := importRun(ctx, tx, a, run); err != nil {
				return err
			}
		}
		c := a.Campaign
		if c == nil {
			return nil
		}
		var batch pgx.Batch
		batch.Queue("INSERT INTO campaigns (id, name, request, budget_tokens, budget_usd, created_at) VALUES ($1,"+
			" $2, $3, $4, $5, $6) ON CONFLICT (id) DO NOTHING",
			c.ID, c.Name, jsonb{c.Request}, c.BudgetTokens, c.BudgetUSD, c.CreatedAt)
		for _, run := range a.Runs {
			// A new seq keeps the campaign's order, whichever of its runs came first.
			batch.Queue("UPDATE runs SET campaign_id = $2, seq = DEFAULT WHERE id = $1 AND imported "+
				"AND coalesce(campaign_id, $2) = $2", run.ID, c.ID)
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
}

func importRun(ctx context.Context, tx pgx.Tx, a *archive.Archive, run archive.Run) error {
	_, err := tx.Exec(ctx, `
		WITH run AS (
			INSERT INTO runs (id, status, message, settings, traceparent, restart_of, spent_tokens, spent_usd, created_at, started_at, finished_at,
				queue, imported, pruned_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, true, CASE WHEN $13 <> 'whole' THEN now() END) RETURNING id
		) INSERT INTO imports (run_id, evidence) SELECT id, $13 FROM run`,
		run.ID, run.Status, run.Message, jsonb{run.Settings}, run.Traceparent, run.RestartOf, run.SpentTokens,
		run.SpentUSD,
		run.CreatedAt, run.StartedAt, run.FinishedAt, domain.SharedQueue, string(run.Evidence))
	if err != nil {
		return err
	}
	_, err = copyRows(ctx, tx, "trials", []string{"run_id", "position", "id", "task", "record", "phase"}, run.ID,
		func(add func(...any) error) error {
			return a.Trials(run.ID, func(t archive.Trial, record *result.Trial) error {
				return add(record.ID, jsonb{t.Task}, jsonb{t.Record}, t.Phase)
			})
		})
	if err != nil {
		return err
	}
	events, err := copyRows(ctx, tx, "events", []string{"run_id", "id", "data"}, run.ID,
		func(add func(...any) error) error {
			return a.Events(run.ID, func(event json.RawMessage) error { return add(jsonb{event}) })
		})
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "WITH run AS (UPDATE runs SET last_event = $2 WHERE id = $1 RETURNING id) SELECT "+
		"pg_notify($3, id::text) FROM run", run.ID, events, channel)
	return err
}

// copyRows streams what produce adds into a table whose first columns are the run and a number from 1.
func copyRows(ctx context.Context, tx pgx.Tx, table string, columns []string, runID string, produce func(add func(
	...any,
) error) error) (int64, error) {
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
	return tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		row, _ := next()
		return row, failed
	}))
}
