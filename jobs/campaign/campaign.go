// Package campaign crosses agents, models, setups and prompt modes into runs that take turns and share a budget.
package campaign

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"time"

	"assay/jobs/domain"
	"assay/jobs/evidence"
	"assay/jobs/plan"
	"assay/jobs/scheduler"
	"assay/jobs/store"
)

// Service plans, queues and controls campaigns.
type Service struct {
	Store     *store.Store
	Planner   *plan.Planner
	Scheduler *scheduler.Scheduler
	Evidence  *evidence.Keeper
	Log       *slog.Logger
}

// Campaign is runs over the same tasks, which take turns and share a budget.
type Campaign struct {
	ID           string
	Name         string
	Status       domain.RunStatus
	BudgetTokens *int64
	BudgetUSD    *float64
	domain.Spend
	Runs []*domain.Run
	// Totals has those of each run, with its rates over the tasks that all of them have.
	Totals    []domain.Totals
	CreatedAt time.Time
	LeftOut   []string // Only at creation: what skipRefused left out, and why.
}

// Get returns one campaign.
func (s *Service) Get(ctx context.Context, id string) (Campaign, error) {
	c, err := s.Store.Campaign(ctx, id)
	if err != nil {
		return Campaign{}, err
	}
	v := Campaign{
		ID: c.ID, Name: c.Name, Status: domain.RunCompleted, BudgetTokens: c.BudgetTokens, BudgetUSD: c.BudgetUSD,
		CreatedAt: c.CreatedAt.UTC(),
	}
	runs, err := s.Store.CampaignRuns(ctx, c.ID)
	if err != nil {
		return v, err
	}
	// Its status is the first of these that a run has.
	order := []domain.RunStatus{
		domain.RunRunning, domain.RunQueued, domain.RunPaused, domain.RunStopped, domain.RunCompleted,
	}
	for _, run := range runs {
		v.Add(run.Spend)
		v.Status = order[max(0, min(slices.Index(order, v.Status), slices.Index(order, run.Status)))]
	}
	v.Runs = runs
	v.Totals, err = s.Store.Totals(ctx, runs...)
	return v, err
}

// List returns a page of campaigns, newest first, and the cursor of the next page.
func (s *Service) List(ctx context.Context, cursor string, limit int) (page []Campaign, next *string, err error) {
	before, err := domain.ParseCursor(cursor, math.MaxInt64)
	if err != nil {
		return nil, nil, err
	}
	rows, err := s.Store.Campaigns(ctx, before, limit+1)
	if len(rows) > limit {
		rows, next = rows[:limit], new(strconv.FormatInt(rows[limit-1].Seq, 10))
	}
	page = []Campaign{}
	for _, row := range rows {
		c, err := s.Get(ctx, row.ID)
		if err == nil {
			page = append(page, c)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, nil, err
		}
	}
	return page, next, err
}
