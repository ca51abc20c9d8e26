// Package submit queues runs: from a request, from patches made elsewhere, from an earlier run, or for an audit.
package submit

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"assay/agentrun/sandbox"
	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/evidence"
	"assay/jobs/plan"
	"assay/jobs/scheduler"
	"assay/jobs/store"
)

// Submitter queues runs. Its methods return a [domain.Refusal] for one that cannot work.
type Submitter struct {
	Planner   *plan.Planner
	Store     *store.Store
	Objects   *artifacts.Store
	Evidence  *evidence.Keeper
	Scheduler *scheduler.Scheduler
	// Isolation is this process's sandbox.
	Isolation sandbox.Isolation
	Log       *slog.Logger
}

// Submit queues a run.
func (s *Submitter) Submit(ctx context.Context, req domain.RunRequest) (*domain.Run, error) {
	return s.submit(ctx, req, nil)
}

func (s *Submitter) submit(ctx context.Context, req domain.RunRequest, restartOf *string) (*domain.Run, error) {
	p, err := s.Planner.Review(ctx, req)
	if err != nil {
		return nil, err
	}
	refused, err := s.Planner.Preflight(ctx, domain.Allowance{}, p)
	if err != nil {
		return nil, err
	} else if refused[p] != nil {
		return nil, refused[p]
	}
	return s.Create(ctx, p, restartOf, p.Repeated)
}

// Restart submits an ended run's request again, as a new run. The old one stays.
// Where it has no agent, that is [Submitter.Rescore], which may give several.
func (s *Submitter) Restart(ctx context.Context, id string) ([]*domain.Run, error) {
	run, err := s.ended(ctx, id)
	if err != nil {
		return nil, err
	}
	if run.Imported {
		return nil, domain.ErrImported
	} else if run.Settings.Origin.Given() {
		return s.Rescore(ctx, id, nil)
	}
	req := run.Settings.Request
	if run.CampaignID != nil && req.Provider != "" {
		// The new run is outside the campaign, and must not be without a limit for that.
		c, err := s.Store.Campaign(ctx, *run.CampaignID)
		if err != nil {
			return nil, err
		}
		budget := result.OrZero(req.Budget)
		budget.RunTokens, budget.RunUSD, req.Budget = c.BudgetTokens, c.BudgetUSD, &budget
	}
	restarted, err := s.submit(ctx, req, &run.ID)
	return []*domain.Run{restarted}, err
}

// Create stores a run with the trials that build makes. build may put objects
// under the run's prefix; they are removed if the run is not stored.
func (s *Submitter) Create(
	ctx context.Context, p *plan.Plan, restartOf *string, build func(*domain.Run) ([]*domain.Trial, error),
) (*domain.Run, error) {
	run, trials, err := p.Build(ctx, build)
	if err != nil {
		return nil, errors.Join(err, s.Objects.DeletePrefix(context.WithoutCancel(ctx), artifacts.RunPrefix(run.ID)))
	}
	run.RestartOf = restartOf
	// The objects stay if this fails, since the commit may have gone through.
	if err := s.Store.Create(ctx, run, trials); err != nil {
		return nil, fmt.Errorf("store the run: %w", err)
	}
	s.logQueued(ctx, run, len(trials))
	return run, nil
}

func (s *Submitter) logQueued(ctx context.Context, run *domain.Run, trials int) {
	req := run.Settings.Request
	s.Log.InfoContext(ctx, "run queued",
		"run", run.ID, "benchmark", req.Benchmark, "agent", req.Agent, "trials", trials)
}

func (s *Submitter) ended(ctx context.Context, id string) (*domain.Run, error) {
	run, err := s.Store.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	return run, run.RequireEnded()
}
