package process

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestAReportCannotBeRewrittenUnseen(t *testing.T) {
	for _, script := range []string{
		"echo green > out/a.xml",
		"echo green > $PWD/out/../out/a.xml",
		"cd out; echo green 1<> a.xml",
		"sed -i s/red/green/ out/a.xml",
		"rm -r out",
		"mv out old",
		"echo green > b; mv b out/a.xml",
		"ln -s out/a.xml b; echo green > b",
		"ln out/a.xml b; echo green > b",
		"exec 3< out/a.xml; echo green > /proc/self/fd/3",
		"truncate -s 0 out/a.xml",
	} {
		shell := NewShell(sdk.Request{Workspace: t.TempDir()})
		shell.Versions = &Versions{Match: func(path string) bool { return strings.HasSuffix(path, "/out/a.xml") }}
		exit, err := shell.Run(t.Context(), io.Discard,
			"mkdir out; echo 1 > other; echo 2 > other; echo red > out/a.xml; "+script)
		require.NoError(t, err)
		require.Zero(t, exit.Code, script)
		earlier, gap := shell.Versions.Earlier()
		require.Empty(t, gap)
		require.Len(t, earlier, 1, script)
		require.Equal(t, "red\n", string(earlier[0].Data))
	}
}
