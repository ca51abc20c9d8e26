package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func TestATestCommandRunsOnlyThePackagesThatReachTheChange(t *testing.T) {
	h := newHome(t)
	require.NoError(t, os.CopyFS(filepath.Join(h.dir, "plugins/benchmarks/selection"), os.DirFS("testdata/selection")))
	h.write("plugins/benchmarks/selection/shop/go.mod", "module shop\n")
	h.shareDownloads("selection", "shop")
	// In a sandbox, the flaky test could not remember that it has failed.
	h.write("config.yaml", "sandbox: none")
	judge := func(script string) (trial client.Trial, log string) {
		trial = parse[document](t, h.ok("run", "--json", "--benchmark", "selection", "--agent", "command",
			"--command", script)).Trials[0]
		return trial, h.artifact(trial, "eval/test_command.log")
	}

	// Only the test of the package that depends on it notices that it now rounds up.
	trial, log := judge("sed -i 's,net/5,(net+4)/5,' tax/tax.go")
	require.Equal(t, regressed, verdicts(trial), trial.Message)
	require.Contains(t, trial.Message, "Of 3 tests that passed at baseline, 1 no longer pass: shop/invoice::TestTotal.")
	require.Contains(t, log, "the tests that reach the change: ./invoice ./tax]")
	require.NotContains(t, h.artifact(trial, "eval/test_command/tests.json"), "TestGreeting")

	trial, log = judge("echo '// flake " + filepath.Join(h.dir, "flaked") + "' >> tax/tax.go")
	require.Equal(t, verified, verdicts(trial), trial.Message)
	require.EqualValues(t, "selected_tests", trial.Evidence)
	require.Contains(t, trial.Stages[1].Message, "Left out as flaky: 1.")
	require.Contains(t, log, "alone: shop/tax::TestFlaky\n")
	require.NotContains(t, log, "left out some of its tests")
}
