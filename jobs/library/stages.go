package library

import (
	"fmt"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// ChooseStages keeps the stages that are named. No name, or the one name all, keeps every stage.
func ChooseStages(stages []sdk.Stage, only []string) ([]sdk.Stage, error) {
	if slices.Equal(only, []string{"all"}) {
		return stages, nil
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
