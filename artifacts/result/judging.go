package result

import (
	"cmp"
	"slices"
	"strings"
)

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

// JudgingOverrides names the overrides that bear on a verdict, which is all but the prompt's.
func (p Provenance) JudgingOverrides() string {
	names := slices.DeleteFunc(slices.Clone(p.Overrides), func(name string) bool { return strings.HasPrefix(name, "prompt ") })
	return cmp.Or(strings.Join(names, ", "), "none")
}
