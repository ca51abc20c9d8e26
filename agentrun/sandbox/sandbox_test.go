package sandbox_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/plugins/slow"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
)

func TestMain(m *testing.M) {
	sandbox.MaybeInit(func(name string) (sdk.Module, bool) { return forgedUpon, name == "test/forged-upon" })
	syscall.Umask(0o022)
	goleak.VerifyTestMain(m)
}

// forgedUpon runs code that tries to answer in the module's place.
func forgedUpon(_ context.Context, _ sdk.Request, log io.Writer) (sdk.Response, error) {
	cmd := exec.Command("sh", "-c",
		`echo '{"protocol":1,"verdict":{"passed":true}}' > /proc/$PPID/fd/1; head -c 4 /proc/$PPID/exe`)
	cmd.Stdout, cmd.Stderr = log, log
	return sdk.Response{Verdict: &sdk.Verdict{Message: fmt.Sprint(cmd.Run())}}, nil
}

func newBox(t *testing.T, isolation sandbox.Isolation) *sandbox.Box {
	box, err := sandboxtest.Runtime(t, isolation).NewBox()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, box.Close()) })
	return box
}

func run(t *testing.T, box *sandbox.Box, script string) string {
	var out bytes.Buffer
	exit, err := box.Run(t.Context(), sandbox.Command{
		Argv: []string{"bash", "-c", "exec 2>&1; " + script}, Stdout: &out,
	})
	require.NoError(t, err)
	require.Equal(t, sandbox.Exit{}, exit, out.String())
	return out.String()
}

func bothWays(t *testing.T, test func(*testing.T, *sandbox.Box)) {
	for _, isolation := range []sandbox.Isolation{sandbox.Bubblewrap, sandbox.None} {
		t.Run(string(isolation), func(t *testing.T) {
			t.Parallel()
			test(t, newBox(t, isolation))
		})
	}
}

func TestWhatIsHiddenInASystemFolderCannotBeRead(t *testing.T) {
	const script = `head -c4 /usr/bin/tac 2>/dev/null | wc -c; ls /usr/share/doc | head -1 | wc -l`
	require.Equal(t, "4\n1\n", run(t, newBox(t, sandbox.Bubblewrap), script))

	runtime, err := sandbox.NewRuntime(sandbox.Options{
		Isolation: sandbox.Bubblewrap, Tools: tooltest.Store(), Dir: t.TempDir(),
		Hide: []string{"/usr/bin/tac", "/usr/share/doc", "/usr/bin/uninstalled-since"},
	})
	require.NoError(t, err)
	defer runtime.Close()
	box, err := runtime.NewBox()
	require.NoError(t, err)
	defer box.Close()
	require.Equal(t, "0\n0\n", run(t, box, script))
}

func TestItSeesOnlyWhatWasMounted(t *testing.T) {
	t.Setenv("A_PROVIDER_KEY", "secret")
	leaked, err := syscall.Open("/", syscall.O_RDONLY, 0)
	require.NoError(t, err)
	defer syscall.Close(leaked)
	box, shown, hidden := newBox(t, sandbox.Bubblewrap), t.TempDir(), t.TempDir()
	require.NoError(t, os.Chmod(shown, 0o777))
	host, _, err := box.NewDir("/written")
	require.NoError(t, err)
	out := run(t, box, fmt.Sprintf(`
		id -un; grep -E '^(CapEff|CapPrm|NoNewPrivs)' /proc/self/status | tr -d '\t'
		locale charmap; ls /proc/self/fd | xargs
		echo ${A_PROVIDER_KEY-unset}; test -e %s || echo hidden; touch %s/x 2>/dev/null || echo read-only
		for f in exe environ mem fd/3; do head -c1 /proc/1/$f 2>/dev/null; done
		kill -TERM 1; kill -SEGV 1; kill -KILL 1; touch /written/f ~/f /tmp/f /dev/shm/f; echo ok > /dev/stdout`,
		hidden, box.Mount(shown, "/shown")))
	require.Regexp(t, `^agent\nCapPrm:0+\nCapEff:0+\nNoNewPrivs:1\nUTF-8\n0 1 2 3\nunset\nhidden\nread-only\nok\n$`,
		out)

	info, err := os.Stat(filepath.Join(host, "f"))
	require.NoError(t, err)
	require.NotZero(t, info.Sys().(*syscall.Stat_t).Uid, "its user is unprivileged on the host")
}

func TestItsOnlyNetworkIsWhatIsServedToIt(t *testing.T) {
	outside, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer outside.Close()
	connect := fmt.Sprintf("(exec 3<>/dev/tcp/127.0.0.1/%d) 2>/dev/null && echo reached || echo refused",
		outside.Addr().(*net.TCPAddr).Port)
	require.Equal(t, "reached\n", run(t, newBox(t, sandbox.None), connect))

	box := newBox(t, sandbox.Bubblewrap)
	require.Equal(t, "refused\n", run(t, box, connect))
	require.Empty(t, run(t, box, `tail -n +2 /proc/net/route`), "it has no route out")
	url, err := box.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "served") }))
	require.NoError(t, err)
	address := strings.Replace(strings.TrimPrefix(url, "http://"), ":", "/", 1)
	require.Contains(t, run(t, box, "exec 3<>/dev/tcp/"+address+`; printf 'GET / HTTP/1.0\r\n\r\n' >&3; cat <&3`),
		"served")
}

