// Package codex starts OpenAI's Codex CLI.
package codex

import (
	"encoding/json"
	"errors"
	"fmt"

	"assay/plugins/adapter"
	"assay/plugins/sdk"
)

// Launch configures Codex for a trial.
func Launch(t adapter.Trial) (sdk.Launch, error) {
	program, err := t.Program("codex",
		"lib/node_modules/@openai/codex/node_modules/@openai/codex-linux-*/vendor/*/bin/codex")
	if err != nil {
		return sdk.Launch{}, err
	}
	model, err := chooseModel(t, program)
	if err != nil {
		return sdk.Launch{}, err
	}
	command, err := t.Piped(program, "exec", "--json", "--strict-config", "--skip-git-repo-check",
		"--dangerously-bypass-approvals-and-sandbox", "-")
	return sdk.Launch{Command: command}, errors.Join(err,
		t.Write(".codex/config.toml", model+configuration(t)+retrieval(t)))
}

func chooseModel(t adapter.Trial, program string) (settings string, _ error) {
	const catalogFile = ".codex/models.json"
	bundled, err := bundledCatalog(program)
	if err != nil {
		return "", err
	}
	id, own, err := bundled.describe(t)
	settings = fmt.Sprintf("model = %s\n", quote(id))
	if own == nil {
		return settings, err
	}
	settings += fmt.Sprintf("model_catalog_json = %s\n", quote(t.Path(catalogFile)))
	return settings, t.WriteJSON(catalogFile, own)
}

func configuration(t adapter.Trial) string {
	return fmt.Sprintf(`model_provider = "assay"
model_context_window = %d
check_for_update_on_startup = false
web_search = "disabled"
# A login shell may reset PATH.
allow_login_shell = false

[model_providers.assay]
name = "assay"
base_url = %s
env_key = %s
wire_api = "responses"
stream_idle_timeout_ms = %d

[agents]
enabled = %t

[features]
plugins = false
apps = false
hooks = false

[analytics]
enabled = false

[feedback]
enabled = false

[tools.experimental_request_user_input]
enabled = false

# So the repository's own .codex folder is not read.
[projects.%s]
trust_level = "untrusted"
`, t.ContextTokens, quote(t.URL), quote(sdk.VarGatewayKey), adapter.ProviderLimit.Milliseconds(),
		t.Subagents, quote(t.Workspace))
}

// retrieval makes the server required, so that Codex waits for it before it calls the model.
func retrieval(t adapter.Trial) string {
	if t.MCPURL == "" {
		return ""
	}
	return fmt.Sprintf(`
[mcp_servers.%s]
url = %s
required = true
startup_timeout_sec = %[3]d
tool_timeout_sec = %[3]d
`, adapter.MCPServer, quote(t.MCPURL), int(adapter.MCPLimit.Seconds()))
}

// quote makes a TOML string. JSON's escapes are valid there, and Go's are not.
func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
