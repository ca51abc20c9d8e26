package submit

import (
	"bytes"
	"context"
	"fmt"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/jobs/plan"
	"assay/plugins/sdk"
	"assay/plugins/slips"
)

// SlipsAgent is the agent of a run whose patches are slips.
const SlipsAgent = "slips"

// Slips queues a run of reference solutions with one mistake each, on those of the matching tasks whose
// reference an audit has verified. If the same run was left unfinished, that one goes on instead.
func (s *Submitter) Slips(
	ctx context.Context, benchmark string, patterns []string, asked domain.Slips,
) (*domain.Run, error) {
	all, err := s.Planner.PlanTasks(ctx, domain.RunRequest{Benchmark: benchmark, Tasks: patterns, Agent: SlipsAgent})
	if err != nil {
		return nil, err
	}
	all.Settings.Origin, all.Settings.Slips = domain.OriginSlips, asked
	p := narrow(all, all.ReferenceVerified).Distinct()
	if len(p.Tasks) == 0 {
		return nil, domain.Refusef("tasks", "slips need a task whose reference solution an audit has verified, "+
			"and none of the %d is one", len(all.Tasks))
	}
	if earlier, err := s.earlier(ctx, p); err != nil {
		return nil, err
	} else if earlier != nil && !earlier.finished {
		return s.goOn(ctx, earlier)
	}

	made, references, err := s.makeSlips(ctx, p)
	if err != nil {
		return nil, err
	} else if len(made) == 0 {
		return nil, domain.Refusef("tasks", "no slip can be made: the reference solutions change no product code "+
			"in a language that Assay reads")
	}
	rounds := 0
	for _, ofTask := range made {
		rounds = max(rounds, len(ofTask))
	}
	p.Settings.Request.Repeats = &rounds
	// Every task comes once before any twice, so a run cut short is still even.
	return s.Create(ctx, p, nil, func(run *domain.Run) (trials []*domain.Trial, _ error) {
		for round := range rounds {
			for _, task := range p.Tasks {
				if round >= len(made[task.Key]) {
					continue
				}
				t, err := p.Trial(run, task, round+1)
				if err == nil {
					err = s.addSlip(ctx, t, references[task.Key], made[task.Key][round])
				}
				if err != nil {
					return nil, fmt.Errorf("add a slip to %s: %w", task.Key, err)
				}
				trials = append(trials, t)
			}
		}
		return trials, nil
	})
}

// makeSlips returns the slips and the reference solutions, both by task.
func (s *Submitter) makeSlips(
	ctx context.Context, p *plan.Plan,
) (map[string][]slips.Slip, map[string]*library.Reference, error) {
	asked, tasks, references := p.Settings.Slips, p.ByKey(), map[string]*library.Reference{}
	reference := func(task sdk.Task) (*library.Reference, error) {
		return s.Planner.Library.Reference(ctx, p.Repository(task), task, p.Settings.Limits.PatchBytes,
			s.Planner.Progress)
	}
	var keys []string
	for _, task := range p.Tasks {
		keys = append(keys, task.Key)
	}
	made, err := slips.Spread(keys, asked.Count, asked.Seed,
		func(key string, order slips.Order) (_ []slips.Slip, err error) {
			s.Planner.Progress(fmt.Sprintf("%s: making slips [%d/%d]", key, len(order.Taken), asked.Count))
			if references[key], err = reference(tasks[key]); err != nil {
				return nil, err
			}
			return references[key].Slips(ctx, order)
		})
	return made, references, err
}

// addSlip gives a trial its patch, so that no agent has to run.
func (s *Submitter) addSlip(ctx context.Context, t *domain.Trial, reference *library.Reference, slip slips.Slip) error {
	patch, err := reference.With(ctx, slip)
	if err != nil {
		return err
	}
	r := &t.Record
	t.Phase, r.ArtifactPrefix = domain.PhaseEvaluate, artifacts.TryPrefix(r.RunID, r.TaskKey, r.Repeat, 1)
	r.Slip = &result.Slip{Kind: string(slip.Kind), Site: string(slip.Site), Path: slip.Path, Line: slip.Line}
	r.Provenance.PromptSHA256 = nil
	alone, err := s.Objects.Put(ctx, r.ArtifactPrefix, result.SlipFile, bytes.NewReader(slip.Patch))
	if err != nil {
		return err
	}
	r.AddArtifacts(alone)
	return s.Evidence.StorePrediction(ctx, r, patch)
}
