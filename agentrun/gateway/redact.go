package gateway

import (
	"encoding/json"
	"net/url"
	"strings"
)

const redacted = "[redacted]"

// redactor hides the key as it is, and as JSON or a URL may escape it.
func redactor(key string) func(string) string {
	// Local servers take any key, and hiding "x" or "ollama" would garble answers.
	const shortestSecret = 8
	if len(key) < shortestSecret {
		return func(s string) string { return s }
	}
	quoted, _ := json.Marshal(key)
	escaped := string(quoted[1 : len(quoted)-1])
	forms := []string{key, escaped, strings.ReplaceAll(escaped, "/", `\/`), strings.ReplaceAll(escaped, "/", `\\/`), url.QueryEscape(key)}
	return func(s string) string {
		for _, form := range forms {
			s = strings.ReplaceAll(s, form, redacted)
		}
		return s
	}
}
