// Package adapter is what the modules of the shipped agents have in common.
package adapter

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"strconv"
	"time"

	"assay/plugins/sdk"
)

// ShellLimit replaces a shell tool's own time limit, where that kills the
// command. Builds and self-checks take minutes, and a trial has its own limit.
const ShellLimit = time.Hour

// LSPLimit replaces an agent's wait for a language server, which a Java
// server on a busy machine outlasts.
const LSPLimit = 5 * time.Minute

// ProviderLimit replaces an agent's wait for the model, which a rate limit outlasts. The gateway has limits of its
// own, and knows a waiting call from a dead provider.
const ProviderLimit = 24 * time.Hour

// MCPServer is the name under which an agent knows the retrieval tools.
const MCPServer = "retrieval"

// MCPLimit replaces an agent's wait for such a tool, which a large model on a CPU outlasts.
const MCPLimit = time.Hour

// Trial is an agent's variables, parsed.
type Trial struct {
	Prompt, Workspace, Home string

	Model string
	Wire  sdk.Wire
	// URL ends in /v1, and Origin does not.
	URL, Origin, Key string
	ContextTokens    int

	// The next four are what the setup gives, so that no agent goes by a setup's name.
	Subagents, SelfCheck bool
	// LSP is nil without a language server.
	LSP *LanguageServer
	// MCPURL is empty without retrieval.
	MCPURL string

	// Tools maps each tool's name to its prefix.
	Tools map[string]string
}

// LanguageServer is the one that a setup provides.
type LanguageServer struct {
	Command string
	// Languages maps a file extension to a language id.
	Languages map[string]string
}

// OutputTokens is the limit of one answer, for an agent that keeps that much of
// the window free. Their usual 32,000 would leave nothing of a small one.
func (t Trial) OutputTokens() int { return min(usualOutput, t.ContextTokens/4) }

const usualOutput = 32000

// SmallContext reports whether the context has no room for an answer of the usual length.
func (t Trial) SmallContext() bool { return t.OutputTokens() < usualOutput }

// BareModel is the model's id without a router's prefix, as in openai/gpt-5.5. Some agents know a model, and so
// choose its tools and reasoning, only by this. The gateway puts the whole id back.
func (t Trial) BareModel() string { return path.Base(t.Model) }

// Module makes a module of a function that configures an agent and says how to start it.
func Module(launch func(Trial) (sdk.Launch, error)) sdk.Module {
	return func(_ context.Context, req sdk.Request, _ io.Writer) (sdk.Response, error) {
		if req.Op != sdk.OpLaunch {
			return sdk.Response{}, fmt.Errorf("an agent's module cannot answer op %q", req.Op)
		}
		trial, err := parse(req)
		if err != nil {
			return sdk.Response{}, err
		}
		l, err := launch(trial)
		return sdk.Response{Launch: &l}, err
	}
}

func parse(req sdk.Request) (t Trial, err error) {
	v := req.Variables
	t = Trial{
		Prompt: v[sdk.VarPrompt], Workspace: v[sdk.VarWorkspace],
		Model: v[sdk.VarModel], Wire: sdk.Wire(v[sdk.VarWire]),
		URL: v[sdk.VarGatewayURL], Origin: v[sdk.VarGatewayOrigin], Key: v[sdk.VarGatewayKey],
		MCPURL: v[sdk.VarMCPURL], Tools: req.Tools,
	}
	if t.ContextTokens, err = strconv.Atoi(v[sdk.VarContextTokens]); err != nil {
		return t, fmt.Errorf("read %s: %w", sdk.VarContextTokens, err)
	}
	switch v[sdk.VarSetup] {
	case sdk.SetupSubagents:
		t.Subagents = true
	case sdk.SetupSelfCheck:
		t.SelfCheck = true
	case sdk.SetupLSP:
		t.LSP = &LanguageServer{Command: v[sdk.VarLSPCommand]}
		if err := json.Unmarshal([]byte(v[sdk.VarLSPLanguages]), &t.LSP.Languages); err != nil {
			return t, fmt.Errorf("read %s: %w", sdk.VarLSPLanguages, err)
		}
	}
	t.Home, err = os.UserHomeDir()
	return t, err
}
