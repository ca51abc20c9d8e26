package sandbox_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/deploy/toolchain/tooltest"
)

func runtimeWithLimits(t *testing.T, limits sandbox.Limits) *sandbox.Runtime {
	r, err := sandbox.NewRuntime(sandbox.Options{
		Isolation: sandbox.Bubblewrap, Tools: tooltest.Store(), Dir: t.TempDir(), Limits: limits,
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.Close()) })
	require.NoError(t, r.Check(t.Context(), func(text string) { t.Log(text) }))
	return r
}

func runWithin(t *testing.T, limits sandbox.Limits, script string) (sandbox.Exit, string) {
	box, err := runtimeWithLimits(t, limits).NewBox()
	require.NoError(t, err)
	var out strings.Builder
	exit, err := box.Run(t.Context(), sandbox.Command{Argv: []string{"bash", "-c", script}, Terminal: &out})
	require.NoError(t, err)
	return exit, out.String()
}

func TestOverTheMemoryLimitOnlyTheLargestProcessIsKilled(t *testing.T) {
	t.Parallel()
	exit, out := runWithin(t, sandbox.Limits{MemoryBytes: 16 << 20},
		`perl -e '$held = "x" x shift; sleep' 32000000; echo "perl ended with $?"`)
	require.Equal(t, sandbox.Exit{}, exit)
	require.Contains(t, out, "over the memory limit of 16 MiB")
	require.Contains(t, out, "perl ended with 137")
}

func TestOverTheDiskLimitTheSandboxEnds(t *testing.T) {
	t.Parallel()
	exit, out := runWithin(t, sandbox.Limits{DiskBytes: 1 << 20},
		`for _ in {1..50}; do head -c 1M /dev/zero >> /tmp/large; sleep 0.1; done; sleep infinity`)
	require.Equal(t, sandbox.Exit{Code: 137}, exit)
	require.Contains(t, out, "over the disk limit of 1 MiB")
}

func TestAProgramGetsTheProcessLimit(t *testing.T) {
	t.Parallel()
	_, out := runWithin(t, sandbox.Limits{Processes: 4000}, `ulimit -Su`)
	require.Regexp(t, `^4000\r\n`, out)
}
