// Package agents_test holds what every shipped agent's Launch must do. It starts no agent: cmd/assay/e2e does that.
package agents_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/adapter"
	"assay/plugins/agents/aider"
	"assay/plugins/agents/claude"
	"assay/plugins/agents/copilot"
	"assay/plugins/agents/junie"
	"assay/plugins/agents/opencode"
	"assay/plugins/sdk"
)

// Codex is tested in its own package, since its Launch runs the program.
var agents = map[string]func(adapter.Trial) (sdk.Launch, error){
	"aider": aider.Launch, "claude": claude.Launch, "copilot": copilot.Launch, "junie": junie.Launch,
	"opencode": opencode.Launch,
}

const modules = "lib/node_modules/"

// programs are where Launch looks for each agent.
var programs = fstest.MapFS{
	modules + "@anthropic-ai/claude-code/node_modules/@anthropic-ai/claude-code-linux-x64/claude": {},
	modules + "@github/copilot/node_modules/@github/copilot-linux-x64/copilot":                    {},
	modules + "opencode-ai/node_modules/opencode-linux-x64/bin/opencode":                          {},

	"bin/junie": {},
}

// launched is a launch, with the files that it wrote into the agent's home.
type launched struct {
	sdk.Launch
	files map[string]string
}

// settings is all that the agent is told.
func (l launched) settings() string { return fmt.Sprint(l.Command, l.Env, l.files) }

func launch(t *testing.T, agent string, trial adapter.Trial) launched {
	trial.Home, trial.Workspace, trial.Tools = t.TempDir(), t.TempDir(), map[string]string{agent: t.TempDir()}
	trial.Origin, trial.URL, trial.Key = "http://127.0.0.1:7", "http://127.0.0.1:7/v1", "the-token"
	require.NoError(t, os.CopyFS(trial.Tools[agent], programs))
	started, err := agents[agent](trial)
	require.NoError(t, err)
	l := launched{started, map[string]string{}}
	require.NoError(t, fs.WalkDir(os.DirFS(trial.Home), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(trial.Home, name))
		l.files[name] = strings.Join(strings.Fields(string(text)), " ")
		require.True(t, filepath.Ext(name) != ".json" || json.Valid(text), name)
		return err
	}))
	written, err := os.ReadDir(trial.Workspace)
	require.NoError(t, err)
	require.Empty(t, written, "a file in the workspace would be part of the patch")
	return l
}

func TestAnAgentGetsTheGatewayAndItsPromptInAFile(t *testing.T) {
	for agent := range agents {
		l := launch(t, agent, adapter.Trial{Prompt: "--rename it", Model: "some-model", ContextTokens: 200_000})
		for _, want := range []string{"http://127.0.0.1:7", "the-token", "some-model", "200000"} {
			require.Contains(t, l.settings(), want, agent)
		}
		require.NotContains(t, fmt.Sprint(l.Command), "--rename it", agent)
		require.Contains(t, slices.Collect(maps.Values(l.files)), "--rename it", agent)
	}
}

func TestAnAgentHasOnlyWhatItsSetupGives(t *testing.T) {
	const server, search = "/opt/the-server", "http://127.0.0.1:8/mcp"
	setups := map[string]adapter.Trial{
		"nothing": {}, "sub-agents": {Subagents: true}, "self-check": {SelfCheck: true}, "retrieval": {MCPURL: search},
		"language server": {
			LSP: &adapter.LanguageServer{Command: server, Languages: map[string]string{".py": "python"}},
		},
	}
	// on is in the settings under that setup only, and off under all the others.
	type switches map[string]struct{ on, off string }
	for agent, setting := range map[string]switches{
		"aider": {"self-check": {on: "--test-cmd=./eval.sh"}},
		"claude": {
			"sub-agents": {off: ",Agent,"}, "language server": {on: server, off: ",LSP"}, "retrieval": {on: search},
		},
		"copilot": {
			"sub-agents": {off: " task "}, "language server": {on: server, off: " lsp]"}, "retrieval": {on: search},
		},
		"opencode": {
			"sub-agents": {off: `"task": "deny"`}, "language server": {on: server, off: `"lsp": false`},
			"retrieval": {on: search},
		},
	} {
		for setup, trial := range setups {
			settings := launch(t, agent, trial).settings()
			for capability, s := range setting {
				for text, want := range map[string]bool{s.on: capability == setup, s.off: capability != setup} {
					if text != "" {
						require.Equal(t, want, strings.Contains(settings, text), "%s with %s: %s", agent, setup, text)
					}
				}
			}
		}
	}
}

func TestAnAnswerLeavesRoomInASmallContext(t *testing.T) {
	small := adapter.Trial{ContextTokens: 16_000}
	require.Equal(t, "4000", launch(t, "claude", small).Env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"])
	require.Contains(t, launch(t, "opencode", small).settings(), `"context": 16000, "output": 4000`)
	env := launch(t, "copilot", small).Env
	require.Equal(t, "4000", env["COPILOT_PROVIDER_MAX_OUTPUT_TOKENS"])
	require.Equal(t, "12000", env["COPILOT_PROVIDER_MAX_PROMPT_TOKENS"])
}

func TestAnAgentSpeaksTheTrialsWire(t *testing.T) {
	for wire, want := range map[sdk.Wire]struct{ copilot, opencode string }{
		sdk.WireChat:      {"http://127.0.0.1:7/v1", `"@ai-sdk/openai-compatible"`},
		sdk.WireResponses: {"http://127.0.0.1:7/v1 responses", `"@ai-sdk/openai"`},
		sdk.WireMessages:  {"http://127.0.0.1:7 anthropic", `"@ai-sdk/anthropic"`},
	} {
		env := launch(t, "copilot", adapter.Trial{Wire: wire}).Env
		got := env["COPILOT_PROVIDER_BASE_URL"] + " " + env["COPILOT_PROVIDER_WIRE_API"] + env["COPILOT_PROVIDER_TYPE"]
		require.Equal(t, want.copilot, strings.TrimSpace(got))
		require.Contains(t, launch(t, "opencode", adapter.Trial{Wire: wire}).settings(), want.opencode)
	}
}
