package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

func runtimeWith(t *testing.T, tools toolchain.Store, systemScript string) *Runtime {
	path := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(path, "bwrap"), []byte("#!/bin/sh\n"+systemScript), 0o755))
	t.Setenv("PATH", path)
	r, err := NewRuntime(Options{Isolation: Bubblewrap, Tools: tools, Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.Close()) })
	return r
}

func TestTheSystemsBubblewrapIsUsedIfItWorks(t *testing.T) {
	working := tooltest.Get(t, toolchain.Bubblewrap).Bin("bwrap")
	nothing := toolchain.Store{Dir: t.TempDir()}
	r := runtimeWith(t, nothing, `exec "`+working+`" "$@"`)
	require.NoError(t, r.Check(t.Context(), func(text string) { t.Error(text) }))
	require.Equal(t, "0.11.1, the system's", r.Bubblewrap())

	const tooOld, denied = "echo 'bwrap: Unknown option --size' >&2; exit 1",
		"echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
	for _, script := range []string{tooOld, denied, "exit 0"} {
		r = runtimeWith(t, tooltest.Store(), script)
		require.NoError(t, r.CheckInstalled(t.Context()))
		require.Equal(t, "0.11.1, Assay's own", r.Bubblewrap())
	}
	require.ErrorIs(t, runtimeWith(t, nothing, tooOld).CheckInstalled(t.Context()), ErrNotInstalled)
	require.ErrorAs(t, runtimeWith(t, nothing, denied).CheckInstalled(t.Context()), new(*StartError))
}

func TestADenialIsExplained(t *testing.T) {
	const appArmor = "proc/sys/kernel/apparmor_restrict_unprivileged_userns"
	failed := func(path string, system bool, output string) failure {
		return failure{&bubblewrap{path: path, system: system}, errors.New("bwrap: " + output)}
	}
	system := failed("/usr/bin/bwrap", true, "loopback: Failed RTM_NEWADDR: Operation not permitted")
	tooOld := failed("/usr/bin/bwrap", true, "Unknown option --size")
	own := failed("/home/a b/[é]*/bwrap", false, "setting up uid map: Permission denied")
	for name, c := range map[string]struct {
		file, value string
		root        bool
		failures    []failure
		want, not   string
	}{
		"Ubuntu": {
			appArmor, "1\n", false, []failure{system, own}, `"/usr/bin/bwrap" flags=(unconfined)`, "/home",
		},
		"an old package": {
			appArmor, "1\n", false, []failure{tooOld, own}, `"/home/a b/\133\303\251\135\052/bwrap"`, "/usr",
		},
		"another fault":  {appArmor, "1\n", false, []failure{tooOld}, "Unknown option --size", "because"},
		"root":           {appArmor, "1\n", true, []failure{own}, "the kernel denies", "AppArmor"},
		"no restriction": {appArmor, "0\n", false, []failure{own}, "RestrictNamespaces", "AppArmor"},
		"a container":    {".dockerenv", "", true, []failure{own}, "systempaths=unconfined", "sysctl"},
		"Debian": {"proc/sys/kernel/unprivileged_userns_clone", "0\n", false, []failure{own},
			"'kernel.unprivileged_userns_clone = 1'", "AppArmor"},
		"a limit of 0": {"proc/sys/user/max_user_namespaces", "0\n", false, []failure{own},
			"'user.max_user_namespaces = 16384'", "AppArmor"},
	} {
		text := explain(host{fstest.MapFS{c.file: {Data: []byte(c.value)}}, c.root}, c.failures).Error()
		require.Contains(t, text, c.want, name)
		require.NotContains(t, text, c.not, name)
	}
}
