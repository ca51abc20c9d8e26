// Package results reads runs, their trials and their events, and sets runs side by side. It changes nothing.
package results

import (
	"context"
	"math"
	"strconv"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// Reader reads from the database.
type Reader struct{ Store *store.Store }

// List returns a page of runs, newest first, and the cursor of the next page.
func (r *Reader) List(
	ctx context.Context, filter domain.RunFilter, cursor string, limit int,
) (page []*domain.Run, next *string, err error) {
	before, err := domain.ParseCursor(cursor, math.MaxInt64)
	if err != nil {
		return nil, nil, err
	}
	runs, err := r.Store.Runs(ctx, filter, before, limit+1)
	if err != nil {
		return nil, nil, err
	}
	if len(runs) > limit {
		runs, next = runs[:limit], new(strconv.FormatInt(runs[limit-1].Seq, 10))
	}
	return runs, next, nil
}

// Trials returns a page of a run's trials, and the cursor of the next page.
func (r *Reader) Trials(
	ctx context.Context, runID, cursor string, limit int,
) (page []result.Trial, next *string, err error) {
	after, err := domain.ParseCursor(cursor, 0)
	if err != nil {
		return nil, nil, err
	}
	run, err := r.Store.Run(ctx, runID)
	if err != nil {
		return nil, nil, err
	}
	trials, err := r.Store.Trials(ctx, run.ID, after, limit+1)
	if len(trials) > limit {
		trials, next = trials[:limit], new(strconv.Itoa(trials[limit-1].Position))
	}
	page = []result.Trial{}
	for _, t := range trials {
		page = append(page, t.Record)
	}
	return page, next, err
}

// Trial returns one trial's record.
func (r *Reader) Trial(ctx context.Context, id string) (result.Trial, error) {
	t, err := r.Store.Trial(ctx, id)
	if err != nil {
		return result.Trial{}, err
	}
	return t.Record, nil
}

// Run returns one run.
func (r *Reader) Run(ctx context.Context, id string) (*domain.Run, error) {
	return r.Store.Run(ctx, id)
}

// Totals adds up a run's trials.
func (r *Reader) Totals(ctx context.Context, run *domain.Run) (domain.Totals, error) {
	totals, err := r.Store.Totals(ctx, run)
	if err != nil {
		return domain.Totals{}, err
	}
	return totals[0], nil
}
