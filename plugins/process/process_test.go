package process_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/plugins/process"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// slowLog stalls at the first write, after it has let the script go on. The sleep is the slowness under test,
// and nothing waits for it to be enough.
type slowLog struct {
	text, dir string
}

func (l *slowLog) Write(p []byte) (int, error) {
	first := l.text == ""
	l.text += string(p)
	if !first {
		return len(p), nil
	}
	defer time.Sleep(1500 * time.Millisecond)
	return len(p), os.WriteFile(filepath.Join(l.dir, "go"), nil, 0o644)
}

func TestASlowLogGetsAllOutputAndADaemonHoldsNothingUp(t *testing.T) {
	slow.Test(t)
	log := &slowLog{dir: t.TempDir()}
	exit, err := process.NewShell(sdk.Request{Workspace: log.dir}).Run(t.Context(), log,
		`setsid sh -c 'echo $$; exec sleep 86400' & until test -e go; do sleep 0.05; done; echo last; exit 3`)
	pid, rest, _ := strings.Cut(log.text, "\n")
	daemon, notANumber := strconv.Atoi(pid)
	require.NoError(t, notANumber)
	require.NoError(t, syscall.Kill(daemon, syscall.SIGKILL))
	require.NoError(t, err)
	require.Equal(t, process.Exit{Code: 3}, exit)
	require.Equal(t, "last\n", rest)
}
