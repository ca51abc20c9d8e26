package agentrun

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

func selfCheckRig(t *testing.T, script string, judge func(patch string) (string, bool, error)) *rig {
	r := newRig(t, script)
	r.Setup, r.View = sdk.SetupSelfCheck, &View{}
	r.SelfCheck = &SelfCheck{Attempts: 2, Judge: func(_ context.Context, file, _ string) (string, bool, error) {
		patch, err := os.ReadFile(file)
		assert.NoError(t, err)
		return judge(string(patch))
	}}
	return r
}

func TestEvalShJudgesThePresentChangeALimitedNumberOfTimes(t *testing.T) {
	t.Parallel()
	var r *rig
	var patches []string
	r = selfCheckRig(t, `for n in 1 2 3; do echo "sum = $n" > shop.py; ./eval.sh; echo "exit $?"; done`,
		func(patch string) (string, bool, error) {
			assert.NoError(t, r.View.with(func(a *attempt) error {
				assert.Positive(t, a.clock.pauses, "a check is off the agent's clock")
				return nil
			}))
			patches = append(patches, patch)
			return "The report.", len(patches) == 2, nil
		})
	out := r.run()

	require.Equal(t, "Check 1 of 2.\nThe report.\nexit 1\nCheck 2 of 2.\nThe report.\nexit 0\n"+
		"All 2 checks are used. Finish without another.\nexit 1\n", r.printed())
	require.Len(t, patches, 2)
	require.Contains(t, patches[0], "+sum = 1\n")
	require.Contains(t, patches[1], "+sum = 2\n")
	require.Equal(t, "Check 2 of 2.\nThe report.\n", r.artifact("selfcheck/2/report.log"))
	require.NotContains(t, r.artifact(result.PatchFile), setup.SelfCheckScript)
	require.Equal(t, 2, *out.SelfChecks)
	require.Equal(t, result.Conformant, *out.Setup.SetupCompliance)
}

func TestACheckThatCannotRunIsThePlatformsFault(t *testing.T) {
	t.Parallel()
	r := selfCheckRig(t, "./eval.sh", func(string) (string, bool, error) {
		return "", false, errors.New("/host/path is full")
	})
	require.Equal(t, result.SetupUnavailable, *r.run().Setup.SetupCompliance)
	require.Equal(t, "Check 1 of 2.\nThe check could not run. That is no fault of your change.\n", r.printed())
}

func TestARepositorysOwnEvalShIsNotReplaced(t *testing.T) {
	t.Parallel()
	r := selfCheckRig(t, "true", nil)
	r.Snapshot = snapshotOf(t, map[string]string{setup.SelfCheckScript: "its own"})
	out, err := r.try(t.Context())
	require.ErrorIs(t, err, setup.ErrUnavailable)
	require.False(t, out.Ran)
}
