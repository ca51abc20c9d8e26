package pyrefactor

import (
	"cmp"
	"fmt"

	"assay/plugins/lang/python/project"
)

// overBudget replaces the outcome of a judge that could not parse all that it
// asked for, and so may have missed a stale reference. The patch is blamed only
// if the baseline's own mentions of the target fit.
func (t *trial) overBudget(judged error) error {
	limit := fmt.Sprintf("more than %d MiB or %d nodes of Python", project.MaxParsedBytes>>20, project.MaxNodes)
	// A new budget, since the patch has a say in what t.before has parsed.
	alone := project.New(t.change.Before)
	for _, file := range alone.Mentioning(t.target.Name) {
		if t.ignored(file) {
			continue
		}
		if _, err := alone.Module(file); err != nil && alone.Spent() {
			return fmt.Errorf("the baseline has %s in files that mention %s; leave some out with the option "+
				"ignoreReferences", limit, t.target.Name)
		}
	}
	return cmp.Or(judged, reject(reasonLimitExceeded, "With the patch, the verdict needs %s.", limit))
}
