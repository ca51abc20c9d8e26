package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

func TestATrialRecordsItsBubblewrap(t *testing.T) {
	h := newHome(t)
	h.env = append(h.env, pathOf(t, "git", tooltest.Get(t, toolchain.Bubblewrap).Bin("bwrap")))
	require.Equal(t, "0.11.1, the system's", *h.shell("true", "--stages", quick).Provenance.Bubblewrap)
}

// The kernel really denies the namespace, within a sandbox around Assay. Only there do the sysctls read as Ubuntu's.
func TestDeniedNamespacesAreExplainedWithAProfileToPaste(t *testing.T) {
	h := newHome(t)
	bwrap := tooltest.Get(t, toolchain.Bubblewrap).Bin("bwrap")
	h.write("kernel/apparmor_restrict_unprivileged_userns", "1\n")
	h.write("kernel/overflowuid", "65534\n")
	h.write("kernel/overflowgid", "65534\n")
	h.env = append(h.env, pathOf(t, "git"))
	h.wrapper = []string{
		bwrap, "--unshare-user", "--disable-userns", "--uid", "1000", "--gid", "1000", "--die-with-parent",
		"--dev-bind", "/", "/", "--ro-bind", filepath.Join(h.dir, "kernel"), "/proc/sys/kernel",
	}
	// The home reaches it through a link, which AppArmor would not match.
	target, err := filepath.EvalSymlinks(bwrap)
	require.NoError(t, err)
	doctor, start := h.assay("doctor"), h.assay("serve", "--role", "agent")
	require.Regexp(t, `problem +sandbox +the sandbox does not start`, doctor.stdout)
	require.Equal(t, 1, start.code)
	for _, text := range []string{doctor.stdout, start.stderr} {
		require.Contains(t, text, "AppArmor allows user namespaces only to programs with a profile")
		require.Contains(t, text,
			` "`+target+"\" flags=(unconfined) {\n  userns,\n}\nEND\nsudo apparmor_parser --replace ")
	}
}
