package submit

import (
	"context"
	"errors"
	"fmt"

	"assay/artifacts"
	"assay/jobs/domain"
	"assay/jobs/plan"
)

// maxModels catches a file that gives each prediction a name of its own.
const maxModels = 100

// createPerModel stores a run for each model that made some of the patches, since
// a run is one arm of a comparison.
//
// identify gives a patch's model and task. build makes its trial, and may put
// objects under the run's prefix. A model's patches for one task are its repeats.
func createPerModel[Patch any](ctx context.Context, s *Submitter, p *plan.Plan, patches []Patch,
	identify func(Patch) (model, task string),
	build func(p *plan.Plan, run *domain.Run, patch Patch, repeat int) (*domain.Trial, error),
) ([]*domain.Run, error) {
	var models []string
	made := map[string][]Patch{}
	for _, patch := range patches {
		model, _ := identify(patch)
		made[model] = append(made[model], patch)
		if len(made[model]) == 1 {
			models = append(models, model)
		}
	}
	if len(models) > maxModels {
		return nil, domain.Refusef("predictions",
			"model_name_or_path has %d different values, and each would get a run; the limit is %d",
			len(models), maxModels)
	}

	runs, trials := make([]*domain.Run, len(models)), make([][]*domain.Trial, len(models))
	for i, model := range models {
		own := *p
		req := &own.Settings.Request
		req.Model, req.Tasks, req.Repeats = model, nil, new(1)
		seen, repeats := map[string]int{}, make([]int, len(made[model]))
		for n, patch := range made[model] {
			_, task := identify(patch)
			seen[task]++
			if seen[task] == 1 {
				req.Tasks = append(req.Tasks, task)
			}
			repeats[n], *req.Repeats = seen[task], max(*req.Repeats, seen[task])
		}
		var err error
		runs[i], trials[i], err = own.Build(ctx, func(run *domain.Run) (built []*domain.Trial, _ error) {
			for n, patch := range made[model] {
				t, err := build(&own, run, patch, repeats[n])
				if err != nil {
					return nil, err
				}
				built = append(built, t)
			}
			return built, nil
		})
		if err != nil {
			for _, run := range runs[:i+1] {
				err = errors.Join(err, s.Objects.DeletePrefix(context.WithoutCancel(ctx), artifacts.RunPrefix(run.ID)))
			}
			return nil, err
		}
	}
	// The objects stay if this fails, since the commit may have gone through.
	if err := s.Store.CreateAll(ctx, runs, trials); err != nil {
		return nil, fmt.Errorf("store the runs: %w", err)
	}
	for i, run := range runs {
		s.logQueued(ctx, run, len(trials[i]))
	}
	return runs, nil
}
