package store

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

const runColumns = `id, seq, status, message, stop_requested, queue, settings, traceparent, restart_of, campaign_id, imported, pruned_at,
	last_event, spent_tokens, spent_usd, created_at, started_at, finished_at`

// Create stores a run and its trials. A run that is not on [SharedQueue]
// lives only while [Store.RenewOwner] is called.
func (s *Store) Create(ctx context.Context, run *domain.Run, trials []*domain.Trial) error {
	return s.transact(ctx, func(inner *transaction) error {
		if err := create(ctx, inner, run, trials); err != nil {
			return err
		}
		return analyze(ctx, inner, len(trials))
	})
}

// analyze tells the planner of many new trials. Until autovacuum did, the
// queries for the few that hold a lease would each read the whole table.
func analyze(ctx context.Context, inner pgx.Tx, added int) error {
	if added < 200 {
		return nil
	}
	_, err := inner.Exec(ctx,
		"ANALYZE (SKIP_LOCKED) trials (run_id, position, status, claimed, lease_expires_at, worker)")
	return err
}

func create(ctx context.Context, inner *transaction, run *domain.Run, trials []*domain.Trial) error {
	_, err := inner.Exec(ctx, `
		INSERT INTO runs (id, status, queue, settings, traceparent, restart_of, owner_expires_at, campaign_id, agent_needs, evaluator_needs)
		VALUES ($1, $2, $3, $4, $5, $6, CASE WHEN $7 THEN clock_timestamp() + $8 END, $9, $10, $11)`,
		run.ID, run.Status, run.Queue, jsonb{run.Settings}, run.Traceparent, run.RestartOf,
		run.Queue != domain.SharedQueue,
		domain.LeaseTime,
		run.CampaignID, run.Settings.Needs(domain.OfferAgent), run.Settings.Needs(domain.OfferEvaluator))
	if err != nil {
		return err
	}
	_, err = inner.CopyFrom(ctx, pgx.Identifier{"trials"}, []string{
		"id", "run_id", "position", "task", "record", "phase",
	},
		pgx.CopyFromSlice(len(trials), func(i int) ([]any, error) {
			t := trials[i]
			return []any{t.ID, run.ID, t.Position, jsonb{t.Task}, jsonb{t.Record}, t.Phase}, nil
		}))
	if err != nil {
		return err
	}
	return update(ctx, inner, run.ID, func(tx *Tx) error {
		tx.SetStatus(run.Status)
		*run = *tx.Run
		return nil
	})
}

// Run returns one run.
func (s *Store) Run(ctx context.Context, id string) (*domain.Run, error) {
	return byID[domain.Run](ctx, s.Pool, "run", "SELECT "+runColumns+" FROM runs WHERE id = $1", id)
}

// Counts tallies the trials of runs, by run id.
func (s *Store) Counts(ctx context.Context, runIDs []string) (map[string]domain.Counts, error) {
	type row struct {
		RunID string
		domain.Counts
	}
	rows, err := all[row](ctx, s.Pool, `
		SELECT run_id, count(*) AS planned,
			count(*) FILTER (WHERE status = 'queued') AS queued,
			count(*) FILTER (WHERE status IN ('running', 'evaluating')) AS active,
			count(*) FILTER (WHERE status = 'judged') AS judged,
			count(*) FILTER (WHERE status = 'error') AS error,
			count(*) FILTER (WHERE status = 'skipped') AS skipped,
			count(*) FILTER (WHERE status = 'stopped') AS stopped,
			count(*) FILTER (WHERE passed) AS passed,
			count(*) FILTER (WHERE performed) AS performed,
			count(*) FILTER (WHERE preserved) AS preserved,
			count(*) FILTER (WHERE verified) AS verified,
			count(*) FILTER (WHERE status = 'judged' AND verified IS NULL) AS unmeasured,
			count(*) FILTER (WHERE try > 1) AS retried
		FROM trials WHERE run_id = ANY($1) GROUP BY run_id`, runIDs)
	counts := map[string]domain.Counts{}
	for _, r := range rows {
		counts[r.RunID] = r.Counts
	}
	return counts, err
}

// Book brings a run's account up to the total that the job of t's epoch has
// spent. It needs no lease: the money is gone whoever holds that.
func (s *Store) Book(ctx context.Context, t *domain.Trial, total domain.Spend) error {
	return s.Update(ctx, t.RunID, func(tx *Tx) error {
		var before domain.Spend
		err := tx.QueryRow(ctx, "SELECT spent_tokens, spent_usd FROM spending WHERE trial_id = $1 AND epoch = $2",
			t.ID, t.Epoch).
			Scan(&before.SpentTokens, &before.SpentUSD)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		tx.Run.Add(total.Beyond(before))
		_, err = tx.Exec(ctx, `INSERT INTO spending VALUES ($1, $2, $3, $4)
			ON CONFLICT (trial_id, epoch) DO UPDATE SET spent_tokens = $3, spent_usd = $4`,
			t.ID, t.Epoch, max(before.SpentTokens, total.SpentTokens), max(before.SpentUSD, total.SpentUSD))
		return err
	})
}

// Events returns a run's events whose id is above after.
func (s *Store) Events(ctx context.Context, runID string, after int64, limit int) ([]domain.Event, error) {
	rows, err := s.Pool.Query(ctx, "SELECT data FROM events WHERE run_id = $1 AND id > $2 ORDER BY id LIMIT $3",
		runID, after, limit)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowTo[domain.Event])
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
	return s.transact(ctx, func(inner *transaction) error { return update(ctx, inner, runID, change) })
}

