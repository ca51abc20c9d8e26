package submit

import (
	"context"
	"math"
	"slices"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/plan"
	"assay/plugins/sdk"
)

// earlierRun is one that an audit has no need to start again.
type earlierRun struct {
	*domain.Run
	finished bool
}

// earlier returns the latest run that was made for the same request as a plan. It returns
// nil if there is none, if one of its tasks has changed since, or if it cannot be finished.
func (s *Submitter) earlier(ctx context.Context, p *plan.Plan) (*earlierRun, error) {
	run, err := s.latest(ctx, p.Settings)
	if run == nil || err != nil {
		return nil, err
	}
	trials, err := s.Store.Trials(ctx, run.ID, 0, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	seen, finished := map[string]bool{}, run.Status.Final()
	for _, t := range trials {
		if !p.Unchanged(t) {
			return nil, nil
		}
		seen[t.Record.TaskKey] = true
		finished = finished && (domain.HasFinding(t.Record) || t.Record.Status == result.Skipped)
	}
	// A pattern may match more tasks by now. Only slips leave some out.
	grown := run.Settings.Origin != domain.OriginSlips &&
		slices.ContainsFunc(p.Tasks, func(t sdk.Task) bool { return !seen[t.Key] })
	if grown || !finished && run.PrunedAt != nil {
		return nil, nil
	}
	return &earlierRun{run, finished}, nil
}

func (s *Submitter) latest(ctx context.Context, want domain.Settings) (*domain.Run, error) {
	filter := domain.RunFilter{Benchmark: want.Request.Benchmark, Agent: want.Request.Agent}
	runs, err := s.Store.Runs(ctx, filter, math.MaxInt64, math.MaxInt32)
	for _, run := range runs {
		if has := run.Settings; !run.Imported && has.Origin == want.Origin && has.Slips == want.Slips &&
			slices.Equal(has.Request.Tasks, want.Request.Tasks) {
			return run, nil
		}
	}
	return nil, err
}

// goOn takes up what is left of a run, whether it was stopped or its process was killed.
func (s *Submitter) goOn(ctx context.Context, run *earlierRun) (*domain.Run, error) {
	if run.finished {
		return run.Run, nil
	}
	if run.StopRequested && !run.Status.Final() {
		// A run cannot be resumed before it has stopped.
		if _, err := s.Scheduler.Stop(ctx, run.ID); err != nil {
			return nil, err
		}
	}
	resumed, err := s.Scheduler.Resume(ctx, run.ID)
	if err != nil {
		// Its last trial may have ended meanwhile.
		if now, _ := s.Store.Run(ctx, run.ID); now != nil && now.Status == domain.RunCompleted {
			return now, nil
		}
	}
	return resumed, err
}
