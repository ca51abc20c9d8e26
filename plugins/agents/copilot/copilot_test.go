package copilot

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/adapter"
)

func TestARepositorysOwnServersAreRefusedWhereTheyWouldStart(t *testing.T) {
	trial := adapter.Trial{Home: t.TempDir(), Workspace: t.TempDir()}
	require.NoError(t, os.CopyFS(trial.Workspace, fstest.MapFS{".github/lsp.json": {}}))
	require.NoError(t, configure(trial))
	trial.LSP = &adapter.LanguageServer{}
	require.ErrorContains(t, configure(trial), ".github/lsp.json")
}
