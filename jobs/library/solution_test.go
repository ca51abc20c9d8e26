package library

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/plugins/sdk"
)

func scriptRig(t *testing.T, isolation sandbox.Isolation, source string) *rig {
	r := newRig(t, isolation, files{"shop.py": source, ".gitignore": "*.txt\n"}.write(t, t.TempDir()))
	r.repo.Benchmark.Benchmark = &sdk.Benchmark{}
	r.useScript("rename('shop.py:total', 'the_answer')\ncreate('ignored.txt', 'the_answer')")
	return r
}

func (r *rig) useScript(steps string) {
	r.repo.Benchmark.Files = fstest.MapFS{"tidy.pyedit": {Data: []byte("version(1)\n" + steps)}}
}

func (r *rig) solution() (string, error) {
	solution, err := r.Solution(r.t.Context(), r.repo, r.snapshot, sdk.Task{Solution: "tidy.pyedit"}, func(string) {})
	return string(solution.Patch), err
}

func TestAScriptBecomesAPatchThatIsCached(t *testing.T) {
	for _, isolation := range []sandbox.Isolation{sandbox.Bubblewrap, sandbox.None} {
		r := scriptRig(t, isolation, "total = 1\n")
		patch, err := r.solution()
		require.NoError(t, err)
		require.Contains(t, patch, "-total = 1\n+the_answer = 1\n")
		require.Contains(t, patch, "+++ b/ignored.txt")

		cached, _ := filepath.Glob(filepath.Join(r.dir, "solutions", "*"))
		require.Len(t, cached, 1)
		require.NoError(t, os.WriteFile(cached[0], []byte("from the cache"), 0o644))
		patch, err = r.solution()
		require.NoError(t, err)
		require.Equal(t, "from the cache", patch)

		r.useScript("rename('shop.py:total', 'other')")
		patch, err = r.solution()
		require.NoError(t, err)
		require.Contains(t, patch, "+other = 1")

		// The cache has this script, but for other files.
		r.snapshot = scriptRig(t, isolation, "sum = 1\n").snapshot
		_, err = r.solution()
		require.ErrorIs(t, err, ErrScriptMisfit)
		require.EqualError(t, err,
			"the edit script tidy.pyedit cannot be applied: step 1 (rename, line 2): shop.py does not define total")
	}
}

// The next agent gets the very checkout that the script edited.
func TestAScriptLeavesNothingThatAnAgentCanRead(t *testing.T) {
	r := scriptRig(t, sandbox.Bubblewrap, "total = 1\n")
	_, err := r.solution()
	require.NoError(t, err)
	require.Equal(t, "total = 1", r.sh(`cat shop.py; git status --short --ignored
		git cat-file --batch-all-objects --batch | grep -a the_answer || true
		grep -rls the_answer /workspace /assay /opt /tmp "$HOME" '`+r.dir+`' || true`))
}
