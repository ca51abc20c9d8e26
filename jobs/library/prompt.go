package library

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"assay/plugins"
	"assay/plugins/sdk"
)

// ErrBlankPrompt refuses a prompt with nothing to read in it.
var ErrBlankPrompt = errors.New("the prompt is blank, so the agent would be told nothing")

// Blank reports whether text has only spaces, or what else cannot be seen, such as a byte order mark.
func Blank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsSpace(r) && !unicode.In(r, unicode.Cc, unicode.Cf)
	})
}

// Prompt renders a task's prompt, and refuses a blank one.
func Prompt(b *sdk.Benchmark, task sdk.Task) (string, error) {
	prompt, err := plugins.Prompt(b, task)
	if err == nil && Blank(prompt) {
		err = fmt.Errorf("for the task %s %w", task.Key, ErrBlankPrompt)
	}
	return prompt, err
}
