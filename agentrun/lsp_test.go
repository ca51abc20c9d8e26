package agentrun

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/agentrun/sandbox"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

func lspRig(t *testing.T, script, server string) *rig {
	r := newRig(t, script)
	r.Setup, r.Agent.Signals.LSPTools = sdk.SetupLSP, []string{"lsp"}
	r.LanguageServer = &LanguageServer{
		Plugin: sandbox.Plugin{Name: "lsp/test", Dir: folderWith(t, map[string]string{"server": server})},
		LSP:    sdk.LSP{Command: []string{"sh", "${ASSAY_PLUGIN_DIR}/server"}, Ignore: []string{".project"}},
	}
	return r
}

func TestALanguageServerCountsAsUsedOnlyIfItWasStarted(t *testing.T) {
	t.Parallel()
	const server = `touch .project; answer='{"id":1,"result":{"capabilities":{"definitionProvider":true}}}'
		printf 'Content-Length: %d\r\n\r\n%s' ${#answer} "$answer"`
	const callTool = `; answer=$(ask "$(user find)" lsp); ask "$(user find),$(result "$answer" found)" lsp`
	for start, want := range map[string]string{"$ASSAY_LSP_COMMAND": result.Conformant, ":": result.SetupUnavailable} {
		r := lspRig(t, start+callTool, server)
		r.useModel(func(scripted.Request) scripted.Answer {
			return scripted.Answer{Tool: "lsp", Arguments: struct{}{}}
		})
		require.Equal(t, want, *r.run().Setup.SetupCompliance, start)
		require.Contains(t, r.artifact(result.LSPFile), "definitionProvider")
		require.Empty(t, r.artifact(result.PatchFile), "the server's own files are not the agent's change")
	}
}

func TestAnAgentDoesNotStartWithoutItsLanguageServer(t *testing.T) {
	t.Parallel()
	r := lspRig(t, "true", "echo no JDK >&2; exit 1")
	out, err := r.try(t.Context())
	require.ErrorIs(t, err, setup.ErrUnavailable)
	require.False(t, out.Ran)
	require.Contains(t, r.artifact(result.LSPFile), "no JDK")
}
