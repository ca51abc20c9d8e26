package gateway

import (
	"encoding/json"
	"net/url"
	"strings"
)

const redacted = "[redacted]"

// answerRedactor spares a key that reads like a word. A local server takes any,
// and hiding "placeholder" would change the code that the model writes.
func answerRedactor(key string) func(string) string {
	const longestWord = 23
	if len(key) <= longestWord && !strings.ContainsAny(key, "0123456789") {
		key = ""
	}
	return redactor(key)
}

// redactor hides the key as it is, and as JSON or a URL may escape it.
func redactor(key string) func(string) string {
	// Local servers take any key, and hiding "x" or "ollama" would garble answers.
	const shortestSecret = 8
	if len(key) < shortestSecret {
		return func(s string) string { return s }
	}
	quoted, _ := json.Marshal(key)
	escaped := string(quoted[1 : len(quoted)-1])
	forms := []string{
		key, escaped, strings.ReplaceAll(escaped, "/", `\/`), strings.ReplaceAll(escaped, "/", `\\/`),
		url.QueryEscape(key),
	}
	return func(s string) string {
		for _, form := range forms {
			s = strings.ReplaceAll(s, form, redacted)
		}
		return s
	}
}