func update(ctx context.Context, inner *transaction, runID string, change func(*Tx) error) error {
	run, err := byID[domain.Run](ctx, inner, "run",
		"SELECT "+runColumns+" FROM runs WHERE id = $1 FOR NO KEY UPDATE", runID)
	if err != nil {
		return err
	}
	tx := &Tx{transaction: inner, Run: run}
	if err := change(tx); err != nil {
		return err
	}

	var batch pgx.Batch
	for _, e := range tx.events {
		batch.Queue("INSERT INTO events (run_id, id, data) VALUES ($1, $2, $3)", run.ID, e.ID, jsonb{e})
	}
	batch.Queue(
		`UPDATE runs SET status = $2, message = $3, stop_requested = $4, last_event = $5, started_at = $6, finished_at = $7,
			spent_tokens = $8, spent_usd = $9, queue = $10,
			owner_expires_at = CASE WHEN queue = $10 THEN owner_expires_at WHEN $11 THEN now() + $12 END
		WHERE id = $1`, run.ID, run.Status, run.Message, run.StopRequested, run.LastEvent, run.StartedAt,
		run.FinishedAt,
		run.SpentTokens, run.SpentUSD, run.Queue, run.Queue != domain.SharedQueue, domain.LeaseTime)
	if tx.deleted {
		batch.Queue("DELETE FROM runs WHERE id = $1", run.ID)
	}
	batch.Queue("SELECT pg_notify($1, $2)", channel, run.ID)
	return inner.SendBatch(ctx, &batch).Close()
}

// Emit adds an event to the run.
func (tx *Tx) Emit(e domain.Event) {
	tx.Run.LastEvent++
	e.ID, e.Time = tx.Run.LastEvent, time.Now().UTC()
	tx.events = append(tx.events, e)
}

// SetStatus moves the run to a status.
func (tx *Tx) SetStatus(status domain.RunStatus) {
	now := time.Now().UTC()
	tx.Run.Status = status
	if status == domain.RunRunning && tx.Run.StartedAt == nil {
		tx.Run.StartedAt = &now
	} else if status.Final() {
		tx.Run.FinishedAt = &now
	}
	tx.Emit(domain.Event{Type: domain.EventRun, Status: string(status), Message: tx.Run.Message})
}

// Delete removes the run with its trials and events.
func (tx *Tx) Delete() { tx.deleted = true }

// Reopen queues the stopped trials that never began, and returns the other
// trials that were stopped or are in error. If no agent may run, it leaves out
// those that need one.
func (tx *Tx) Reopen(ctx context.Context, agents bool) ([]*domain.Trial, error) {
	const unfinished = "run_id = $1 AND status IN ('stopped', 'error') AND ($2 OR phase = 'evaluate')"
	waiting := map[string]any{"status": result.Queued, "message": "", "finishedAt": nil}
	_, err := tx.Exec(ctx, "UPDATE trials SET record = record || $3 WHERE try = 0 AND "+unfinished, tx.Run.ID,
		agents, jsonb{waiting})
	if err != nil {
		return nil, err
	}
	return all[domain.Trial](ctx, tx, selectTrials+"WHERE "+unfinished, tx.Run.ID, agents)
}

// StopWaiting ends every trial that no worker has claimed.
func (tx *Tx) StopWaiting(ctx context.Context) error { return tx.stop(ctx, "NOT claimed") }

// StopUnpaid ends every trial that waits for its agent.
func (tx *Tx) StopUnpaid(ctx context.Context) error {
	return tx.stop(ctx, "lease_expires_at IS NULL AND phase = 'baseline'")
}

func (tx *Tx) stop(ctx context.Context, which string) error {
	ending := map[string]any{"status": result.Stopped, "message": domain.StoppedMessage, "finishedAt": time.Now().UTC()}
	_, err := tx.Exec(ctx, `UPDATE trials SET record = record || $2, lease_expires_at = NULL, epoch = epoch + 1
		WHERE run_id = $1 AND `+isOpen+" AND "+which, tx.Run.ID, jsonb{ending})
	return err
}

// Runs returns the matching runs whose Seq is below before, newest first.
func (s *Store) Runs(ctx context.Context, f domain.RunFilter, before int64, limit int) ([]*domain.Run, error) {
	if text := f.Search + f.Benchmark + f.Agent + f.Campaign; strings.ContainsRune(text, 0) || !utf8.ValidString(text) {
		return nil, nil // no stored text holds that
	}
	return all[domain.Run](ctx, s.Pool, "SELECT "+runColumns+` FROM runs WHERE seq < $1
		AND $3 IN ('', status) AND ($4 = '' OR settings #>> '{request,benchmark}' = $4) AND ($5 = '' OR settings #>> '{request,agent}' = $5)
		AND ($6 = '' OR campaign_id::text = $6)
		AND NOT EXISTS (SELECT FROM unnest($7::text[]) word WHERE strpos(lower(concat_ws(' ', id,
			settings #>> '{request,benchmark}', settings #>> '{request,agent}', settings #>> '{request,provider}', settings #>> '{request,model}',
			settings #>> '{request,setup}', (SELECT name FROM campaigns c WHERE c.id = campaign_id))), lower(word)) = 0)
		ORDER BY seq DESC LIMIT $2`, before, limit, f.Status, f.Benchmark, f.Agent, f.Campaign,
		strings.Fields(f.Search))
}
