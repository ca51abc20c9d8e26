// Package glob matches the patterns that select tasks and files. Unlike in
// [path.Match], a star also matches a slash.
package glob

import (
	"path"
	"strings"
)

// slash stands in for "/", so that path.Match sees one long name.
const slash = "\x00"

// Valid reports whether pattern is well formed.
func Valid(pattern string) bool {
	_, err := path.Match(pattern, "")
	return err == nil
}

// Match reports whether all of name matches pattern.
func Match(pattern, name string) bool {
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", slash), strings.ReplaceAll(name, "/", slash))
	return ok || pattern == name
}

// MatchFile reports whether any pattern matches a relative path. A pattern
// without a slash is compared with the last name alone. One that starts with
// "!" takes back what those before it matched.
func MatchFile(patterns []string, file string) (matched bool) {
	for _, pattern := range patterns {
		pattern, except := strings.CutPrefix(strings.TrimSuffix(pattern, "/"), "!")
		name := file
		if !strings.Contains(pattern, "/") {
			name = path.Base(file)
		}
		if Match(strings.TrimPrefix(pattern, "/"), name) {
			matched = !except
		}
	}
	return matched
}
