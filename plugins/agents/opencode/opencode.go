// Package opencode starts opencode.
package opencode

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"assay/plugins/adapter"
	"assay/plugins/sdk"
)

const (
	provider  = "assay"
	configDir = ".config/opencode/"
)

var clients = map[sdk.Wire]string{
	sdk.WireChat: "@ai-sdk/openai-compatible", sdk.WireResponses: "@ai-sdk/openai",
	sdk.WireMessages: "@ai-sdk/anthropic",
}

// Launch configures opencode for a trial.
func Launch(t adapter.Trial) (sdk.Launch, error) {
	program, err := t.Program("opencode", "lib/node_modules/opencode-ai/node_modules/opencode-linux-*/bin/opencode")
	if err != nil {
		return sdk.Launch{}, err
	}
	if err := refusePlugins(os.DirFS(t.Workspace)); err != nil {
		return sdk.Launch{}, err
	}
	// With a title, it does not ask the model for one.
	command, err := t.Piped(program, "run", "--format=json", "--auto", "--pure", "--title=task",
		"--dir="+t.Workspace, "--model="+provider+"/"+t.Model)
	env := map[string]string{
		"OPENCODE_DISABLE_AUTOUPDATE":      "1",
		"OPENCODE_DISABLE_MODELS_FETCH":    "1",
		"OPENCODE_DISABLE_LSP_DOWNLOAD":    "1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
		"OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
		"OPENCODE_DISABLE_PROJECT_CONFIG":  "1",

		"OPENCODE_EXPERIMENTAL_LSP_TOOL":                strconv.FormatBool(t.LSP != nil),
		"OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS": strconv.FormatInt(adapter.ShellLimit.Milliseconds(), 10),
	}
	err = errors.Join(err, t.WriteJSON(configDir+"opencode.json", configuration(t)), skipInstall(t), linkRipgrep(t))
	return sdk.Launch{Command: command, Env: env}, err
}

func configuration(t adapter.Trial) adapter.Object {
	permission := adapter.Object{"webfetch": "deny", "websearch": "deny"}
	if !t.Subagents {
		permission["task"] = "deny"
	}
	var lsp any = false
	if t.LSP != nil {
		lsp = adapter.Object{
			"assay": adapter.Object{
				"command": []string{t.LSP.Command}, "extensions": slices.Sorted(maps.Keys(t.LSP.Languages)),
			},
		}
	}
	servers := adapter.Object{}
	if t.MCPURL != "" {
		servers[adapter.MCPServer] = adapter.Object{
			"type": "remote", "url": t.MCPURL, "oauth": false, "timeout": adapter.MCPLimit.Milliseconds(),
		}
	}
	limit := adapter.Object{"context": t.ContextTokens, "output": t.OutputTokens()}
	wait := adapter.ProviderLimit.Milliseconds()
	return adapter.Object{
		"share": "disabled", "formatter": false, "snapshot": false, "permission": permission, "lsp": lsp,
		"mcp": servers,
		"provider": adapter.Object{provider: adapter.Object{
			"npm":     clients[t.Wire],
			"options": adapter.Object{"baseURL": t.URL, "apiKey": t.Key, "headerTimeout": wait, "chunkTimeout": wait},
			"models":  adapter.Object{t.Model: adapter.Object{"limit": limit}},
		}},
	}
}

// skipInstall makes its library for plugins look installed, or each start tries to download that.
func skipInstall(t adapter.Trial) error {
	root := adapter.Object{"dependencies": adapter.Object{"@opencode-ai/plugin": "*"}}
	return errors.Join(
		t.WriteJSON(configDir+"package-lock.json", adapter.Object{"packages": adapter.Object{"": root}}),
		os.MkdirAll(t.Path(configDir+"node_modules"), 0o755),
	)
}

// linkRipgrep puts rg where opencode would download it to, and so not on PATH.
func linkRipgrep(t adapter.Trial) error {
	dir := t.Path(".cache/opencode/bin")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.Symlink(filepath.Join(t.Tools["ripgrep"], "bin/rg"), filepath.Join(dir, "rg"))
}