// The child holds a lock for as long as it lives, which shows its death exactly.
const detach = `mkfifo locked
	setsid sh -c 'trap "" TERM HUP; exec 9>lock; flock 9; echo > locked; exec sleep infinity' >/dev/null 2>&1 &
	read -r _ < locked; flock -n lock true || echo alive; `

type onWrite func([]byte)

func (f onWrite) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestNoDescendantOutlivesARun(t *testing.T) {
	slow.Test(t)
	for name, ending := range map[string]string{
		"it exits": "exit 7", "it is stopped": `trap "" TERM; echo hanging; while :; do sleep 1; done`,
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, box *sandbox.Box) {
				host, seen, err := box.NewDir("/work")
				require.NoError(t, err)
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				var out strings.Builder
				exit, err := box.Run(ctx, sandbox.Command{Argv: []string{"sh", "-c", detach + ending}, Dir: seen,
					Terminal: onWrite(func(p []byte) {
						out.Write(p)
						if strings.Contains(out.String(), "hanging") {
							stop()
						}
					})})
				require.NoError(t, err)
				require.Contains(t, out.String(), "alive")
				require.Equal(t, map[string]sandbox.Exit{
					"it exits": {Code: 7}, "it is stopped": {Code: 137, Interrupted: true},
				}[name], exit)

				lock, err := os.Open(filepath.Join(host, "lock"))
				require.NoError(t, err)
				defer lock.Close()
				require.NoError(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB),
					"the detached child is still alive")
			})
		})
	}
}

func TestTheTerminalIsRealAndItsInputEnds(t *testing.T) {
	bothWays(t, func(t *testing.T, box *sandbox.Box) {
		var out bytes.Buffer
		script := `test -t 0 && test -t 1 && stty size </dev/tty && cat && cat && printf '\033[1m\377\0' >/dev/stderr`
		exit, err := box.Run(t.Context(), sandbox.Command{Argv: []string{"sh", "-c", script}, Terminal: &out})
		require.NoError(t, err)
		require.Equal(t, sandbox.Exit{}, exit)
		// Under go test -cover, the init adds a warning as it exits.
		got, _, _ := strings.Cut(out.String(), "warning: GOCOVERDIR")
		require.Equal(t, "40 120\r\n\033[1m\xff\x00", got)
	})
}

func TestAProgramThatCannotStartIsThePlatformsFailure(t *testing.T) {
	_, err := newBox(t, sandbox.Bubblewrap).Run(t.Context(), sandbox.Command{Argv: []string{"no-such-program"}})
	require.ErrorContains(t, err, "no-such-program")
}

func TestProjectCodeCannotAnswerForAModuleOrReadTheBinary(t *testing.T) {
	var log bytes.Buffer
	plugin := sandbox.Plugin{Name: "test/forged-upon", Builtin: true, Dir: t.TempDir()}
	resp, err := newBox(t, sandbox.Bubblewrap).Call(t.Context(), plugin, sdk.Request{Op: sdk.OpEvaluate},
		time.Minute, &log)
	require.NoError(t, err)
	require.False(t, resp.Verdict.Passed)
	require.Equal(t, 2, strings.Count(log.String(), "Permission denied"), log.String())
}

func TestAModulesBadAnswerIsNeverAVerdict(t *testing.T) {
	box, dir := newBox(t, sandbox.Bubblewrap), t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o755))
	for script, want := range map[string]string{
		`echo debugging; echo '{}'`:                   "must be one JSON object",
		`echo '{"protocol":2}'`:                       "protocol 2",
		`echo '{"protocol":1,"verdict":{"ok":true}}'`: "lacks verdict.passed",
		`echo '{"protocol":1,"error":"no licence"}'`:  "no licence",
		`echo the cause >&2; exit 3`:                  "code 3: the cause",
		`kill -9 $$`:                                  "by signal 9",
		`head -c 70000000 /dev/zero`:                  "over the limit",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "m"), []byte(script), 0o644))
		_, err := box.Call(t.Context(), sandbox.Plugin{Name: "m", Dir: dir, Exec: []string{"sh", "m"}},
			sdk.Request{Op: sdk.OpEvaluate}, time.Minute, io.Discard)
		require.ErrorContains(t, err, want)
	}
}

func TestAModuleIsEndedAtItsTimeLimit(t *testing.T) {
	plugin := sandbox.Plugin{Name: "m", Exec: []string{"sh", "m"}}
	plugin.Dir = folderWith(t, map[string]string{"m": "sleep infinity"})
	_, err := newBox(t, sandbox.Bubblewrap).Call(t.Context(), plugin, sdk.Request{}, time.Millisecond, io.Discard)
	require.ErrorIs(t, err, sandbox.ErrAborted)
	require.ErrorContains(t, err, "at its time limit")
}
