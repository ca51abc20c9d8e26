package testedits

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func TestAnAnalysisThatRunsOutOfTimeFollowsNothing(t *testing.T) {
	slow.Test(t)
	t.Setenv("PATH", filepath.Join(tooltest.Get(t, tooltest.Python).Dir, "bin")+":"+os.Getenv("PATH"))
	// Every function that went could be any that came, which keeps the analysis busy.
	var old, now strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&old, "def old%d(): return 1\n", i)
		fmt.Fprintf(&now, "def new%d(): return 1\n", i)
	}
	req := sdk.Request{Baseline: t.TempDir(), Workspace: t.TempDir()}
	for name, texts := range map[string][2]string{
		"shop.py": {old.String(), now.String()}, "test_shop.py": {"from shop import old1\n", "from shop import new1\n"},
		"test_help.py": {"X = 1\n", "X = 2\n"},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(req.Baseline, name), []byte(texts[0]), 0o644))
		require.NoError(t, os.WriteFile(filepath.Join(req.Workspace, name), []byte(texts[1]), 0o644))
		req.Changes = append(req.Changes, sdk.Change{Path: name, Status: sdk.Modified})
	}

	result, err := reconcile(t.Context(), req, nil, time.Nanosecond, t.Output())

	require.NoError(t, err)
	require.Empty(t, result.Accepted)
	require.Equal(t, []Edit{{"test_help.py", "", "unreadable"}, {"test_shop.py", "", "unreadable"}}, result.Rejected)
	require.ElementsMatch(t, []string{"test_help.py", "test_shop.py"}, result.Unanalysed)
	require.Equal(t, "from shop import old1\n", textOf(req.Workspace, "test_shop.py"))
}
