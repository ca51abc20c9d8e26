package plan

import (
	"cmp"
	"reflect"
	"slices"

	"assay/plugins/sdk"
)

// PairKey is what the prompt modes of a task have in common.
func PairKey(task sdk.Task) string { return cmp.Or(task.PairKey, task.Key) }

// alike returns the benchmark's tasks that are judged as this one is, itself among them, in order.
// They must be modes of one task: a metric is told the key, and may judge other tasks by other rules.
func (p *Plan) alike(task sdk.Task) []sdk.Task {
	return slices.DeleteFunc(slices.Clone(p.pairs[PairKey(task)]), func(t sdk.Task) bool {
		return t.Unavailable != "" || t.Repository != task.Repository || t.Solution != task.Solution ||
			!reflect.DeepEqual(t.Cut, task.Cut) || !reflect.DeepEqual(t.Options, task.Options)
	})
}

// Distinct returns the plan with only the first of the chosen tasks that are judged alike.
// Its request still names them all.
func (p *Plan) Distinct() *Plan {
	part, seen := *p, map[string]bool{}
	part.Tasks = nil
	for _, t := range p.Tasks {
		if first := p.alike(t)[0].Key; !seen[first] {
			part.Tasks, seen[first] = append(part.Tasks, t), true
		}
	}
	return &part
}
