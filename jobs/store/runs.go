package store

import (
	"context"
	"strings"
	"unicode/utf8"

	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// analyzeFrom is the number of new trials at which the planner is told of them. Until
// autovacuum told it, each query for the few that hold a lease would read the whole table.
const analyzeFrom = 200

// Create stores a run and its trials. A run that is not on [domain.SharedQueue]
// lives only while [Store.RenewOwner] is called.
func (s *Store) Create(ctx context.Context, run *domain.Run, trials []*domain.Trial) error {
	return s.CreateAll(ctx, []*domain.Run{run}, [][]*domain.Trial{trials})
}

// CreateAll stores several runs with their trials, or none of them.
func (s *Store) CreateAll(ctx context.Context, runs []*domain.Run, trials [][]*domain.Trial) error {
	return s.transact(ctx, func(t *transaction) error { return t.createRuns(ctx, runs, trials) })
}

func (t *transaction) createRuns(ctx context.Context, runs []*domain.Run, trials [][]*domain.Trial) error {
	added := 0
	for i, run := range runs {
		if err := t.createRun(ctx, run, trials[i]); err != nil {
			return err
		}
		added += len(trials[i])
	}
	if added < analyzeFrom {
		return nil
	}
	return t.q.AnalyzeTrials(ctx)
}

func (t *transaction) createRun(ctx context.Context, run *domain.Run, trials []*domain.Trial) error {
	err := t.q.InsertRun(ctx, db.InsertRunParams{
		ID:             run.ID,
		Status:         string(run.Status),
		Queue:          run.Queue,
		Settings:       database.JSONOf(run.Settings),
		Traceparent:    run.Traceparent,
		RestartOf:      run.RestartOf,
		CampaignID:     run.CampaignID,
		AgentNeeds:     run.Settings.Needs(domain.OfferAgent),
		EvaluatorNeeds: run.Settings.Needs(domain.OfferEvaluator),
		Owned:          run.Queue != domain.SharedQueue,
		Lease:          domain.LeaseTime,
	})
	if err != nil {
		return err
	}
	rows := make([]db.InsertTrialsParams, len(trials))
	for i, trial := range trials {
		rows[i] = db.InsertTrialsParams{
			ID:       trial.ID,
			RunID:    run.ID,
			Position: trial.Position,
			Task:     database.JSONOf(&trial.Task),
			Record:   database.JSONOf(&trial.Record),
			Phase:    string(trial.Phase),
		}
	}
	if _, err := t.q.InsertTrials(ctx, rows); err != nil {
		return err
	}
	return t.update(ctx, run.ID, func(tx *Tx) error {
		tx.Emit(domain.Event{Type: domain.EventRun, Status: string(run.Status)})
		*run = *tx.Run
		return nil
	})
}

// Run returns one run.
func (s *Store) Run(ctx context.Context, id string) (*domain.Run, error) {
	return byID(ctx, "run", id, s.q.Run, toRun)
}

// Runs returns the matching runs whose Seq is below before, newest first.
func (s *Store) Runs(ctx context.Context, f domain.RunFilter, before int64, limit int) ([]*domain.Run, error) {
	if text := f.Search + f.Benchmark + f.Agent + f.Campaign; strings.ContainsRune(text, 0) || !utf8.ValidString(text) {
		return nil, nil // Postgres refuses such text, so no run has it
	}
	return each(toRun)(s.q.Runs(ctx, db.RunsParams{
		Before:    before,
		Status:    f.Status,
		Benchmark: f.Benchmark,
		Agent:     f.Agent,
		Campaign:  f.Campaign,
		Words:     strings.Fields(f.Search),
		MaxRows:   int64(limit),
	}))
}

// Events returns a run's events whose id is above after.
func (s *Store) Events(ctx context.Context, runID string, after int64, limit int) ([]domain.Event, error) {
	decode := func(data database.JSON) (e domain.Event, err error) {
		err = data.Decode(&e)
		return e, err
	}
	return each(decode)(s.q.Events(ctx, db.EventsParams{RunID: runID, After: after, MaxRows: int64(limit)}))
}
