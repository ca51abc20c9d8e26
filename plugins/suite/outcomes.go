package suite

import (
	"slices"

	"assay/plugins/sdk"
)

// severity orders outcomes from best to worst. One that is not known counts as a failure.
func severity(outcome sdk.Outcome) int {
	switch outcome {
	case sdk.TestPassed:
		return 0
	case sdk.TestSkipped:
		return 1
	}
	return 2
}

// Record keeps the worse of two outcomes for one id, so that a pass never hides a failure or a skip.
func Record(tests map[string]sdk.Outcome, id string, outcome sdk.Outcome) {
	worst := severity(outcome)
	if before, seen := tests[id]; seen {
		worst = max(worst, severity(before))
	}
	tests[id] = []sdk.Outcome{sdk.TestPassed, sdk.TestSkipped, sdk.TestFailed}[worst]
}

// Having returns the ids of the tests with an outcome, sorted.
func Having(tests map[string]sdk.Outcome, outcome sdk.Outcome) []string {
	var ids []string
	for id, o := range tests {
		if o == outcome {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Passed returns those of ids that passed.
func Passed(tests map[string]sdk.Outcome, ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return tests[id] != sdk.TestPassed })
}

// NotPassed returns those of ids that failed, were skipped or are missing.
func NotPassed(tests map[string]sdk.Outcome, ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return tests[id] == sdk.TestPassed })
}
