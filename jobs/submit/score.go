package submit

import (
	"context"
	"fmt"
	"io"
	"strings"

	"assay/artifacts"
	"assay/jobs/domain"
	"assay/jobs/plan"
	"assay/jobs/predictions"
	"assay/plugins/sdk"
)

// PredictionsAgent is the agent of a run whose patches were made elsewhere.
const PredictionsAgent = "predictions"

// Score queues a run for each model in a predictions file, to judge its patches.
func (s *Submitter) Score(
	ctx context.Context, benchmark string, stages []string, file io.Reader,
) ([]*domain.Run, error) {
	given, err := predictions.Read(file)
	if err != nil {
		return nil, domain.Refuse("predictions", err)
	} else if len(given) > domain.MaxTrials {
		return nil, domain.Refusef("predictions", "the file has %d predictions; the limit is %d",
			len(given), domain.MaxTrials)
	}
	p, err := s.Planner.PlanTasks(ctx, domain.RunRequest{Benchmark: benchmark, Agent: PredictionsAgent, Stages: stages})
	if err != nil {
		return nil, err
	}
	tasks := p.ByKey()
	if err := checkIDs(given, tasks, p.Tasks); err != nil {
		return nil, err
	}
	p.Settings.Origin = domain.OriginScore
	identify := func(g predictions.Prediction) (model, task string) { return g.Model, g.ID }
	return createPerModel(ctx, s, p, given, identify,
		func(p *plan.Plan, run *domain.Run, g predictions.Prediction, repeat int) (*domain.Trial, error) {
			t, err := p.Trial(run, tasks[g.ID], repeat)
			if err != nil {
				return nil, err
			}
			t.Phase, t.Record.ArtifactPrefix = domain.PhaseEvaluate, artifacts.TryPrefix(run.ID, g.ID, repeat, 1)
			return t, s.Evidence.StorePrediction(ctx, &t.Record, g.Patch)
		})
}

func checkIDs(given []predictions.Prediction, known map[string]sdk.Task, tasks []sdk.Task) error {
	const most = 10
	var problems []string
	for _, g := range given {
		if _, ok := known[g.ID]; ok {
			continue
		}
		if len(problems) == most {
			problems = append(problems, "and more")
			break
		}
		var near []string
		for _, t := range tasks {
			if len(near) < 3 && strings.Contains(t.Key, g.ID) {
				near = append(near, t.Key)
			}
		}
		hint := "assay tasks lists the valid ones, such as " + tasks[0].Key
		if len(near) > 0 {
			hint = "did you mean " + strings.Join(near, " or ") + "?"
		}
		problems = append(problems, fmt.Sprintf("line %d: unknown instance_id %.100q; %s", g.Line, g.ID, hint))
	}
	if len(problems) > 0 {
		return domain.Refusef("predictions", "%s", strings.Join(problems, "\n"))
	}
	return nil
}
