package result

import "strings"

// Judges reports whether a plugin, by its name in [Provenance], has a part in a verdict.
func Judges(plugin string) bool {
	return strings.HasPrefix(plugin, "evaluation/") || strings.HasPrefix(plugin, "benchmarks/")
}
