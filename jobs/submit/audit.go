package submit

import (
	"context"
	"slices"

	"assay/jobs/domain"
	"assay/jobs/plan"
	"assay/plugins/sdk"
)

// Audit queues the control agents on a benchmark's tasks. Each trial stores its
// finding as it ends.
func (s *Submitter) Audit(ctx context.Context, benchmark string, patterns []string) ([]*domain.Run, error) {
	p, err := s.Planner.Plan(ctx, domain.RunRequest{Benchmark: benchmark, Tasks: patterns, Agent: plan.NegativeControl})
	if err != nil {
		return nil, err
	}
	p.Settings.Origin = domain.OriginAudit
	solved := *p
	solved.Settings.Request.Agent = plan.PositiveControl
	solved.Tasks = slices.DeleteFunc(slices.Clone(p.Tasks), func(t sdk.Task) bool { return t.Solution == "" })
	solved.Settings.Request.Tasks = nil
	for _, t := range solved.Tasks {
		solved.Settings.Request.Tasks = append(solved.Settings.Request.Tasks, t.Key)
	}

	var runs []*domain.Run
	for _, p := range []*plan.Plan{p, &solved} {
		if len(p.Tasks) > 0 {
			run, err := s.Create(ctx, p, nil, p.Repeated)
			if err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	return runs, nil
}
