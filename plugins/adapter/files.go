package adapter

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Object is a JSON object in an agent's configuration.
type Object = map[string]any

// Path returns the path of a file under the agent's HOME.
func (t Trial) Path(name string) string { return filepath.Join(t.Home, name) }

// Write makes a file under the agent's HOME.
func (t Trial) Write(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(t.Path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(t.Path(name), []byte(content), 0o644)
}

// WriteJSON makes a JSON file under the agent's HOME.
func (t Trial) WriteJSON(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	return t.Write(name, string(data))
}

// Program finds a file in a tool's prefix. The pattern is for the name of
// npm's package for this processor.
func (t Trial) Program(tool, pattern string) (string, error) {
	found, err := fs.Glob(os.DirFS(t.Tools[tool]), pattern)
	if err != nil || len(found) == 0 {
		return "", fmt.Errorf("tool %s has no %s", tool, pattern)
	}
	return filepath.Join(t.Tools[tool], found[0]), nil
}

// PromptFile writes the prompt so that no agent takes it for a command of its own.
func (t Trial) PromptFile() (string, error) {
	const name = ".assay/prompt.md"
	prompt := t.Prompt
	// White space would not do as a guard, since some agents trim it.
	if start := strings.TrimSpace(prompt); strings.HasPrefix(start, "/") || strings.HasPrefix(start, "!") {
		prompt = "Task:\n" + prompt
	}
	return t.Path(name), t.Write(name, prompt)
}

// Piped returns a command that gives argv the prompt on stdin. There it cannot
// pass for an option or outgrow an argument, and nothing can wait for a key.
func (t Trial) Piped(argv ...string) ([]string, error) {
	file, err := t.PromptFile()
	return append([]string{"sh", "-c", `exec "$@" <"$0"`, file}, argv...), err
}
