package refactorbench_test

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/plugins"
	"assay/plugins/benchmarks/refactorbench"
	"assay/plugins/sdk"
)

// The hidden tests are in the data, so this compares all of a finding's subject but them.
func TestEveryScriptHasAFindingThatStillHolds(t *testing.T) {
	p, err := plugins.Load(t.TempDir()).Get(sdk.KindBenchmark, "refactorbench")
	require.NoError(t, err)
	madeOn := map[string]plugins.Subject{}
	for _, f := range p.Findings {
		madeOn[f.Task] = f.MadeOn
	}
	scripts, err := fs.Glob(p.Files, refactorbench.Script("*/*"))
	require.NoError(t, err)
	require.NotEmpty(t, scripts)
	const mend = "; audit it, and run assay audit refactorbench --save plugins/benchmarks/refactorbench/findings.yaml"
	for _, script := range scripts {
		repo, name := path.Base(path.Dir(script)), strings.TrimSuffix(path.Base(script), path.Ext(script))
		if strings.HasSuffix(name, refactorbench.Alternative) {
			continue
		}
		now, err := p.Subject(p.Benchmark.Repositories[repo], sdk.Task{Solution: script})
		require.NoError(t, err)
		if then, found := madeOn[repo+"/"+name]; assert.True(t, found, "%s has no finding"+mend, script) {
			assert.Equal(t, then.Solution, now.Solution, "%s has changed since its finding"+mend, script)
			assert.Equal(t, then.Benchmark, now.Benchmark, "plugin.yaml now judges %s otherwise"+mend, script)
		}
	}
}
