package library

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// ChooseStages keeps the stages that are named. No name, or the one name all, keeps every stage,
// and all gives them [InFull].
func ChooseStages(stages []sdk.Stage, only []string) ([]sdk.Stage, error) {
	if slices.Equal(only, []string{"all"}) {
		return InFull(stages), nil
	}
	var ids []string
	for _, stage := range stages {
		ids = append(ids, stage.Metric)
	}
	for _, id := range only {
		if !slices.Contains(ids, id) {
			return nil, fmt.Errorf("the benchmark has no stage %.100q; valid: %s", id, strings.Join(ids, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(stages), func(s sdk.Stage) bool {
		return len(only) > 0 && !slices.Contains(only, s.Metric)
	}), nil
}

// InFull gives each stage its options of [sdk.Stage.WithAll].
func InFull(stages []sdk.Stage) []sdk.Stage {
	stages = slices.Clone(stages)
	for i, stage := range stages {
		if len(stage.WithAll) > 0 {
			stages[i].Options = sdk.Options{}
			maps.Copy(stages[i].Options, stage.Options)
			maps.Copy(stages[i].Options, stage.WithAll)
		}
	}
	return stages
}
