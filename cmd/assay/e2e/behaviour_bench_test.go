package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// BenchmarkBehaviour reports the median time of the stage on patches to toolz. Reading explains
// the first kind in full, and the others must be run. The baseline is the stage of the suite.
func BenchmarkBehaviour(b *testing.B) {
	const task = "toolz/extract-is-arity"
	for _, c := range []struct {
		name  string
		edits []string
	}{
		{"explained", []string{
			"s/_get_factory/_pop_factory/ toolz/dicttoolz.py",
			"s/_merge_sorted_binary_key/_merge_by_key/ toolz/itertoolz.py",
			`'s/\bseen_add\b/remember/g' toolz/itertoolz.py`,
		}},
		{"compared", []string{
			`'s/return sum(1 for i in seq)/return len(list(seq))/' toolz/itertoolz.py`,
			`'s/return len(seq) == len(set(seq))/return not len(set(seq)) < len(seq)/' toolz/itertoolz.py`,
			`'s/rv.update(zip(d.keys(), map(func, d.values())))/rv.update((k, func(v)) for k, v in d.items())/' ` +
				`toolz/dicttoolz.py`,
			`'s/return itertools.islice(seq, n, None)/return itertools.islice(seq, n, None, 1)/' toolz/itertoolz.py`,
			`'s/return itertools.islice(seq, n)$/return itertools.islice(seq, 0, n)/' toolz/itertoolz.py`,
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := newHome(b).serve()
			seconds := map[string][]float64{}
			for b.Loop() {
				for _, edit := range c.edits {
					trial := parse[document](b, s.ok("run", "--json", "--benchmark", "pyrefactor-live", "--task", task,
						"--agent", "command", "--command", "sed -i "+edit, "--stages", "pytest_suite")).Trials[0]
					require.NotEmpty(b, *trial.Changes, edit)
					explained := !slices.ContainsFunc(*trial.Changes, func(c client.Change) bool {
						return c.Account != client.ChangeAccountInert && c.Account != client.ChangeAccountRefactoring
					})
					require.Equal(b, c.name == "explained", explained, "%s: %s", edit, marshal(trial.Changes))
					for _, stage := range trial.Stages {
						seconds[stage.ID] = append(seconds[stage.ID], *stage.Seconds)
					}
				}
			}
			for id, unit := range map[string]string{
				"behaviour": "median-s", "pytest_suite": "baseline-suite-median-s",
			} {
				report(b, slices.Sorted(slices.Values(seconds[id]))[len(seconds[id])/2], unit)
			}
		})
	}
}
