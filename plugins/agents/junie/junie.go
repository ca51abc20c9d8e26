// Package junie starts JetBrains' Junie CLI. It follows Junie's documentation,
// and has not been run against the program.
package junie

import (
	"errors"

	"assay/plugins/adapter"
	"assay/plugins/sdk"
)

// Launch configures Junie for a trial.
func Launch(t adapter.Trial) (sdk.Launch, error) {
	program, err := t.Program("junie", "bin/junie")
	if err != nil {
		return sdk.Launch{}, err
	}
	command, err := t.Piped(program, "--project", t.Workspace, "--skip-update-check", "--output-format", "json-stream",
		"--model-location", t.Path(".junie/models"), "--model", "custom:assay")
	env := map[string]string{"JUNIE_HOME": t.Path(".junie"), "JUNIE_SHARE_ANONYMOUS_STATISTICS": "false"}
	// Without a person to ask, it trusts all that it finds in the repository.
	for _, kind := range []string{"CONFIG", "MODEL", "MCP", "SKILL", "COMMAND", "AGENT"} {
		env["JUNIE_"+kind+"_DEFAULT_LOCATIONS"] = "false"
	}
	profile := adapter.Object{
		"id": t.Model, "apiType": "OpenAICompletion", "baseUrl": t.URL + "/chat/completions", "apiKey": t.Key,
		"maxContextLength": t.ContextTokens,
	}
	return sdk.Launch{Command: command, Env: env}, errors.Join(err, t.WriteJSON(".junie/models/assay.json", profile))
}
