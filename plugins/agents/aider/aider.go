// Package aider starts Aider.
package aider

import (
	"errors"
	"path/filepath"
	"strconv"

	"assay/plugins/adapter"
	"assay/plugins/sdk"
)

// starter is Aider's entry point, less its search of the repository for
// settings, which can name commands to run. No option switches that off.
const starter = `import sys
from aider import args, main
main.get_parser = lambda files, root: args.get_parser([], root)
main.generate_search_path_list = lambda name, root, given: [given] if given else []
sys.exit(main.main())
`

// Launch configures Aider for a trial.
func Launch(t adapter.Trial) (sdk.Launch, error) {
	prompt, err := t.PromptFile()
	if err != nil {
		return sdk.Launch{}, err
	}
	model := "openai/" + t.Model
	argv := []string{
		// Isolated, so that no module of the project's stands in for one of Aider's.
		filepath.Join(t.Tools["aider"], "bin/python"), "-I", "-c", starter,
		"--message-file=" + prompt, "--yes-always",
		"--model=" + model, "--weak-model=" + model, "--editor-model=" + model,
		"--openai-api-base=" + t.URL, "--openai-api-key=" + t.Key,
		"--timeout=" + strconv.Itoa(int(adapter.ProviderLimit.Seconds())),
		// For a model that it does not know, it would rewrite whole files and show no map.
		"--edit-format=diff", "--map-tokens=" + mapTokens(t.ContextTokens),
		"--no-auto-commits", "--no-dirty-commits", "--no-gitignore",
		// It refuses to run what the model suggests, unless a person agrees.
		"--no-suggest-shell-commands",
		"--no-analytics", "--no-check-update", "--no-show-release-notes", "--no-show-model-warnings",
		"--no-detect-urls", "--disable-playwright", "--no-pretty", "--no-fancy-input",
	}
	for _, option := range []string{
		"env-file", "aiderignore", "chat-history-file", "input-history-file", "model-settings-file",
		"model-metadata-file",
	} {
		argv = append(argv, "--"+option+"="+t.Path(".aider/"+option))
	}
	if t.SelfCheck {
		argv = append(argv, "--auto-test", "--test-cmd=./eval.sh")
	}
	command, err := t.Piped(argv...)
	// With its model described here, it downloads no list of models.
	metadata := adapter.Object{
		model: adapter.Object{"litellm_provider": "openai", "mode": "chat", "max_input_tokens": t.ContextTokens},
	}
	env := map[string]string{
		"LITELLM_LOCAL_MODEL_COST_MAP": "True",
		"HF_HUB_OFFLINE":               "1",
		// After an error it offers to open its manual, and the answer is always yes.
		"BROWSER": "true",
	}
	return sdk.Launch{Command: command, Env: env}, errors.Join(err, t.WriteJSON(".aider/model-metadata-file", metadata))
}

// mapTokens is the size that Aider gives the map for a model that it knows.
func mapTokens(contextTokens int) string {
	return strconv.Itoa(min(max(contextTokens/8, 1024), 4096))
}
