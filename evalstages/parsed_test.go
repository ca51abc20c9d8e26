package evalstages

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/plugins/sdk"
)

func TestParsesThatCannotBeStoredAreNotShown(t *testing.T) {
	file := filepath.Join(t.TempDir(), "no folder")
	require.NoError(t, os.WriteFile(file, nil, 0o644))
	p, plugin := parsed{dir: filepath.Join(file, "parsed")}, sandbox.Plugin{Builtin: true}
	p.keep(plugin, sdk.Response{Parsed: []byte("entries")})

	var req sdk.Request
	p.show(&sandbox.Box{}, plugin, &req)
	require.Empty(t, req.ParsedDir, "a mount of nothing would fail the next call")
}
