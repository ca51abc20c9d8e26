package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
)

func TestItCannotAskWhereAFileLiesOnTheDisk(t *testing.T) {
	// FS_IOC_FIEMAP and FS_IOC_GETFLAGS, cachestat, and then FIONREAD, which must still work.
	const ask = `echo text > f; perl -e '
		open F, "f"; my $b = pack "QQ x16", 0, 99;
		print ioctl(F, $_, $b) ? "told " : ($!+0)." " for 0xC020660B, 0x80086601;
		my ($range, $pages) = ("\0" x 16, "\0" x 40);
		print syscall(451, fileno(F), $range, $pages, 0) == 0 ? "told " : ($!+0)." ";
		ioctl(F, 0x541B, $b); print unpack "i", $b'`
	require.Equal(t, "25 25 38 5", run(t, newBox(t, sandbox.Bubblewrap), ask))
}
