package library

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/agentrun/workspace"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func TestMain(m *testing.M) {
	sandbox.MaybeInit(plugins.Module)
	syscall.Umask(0o022)
	os.Exit(m.Run())
}

type files map[string]string

func (f files) write(t *testing.T, dir string) string {
	for name, text := range f {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
	}
	return dir
}

// rig is one repository with its environment.
type rig struct {
	*Library
	t        *testing.T
	repo     Repository
	snapshot *workspace.Snapshot
	// installed are the tools as the set-up has them, and tools as a trial does.
	installed, tools []toolchain.Tool
	covers           []sandbox.Cover
}

func newRig(t *testing.T, isolation sandbox.Isolation, source string, specs ...toolchain.Spec) *rig {
	slow.Test(t)
	r := &rig{
		t: t, Library: &Library{
			Runtime: sandboxtest.Runtime(t, isolation), Tools: tooltest.Store(),
			dir: filepath.Join(t.TempDir(), "a home"),
		},
	}
	r.Env = map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		r.Env[name] = value
	}
	t.Cleanup(func() { require.NoError(t, sandbox.RemoveAll(r.dir)) })
	toy := &plugins.Plugin{ID: "toy", Manifest: sdk.Manifest{Benchmark: &sdk.Benchmark{}}}
	r.repo = Repository{Benchmark: toy, Name: "shop"}
	dir := filepath.Join(t.TempDir(), "snapshot")
	require.NoError(t, workspace.Import(t.Context(), source, dir))
	var err error
	r.snapshot, err = workspace.Open(t.Context(), dir)
	require.NoError(t, err)
	for _, spec := range specs {
		r.installed = append(r.installed, tooltest.Get(t, spec))
	}
	r.tools = r.installed
	return r
}

func (r *rig) setUp(command string, env map[string]string) {
	r.t.Helper()
	r.repo.Setup = &sdk.Setup{Command: command, Env: env, UserFiles: []string{".m2/settings.xml"}}
	dependencies, err := r.Dependencies(r.t.Context(), r.repo, r.snapshot, r.installed, "", func(string) {})
	require.NoError(r.t, err)
	r.tools, err = r.Redirect(r.t.Context(), r.repo, r.snapshot, append([]toolchain.Tool{dependencies}, r.installed...))
	require.NoError(r.t, err)
}

func (r *rig) hide(own ...toolchain.Tool) (readable []string) {
	r.t.Helper()
	hiding, err := r.Hide(r.t.Context(), r.repo, r.snapshot, Programs{Environment: r.tools, Own: own}, func(string) {})
	require.NoError(r.t, err)
	r.covers, r.tools = hiding.Covers, hiding.Environment
	return hiding.Readable
}

// sh runs a script as an agent would, and returns what it prints.
func (r *rig) sh(script string, own ...toolchain.Tool) string {
	r.t.Helper()
	tree, err := r.Runtime.Workspaces.ForAgent(r.t.Context(), r.snapshot, nil)
	require.NoError(r.t, err)
	defer tree.Release()
	box, err := r.Runtime.NewBox()
	require.NoError(r.t, err)
	defer box.Close()
	box.UseTools(r.tools)
	box.MountTools(own)
	box.Cover(r.covers)
	var out, errs strings.Builder
	exit, err := box.Run(r.t.Context(), sandbox.Command{
		Argv: []string{"sh", "-ec", script}, Dir: box.MountCheckout(tree, "/workspace"), Stdout: &out, Stderr: &errs,
	})
	require.NoError(r.t, err, errs.String())
	require.Zero(r.t, exit.Code, "%s%s", &out, &errs)
	return strings.TrimSpace(out.String())
}
