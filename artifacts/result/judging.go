package result

import "strings"

// Judges reports whether a plugin, by its name in [Provenance], has a part in a verdict.
func Judges(plugin string) bool {
	return strings.HasPrefix(plugin, "evaluation/") || strings.HasPrefix(plugin, "benchmarks/")
}

// Both is false if either verdict is, else null if either is, else true.
func Both(a, b *bool) *bool {
	switch {
	case (a != nil && !*a) || (b != nil && !*b):
		return new(false)
	case a == nil || b == nil:
		return nil
	}
	return new(true)
}
