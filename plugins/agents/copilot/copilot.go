// Package copilot starts GitHub Copilot CLI.
package copilot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"assay/plugins/adapter"
	"assay/plugins/sdk"
)

const repositoryServers = ".github/lsp.json"

// Launch configures Copilot for a trial.
func Launch(t adapter.Trial) (sdk.Launch, error) {
	program, err := t.Program("copilot",
		"lib/node_modules/@github/copilot/node_modules/@github/copilot-linux-*/copilot")
	if err != nil {
		return sdk.Launch{}, err
	}
	// With the skill tool, it would be shown the repository's skills.
	excluded := []string{"web_fetch", "web_search", "fetch_copilot_cli_documentation", "skill"}
	if !t.Subagents {
		excluded = append(excluded, "task", "read_agent", "list_agents", "write_agent")
	}
	if t.LSP == nil {
		excluded = append(excluded, "lsp")
	}
	command, err := t.Piped(append([]string{
		program, "--allow-all", "--no-ask-user", "--output-format=json", "--disable-builtin-mcps",
		"--no-custom-instructions", "--excluded-tools",
	}, excluded...)...)
	return sdk.Launch{Command: command, Env: environment(t)}, errors.Join(err, configure(t), addRetrieval(t))
}

func addRetrieval(t adapter.Trial) error {
	if t.MCPURL == "" {
		return nil
	}
	server := adapter.Object{
		"type": "http", "url": t.MCPURL, "tools": []string{"*"}, "timeout": adapter.MCPLimit.Milliseconds(),
	}
	return t.WriteJSON(".copilot/mcp-config.json", adapter.Object{
		"mcpServers": adapter.Object{adapter.MCPServer: server},
	})
}

func configure(t adapter.Trial) error {
	err := t.WriteJSON(".copilot/settings.json", adapter.Object{"disableAllHooks": true})
	if err != nil || t.LSP == nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(t.Workspace, repositoryServers)); err == nil {
		return fmt.Errorf("the repository's %s gives Copilot language servers, which would change the setup "+
			"and cannot be switched off", repositoryServers)
	}
	server := adapter.Object{"command": t.LSP.Command, "args": []string{}, "fileExtensions": t.LSP.Languages}
	for _, limit := range []string{"initializationTimeoutMs", "requestTimeoutMs"} {
		server[limit] = adapter.LSPLimit.Milliseconds()
	}
	return t.WriteJSON(".copilot/lsp-config.json", adapter.Object{"lspServers": adapter.Object{"assay": server}})
}

func environment(t adapter.Trial) map[string]string {
	env := map[string]string{
		"COPILOT_MODEL":                      t.BareModel(),
		"COPILOT_PROVIDER_BASE_URL":          t.URL,
		"COPILOT_PROVIDER_API_KEY":           t.Key,
		"COPILOT_PROVIDER_MAX_PROMPT_TOKENS": strconv.Itoa(t.ContextTokens),
		"COPILOT_OFFLINE":                    "true",
		"COPILOT_AUTO_UPDATE":                "false",
		// Each of these would end a call, or a sub-agent, that waits out a rate limit.
		"COPILOT_NATIVE_HTTP_TIMEOUT_MS":    strconv.FormatInt(adapter.ProviderLimit.Milliseconds(), 10),
		"COPILOT_TASK_WAIT_TIMEOUT_SECONDS": strconv.Itoa(int(adapter.ProviderLimit.Seconds())),
		// It does not start without trust roots, even for plain HTTP.
		"SSL_CERT_FILE": filepath.Join(t.Tools["copilot"], "ssl/cacert.pem"),
	}
	if t.SmallContext() {
		env["COPILOT_PROVIDER_MAX_OUTPUT_TOKENS"] = strconv.Itoa(t.OutputTokens())
		env["COPILOT_PROVIDER_MAX_PROMPT_TOKENS"] = strconv.Itoa(t.ContextTokens - t.OutputTokens())
	}
	switch t.Wire {
	case sdk.WireResponses:
		env["COPILOT_PROVIDER_WIRE_API"] = "responses"
	case sdk.WireMessages:
		env["COPILOT_PROVIDER_TYPE"], env["COPILOT_PROVIDER_BASE_URL"] = "anthropic", t.Origin
	}
	return env
}
