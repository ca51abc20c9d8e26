package disk

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

// smallDisks mounts one of 33 MiB and a tiny read-only one, in a namespace that lasts as long as the test.
func smallDisks(t *testing.T) (writable, readOnly string) {
	writable, readOnly = t.TempDir(), t.TempDir()
	cmd := exec.Command(tooltest.Get(t, toolchain.Bubblewrap).Bin("bwrap"), "--bind", "/", "/",
		"--size", fmt.Sprint(33<<20), "--tmpfs", writable, "--size", "4096", "--tmpfs", readOnly, "--remount-ro",
		readOnly,
		"sh", "-c", "echo $$; cat")
	cmd.Stderr = t.Output()
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { in.Close(); require.NoError(t, cmd.Wait()) })
	var pid int
	_, err = fmt.Fscan(out, &pid)
	require.NoError(t, err)
	root := fmt.Sprintf("/proc/%d/root", pid)
	return root + writable, root + readOnly
}

func TestOnlyAWritableDiskThatIsNearlyFullIsFull(t *testing.T) {
	writable, readOnly := smallDisks(t)
	dirs := []string{filepath.Join(writable, "absent"), readOnly, writable}
	require.NoError(t, Full(dirs...))
	require.NoError(t, os.WriteFile(filepath.Join(writable, "f"), make([]byte, 2<<20), 0o644))
	require.ErrorIs(t, Full(dirs...), syscall.ENOSPC)
}
