package submit

import (
	"context"
	"slices"

	"assay/jobs/domain"
	"assay/jobs/plan"
	"assay/plugins/sdk"
)

// Audit queues the control agents on a benchmark's tasks, once for those that are judged alike. Each trial stores its
// finding as it ends. If the same audit was left unfinished, that one goes on instead.
// With keep, a finished one is returned as it is.
func (s *Submitter) Audit(ctx context.Context, benchmark string, patterns []string, keep bool) ([]*domain.Run, error) {
	controls, err := s.planControls(ctx, benchmark, patterns)
	if err != nil {
		return nil, err
	}
	earlier := make([]*earlierRun, len(controls))
	for i, p := range controls {
		if earlier[i], err = s.earlier(ctx, p); err != nil {
			return nil, err
		}
		// A kill can come before the second run is stored.
		keep = keep || earlier[i] == nil && i > 0 || earlier[i] != nil && !earlier[i].finished
	}

	runs := make([]*domain.Run, len(controls))
	for i, p := range controls {
		if keep && earlier[i] != nil {
			runs[i], err = s.goOn(ctx, earlier[i])
		} else {
			runs[i], err = s.Create(ctx, p, nil, p.Repeated)
		}
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// planControls plans the negative control, and the positive one if a task has a solution.
func (s *Submitter) planControls(ctx context.Context, benchmark string, patterns []string) ([]*plan.Plan, error) {
	p, err := s.Planner.Plan(ctx, domain.RunRequest{Benchmark: benchmark, Tasks: patterns, Agent: plan.NegativeControl})
	if err != nil {
		return nil, err
	}
	p.Settings.Origin = domain.OriginAudit
	solved := narrow(p, func(t sdk.Task) bool { return t.Solution != "" })
	if len(solved.Tasks) == 0 {
		return []*plan.Plan{p.Distinct()}, nil
	}
	solved.Settings.Request.Agent = plan.PositiveControl
	return []*plan.Plan{p.Distinct(), solved.Distinct()}, nil
}

// narrow returns a plan for some of another's tasks, which it asks for by their keys.
func narrow(p *plan.Plan, keep func(sdk.Task) bool) *plan.Plan {
	part := *p
	part.Tasks = slices.DeleteFunc(slices.Clone(p.Tasks), func(t sdk.Task) bool { return !keep(t) })
	part.Settings.Request.Tasks = nil
	for _, t := range part.Tasks {
		part.Settings.Request.Tasks = append(part.Settings.Request.Tasks, t.Key)
	}
	return &part
}
