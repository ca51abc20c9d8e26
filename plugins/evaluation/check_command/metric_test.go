package checkcommand_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	checkcommand "assay/plugins/evaluation/check_command"
	"assay/plugins/sdk"
)

var changed = []sdk.Change{{Path: "check.sh", Status: sdk.Added}}

func check(t *testing.T, options sdk.Options, changes []sdk.Change) (*sdk.Verdict, error) {
	req := sdk.Request{Workspace: t.TempDir(), Baseline: t.TempDir(), Options: options, Changes: changes}
	require.NoError(t, os.WriteFile(filepath.Join(req.Workspace, "check.sh"), []byte("exit 0"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(req.Baseline, "old"), nil, 0o644))
	resp, err := checkcommand.Run(t.Context(), req, io.Discard)
	return resp.Verdict, err
}

func TestTheCheckSeesBothTreesAndStopsAtItsFirstFailure(t *testing.T) {
	for command, want := range map[string]bool{
		`test -f check.sh -a -f "$ASSAY_BASELINE/old"`: true, "false; true": false,
	} {
		v, err := check(t, sdk.Options{"command": command}, changed)
		require.NoError(t, err)
		require.Equal(t, want, v.Passed, command)
	}
}

func TestTheTasksFilesReplaceThePatchs(t *testing.T) {
	files := map[string]string{"check.sh": "echo not renamed; exit 3"}
	v, err := check(t, sdk.Options{"command": "sh check.sh", "files": files}, changed)
	require.NoError(t, err)
	require.Equal(t, &sdk.Verdict{
		Reason: "check_failed", Message: "The task's check ends with code 3. not renamed",
		Outputs: map[string]any{"exitCode": 3},
	}, v)
}

func TestACheckThatCannotStartIsAnErrorOnlyOnTheUntouchedTree(t *testing.T) {
	options := sdk.Options{"command": "./absent"}
	_, err := check(t, options, nil)
	require.ErrorContains(t, err, "the check cannot run (code 127)")
	v, err := check(t, options, changed)
	require.NoError(t, err)
	require.False(t, v.Passed)
}

func TestBadOptionsAreRefused(t *testing.T) {
	require.ErrorContains(t, checkcommand.CheckOptions(sdk.Options{"command": " "}), "command is needed")
	outside := sdk.Options{"command": "true", "files": map[string]string{"../x": ""}}
	require.ErrorContains(t, checkcommand.CheckOptions(outside), "not a path inside the repository")
}
