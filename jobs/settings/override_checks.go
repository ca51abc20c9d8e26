package settings

import (
	"fmt"
	"maps"

	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/plugins"
	"assay/plugins/sdk"
)

// checkOptionTypes compares the overridden options with what their metrics take, and with those in set.
func (s *Service) checkOptionTypes(b *sdk.Benchmark, set sdk.TaskSet, o Override) error {
	return s.eachOverriddenStage(b, o, func(stage sdk.Stage, metric *plugins.Plugin) error {
		examples := []sdk.Options{stage.Options}
		for _, repo := range set.Repositories {
			examples = append(examples, repo.Options[stage.Metric])
		}
		for _, task := range set.Tasks {
			examples = append(examples, task.Options[stage.Metric])
		}
		return metric.CheckOptionTypes(o.Options[stage.Metric], examples)
	})
}

// checkOnTasks refuses overrides that would spoil a trial of one of a benchmark's tasks.
func (s *Service) checkOnTasks(b, changed *sdk.Benchmark, set sdk.TaskSet, o Override) error {
	if o.Prompt != nil {
		for _, task := range set.Tasks {
			if _, err := library.Prompt(changed, task); err != nil {
				return domain.Refuse("prompt", err)
			}
		}
	}
	if err := s.checkOptionTypes(b, set, o); err != nil {
		return err
	}
	return s.eachOverriddenStage(b, o, func(stage sdk.Stage, metric *plugins.Plugin) error {
		for _, task := range set.Tasks {
			options := plugins.StageOptions(stage, set.Repositories[task.Repository], task)
			before := metric.CheckOptions(options)
			maps.Copy(options, o.Options[stage.Metric])
			// What was wrong with a task before is not the override's doing.
			if err := metric.CheckOptions(options); err != nil && (before == nil || before.Error() != err.Error()) {
				return fmt.Errorf("for the task %s: %w", task.Key, err)
			}
		}
		return nil
	})
}

// eachOverriddenStage turns the first error into a [domain.Refusal] of that stage's options.
func (s *Service) eachOverriddenStage(
	b *sdk.Benchmark, o Override, check func(sdk.Stage, *plugins.Plugin) error,
) error {
	for _, stage := range b.Stages {
		if len(o.Options[stage.Metric]) == 0 {
			continue
		}
		metric, err := s.Library.Catalog.Get(sdk.KindMetric, stage.Metric)
		if err == nil {
			err = check(stage, metric)
		}
		if err != nil {
			return domain.Refusef("options."+stage.Metric, "%s: %w", stage.Metric, err)
		}
	}
	return nil
}
