package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/deploy/local"
	"assay/deploy/toolchain/tooltest"
	"assay/openapi/client"
)

const (
	// waitLimit is how long a test waits for something that must happen. On a
	// cold machine that may be behind the installs of other tests.
	waitLimit = 15 * time.Minute
	rename    = "sed -i s/_total/_sum_of/ shop.py"
)

var binary string

func TestMain(m *testing.M) {
	local.MaybeKeep()
	syscall.Umask(0o022)
	dir, err := os.MkdirTemp("", "assay-e2e-")
	if err == nil {
		binary = filepath.Join(dir, "assay")
		build := exec.Command("go", "build", "-o", binary, "assay/cmd/assay")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err != nil || os.Chmod(dir, 0o755) != nil {
		fmt.Fprintln(os.Stderr, "build assay:", err)
		os.Exit(1)
	}
	code := m.Run()
	os.RemoveAll(dir)
	os.Exit(code)
}

// home is an ASSAY_HOME with the toy benchmark in it.
type home struct {
	t    testing.TB
	dir  string
	cwd  string
	env  []string
	user *syscall.Credential
	// wrapper is a command that runs the binary.
	wrapper []string
}

// emptyHome has nothing installed.
func emptyHome(t testing.TB, name string) *home {
	root, err := os.MkdirTemp("", "assay-home-")
	require.NoError(t, err)
	h := &home{t: t, dir: filepath.Join(root, name), cwd: root}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); !strings.HasPrefix(name, "ASSAY_") &&
			!strings.HasPrefix(name, "OTEL_") && !strings.HasSuffix(name, "_KEY") {
			h.env = append(h.env, entry)
		}
	}
	h.env = append(h.env, "ASSAY_HOME="+h.dir)
	require.NoError(t, os.CopyFS(filepath.Join(h.dir, "plugins/benchmarks/toy"), os.DirFS("testdata/toy")))
	t.Cleanup(func() {
		require.Eventually(t, func() bool { return !h.servicesRunning() }, waitLimit, 50*time.Millisecond,
			"the services outlive their last user")
		require.NoError(t, sandbox.RemoveAll(root))
	})
	return h
}

// newHome shares the machine's installed tools.
func newHome(t testing.TB) *home {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	h := emptyHome(t, "a home")
	// The toy's environment, so that no trial waits for it under a time limit.
	tooltest.Get(t, tooltest.Python)
	require.NoError(t, os.Symlink(tooltest.Store().Dir, filepath.Join(h.dir, "toolchains")))
	return h
}

// servicesRunning goes by the lock that a service holds for as long as it lives.
func (h *home) servicesRunning() bool {
	for _, service := range []string{"postgres", "minio"} {
		if lock, err := os.Open(filepath.Join(h.dir, "services", service, "server.lock")); err == nil {
			err = syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
			lock.Close()
			if err != nil {
				return true
			}
		}
	}
	return false
}

func (h *home) write(name, content string) {
	path := filepath.Join(h.dir, name)
	require.NoError(h.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(h.t, os.WriteFile(path, []byte(content), 0o644))
}

func (h *home) read(name string) string {
	data, err := os.ReadFile(filepath.Join(h.dir, name))
	require.NoError(h.t, err)
	return string(data)
}

func (h *home) command(args ...string) *exec.Cmd {
	argv := slices.Concat(h.wrapper, []string{binary}, args)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = h.cwd, h.env, &syscall.SysProcAttr{
		Credential: h.user, Pdeathsig: syscall.SIGKILL,
	}
	return cmd
}

type output struct {
	stdout, stderr string
	code           int
}

func (h *home) assay(args ...string) output {
	var stdout, stderr bytes.Buffer
	cmd := h.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState == nil {
		return output{stderr: err.Error(), code: -1}
	}
	return output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (h *home) ok(args ...string) string {
	h.t.Helper()
	out := h.assay(args...)
	require.Zero(h.t, out.code, out.stderr)
	return out.stdout
}

func (h *home) refused(want string, args ...string) {
	h.t.Helper()
	out := h.assay(args...)
	require.Equal(h.t, 1, out.code, "%v: %s", args, out.stderr)
	require.Contains(h.t, out.stderr, want)
}

func parse[T any](t testing.TB, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

type document struct {
	client.Run
	Trials []client.Trial `json:"trials"`
}

func toy(args ...string) []string {
	return append([]string{"run", "--json", "--benchmark", "toy"}, args...)
}

// shell runs the command agent on the toy task, and returns its trial.
func (h *home) shell(script string, flags ...string) client.Trial {
	h.t.Helper()
	return parse[document](h.t, h.ok(toy(append(flags, "--agent", "command", "--command", script)...)...)).Trials[0]
}

func (h *home) artifact(trial client.Trial, name string) string {
	return h.ok("artifact", trial.ID, name)
}

// verdicts gives a trial's outcome as "status passed performed preserved verified reason".
func verdicts(t client.Trial) string {
	words := []string{string(t.Status)}
	for _, v := range []*bool{t.Passed, t.Performed, t.Preserved, t.Verified} {
		text, _ := json.Marshal(v)
		words = append(words, string(text))
	}
	if t.Reason != nil {
		words = append(words, *t.Reason)
	}
	return strings.Join(words, " ")
}

const (
	verified = "judged true true true true verified"
	noChange = "judged false false true false no_change"
)

// requireOffTheClock holds on a machine of any speed: seconds that the agent's
// clock had counted too would add up to more than the trial took.
func requireOffTheClock(t *testing.T, trial client.Trial, seconds float64) {
	t.Helper()
	require.Less(t, *trial.BaselineSeconds+*trial.AgentSeconds+seconds+*trial.EvaluateSeconds,
		trial.FinishedAt.Sub(*trial.StartedAt).Seconds())
}

func marshal(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func (h *home) glob(pattern string) []string {
	found, err := filepath.Glob(filepath.Join(h.dir, pattern))
	require.NoError(h.t, err)
	return found
}
