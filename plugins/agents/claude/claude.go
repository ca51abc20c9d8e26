// Package claude starts Claude Code.
package claude

import (
	"errors"
	"strconv"
	"strings"

	"assay/plugins/adapter"
	"assay/plugins/sdk"
)

const (
	lspPlugin = "lsp-plugin"
	mcpConfig = "mcp.json"
)

// Launch configures Claude Code for a trial.
func Launch(t adapter.Trial) (sdk.Launch, error) {
	program, err := t.Program("claude",
		"lib/node_modules/@anthropic-ai/claude-code/node_modules/@anthropic-ai/claude-code-linux-*/claude")
	if err != nil {
		return sdk.Launch{}, err
	}
	argv := []string{
		program, "--print", "--model=" + t.Model, "--output-format=stream-json", "--verbose",
		"--dangerously-skip-permissions",
		// A repository's settings could add hooks, plugins and MCP servers.
		"--setting-sources=user", "--strict-mcp-config",
		// A skill can start sub-agents without the Agent tool.
		"--disable-slash-commands",
	}
	denied := []string{
		"WebFetch", "WebSearch",
		// Edits in another worktree would miss the patch, and nobody waits for a schedule.
		"EnterWorktree", "ExitWorktree", "CronCreate", "CronDelete", "CronList", "ScheduleWakeup",
	}
	if !t.Subagents {
		denied = append(denied, "Agent", "Workflow", "ListAgents", "SendMessage")
	}
	if t.LSP == nil {
		denied = append(denied, "LSP")
	} else {
		if err := writeLSPPlugin(t); err != nil {
			return sdk.Launch{}, err
		}
		argv = append(argv, "--plugin-dir="+t.Path(lspPlugin))
	}
	if t.MCPURL != "" {
		servers := adapter.Object{adapter.MCPServer: adapter.Object{"type": "http", "url": t.MCPURL}}
		if err := t.WriteJSON(mcpConfig, adapter.Object{"mcpServers": servers}); err != nil {
			return sdk.Launch{}, err
		}
		argv = append(argv, "--mcp-config="+t.Path(mcpConfig))
	}
	command, err := t.Piped(append(argv, "--disallowedTools="+strings.Join(denied, ","))...)
	return sdk.Launch{Command: command, Env: environment(t)}, err
}

func writeLSPPlugin(t adapter.Trial) error {
	server := adapter.Object{
		"command": t.LSP.Command, "extensionToLanguage": t.LSP.Languages,
		"startupTimeout": adapter.LSPLimit.Milliseconds(),
	}
	return errors.Join(
		t.WriteJSON(lspPlugin+"/.claude-plugin/plugin.json", adapter.Object{"name": "assay"}),
		t.WriteJSON(lspPlugin+"/.lsp.json", adapter.Object{"assay": server}),
	)
}

func environment(t adapter.Trial) map[string]string {
	shellLimit := strconv.FormatInt(adapter.ShellLimit.Milliseconds(), 10)
	providerLimit := strconv.FormatInt(adapter.ProviderLimit.Milliseconds(), 10)
	env := map[string]string{
		"ANTHROPIC_BASE_URL":              t.Origin,
		"ANTHROPIC_API_KEY":               t.Key,
		"CLAUDE_CODE_MAX_CONTEXT_TOKENS":  strconv.Itoa(t.ContextTokens),
		"CLAUDE_CODE_AUTO_COMPACT_WINDOW": strconv.Itoa(t.ContextTokens),
		"CLAUDE_CODE_MAX_OUTPUT_TOKENS":   strconv.Itoa(t.OutputTokens()),
		"BASH_DEFAULT_TIMEOUT_MS":         shellLimit,
		"BASH_MAX_TIMEOUT_MS":             shellLimit,
		"MCP_TOOL_TIMEOUT":                strconv.FormatInt(adapter.MCPLimit.Milliseconds(), 10),
		// Past this wait for the handshake, it starts without the tools.
		"MCP_TIMEOUT": strconv.FormatInt(adapter.MCPLimit.Milliseconds(), 10),

		// Each of these would end a call, or a sub-agent, that waits out a rate limit.
		"API_TIMEOUT_MS":                       providerLimit,
		"CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS":  providerLimit,
		"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS": providerLimit,
		"API_FORCE_IDLE_TIMEOUT":               "0",
		"CLAUDE_ENABLE_BYTE_WATCHDOG":          "0",
		"CLAUDE_ENABLE_STREAM_WATCHDOG":        "0",

		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		"DISABLE_AUTOUPDATER":                      "1",
		// Otherwise the LSP and MCP tools are deferred, which only Anthropic's own API supports.
		"ENABLE_TOOL_SEARCH":                     "false",
		"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1",
	}
	// A sub-agent asks for its model by tier.
	for _, tier := range []string{"HAIKU", "SONNET", "OPUS", "FABLE"} {
		env["ANTHROPIC_DEFAULT_"+tier+"_MODEL"] = t.Model
	}
	return env
}
