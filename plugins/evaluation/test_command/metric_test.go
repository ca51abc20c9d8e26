package testcommand

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

const passing = `<testsuite name="s"><testcase name="t"/></testsuite>`

func TestHowARunEnds(t *testing.T) {
	const report = "echo '" + passing + "' > $ASSAY_REPORT; "
	for want, options := range map[string]sdk.Options{
		"true true map[s::t:passed]": {"command": report + "echo FAIL"},
		"true true map[s::t:failed]": {
			"command": `mkdir out; echo '<testsuite name="s"><testcase name="t"><error/></testcase></testsuite>' ` +
				`> out/a.xml; exit 1`,
		},
		"true false map[s::t:passed]": {"command": report + "exit 2"},
		"true false map[]":            {"command": "echo 1 passed"},
		"false false map[]":           {"build": "false", "command": report},
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "brought.xml"), []byte(passing), 0o644))
		options["reports"] = []string{"*.xml"}
		resp, err := Run(t.Context(), sdk.Request{Workspace: dir, Baseline: t.TempDir(), Options: options}, io.Discard)
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprint(resp.Suite.Built, resp.Suite.Complete, resp.Suite.Tests), resp.Suite.Message)
	}
}

func TestFilesArePutBackWhateverIsInTheirWay(t *testing.T) {
	before, after := t.TempDir(), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(before, "tests"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(before, "tests/a.test"), []byte(passing), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(after, "new.test"), nil, 0o644))
	require.NoError(t, os.Symlink("/elsewhere", filepath.Join(after, "tests")))
	resp, err := Run(t.Context(), sdk.Request{
		Workspace: after, Baseline: before, Options: sdk.Options{
			"restore": []string{"*.test"}, "command": "test ! -e new.test; cp tests/a.test $ASSAY_REPORT",
		},
		Undo: []string{"new.test", "tests"},
		Changes: []sdk.Change{
			{Path: "new.test", Status: sdk.Added}, {Path: "tests", Status: sdk.Added}, {
				Path: "tests/a.test", Status: sdk.Deleted,
			},
		},
	}, io.Discard)
	require.NoError(t, err)
	require.True(t, resp.Suite.Complete, resp.Suite.Message)
	require.Equal(t, []string{"new.test", "tests/a.test"}, resp.Suite.Outputs["restored"])
}
