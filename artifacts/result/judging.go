package result

import (
	"cmp"
	"maps"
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

// IsPromptOverride reports whether one of [Provenance.Overrides] is the prompt's.
func IsPromptOverride(name string) bool { return strings.HasPrefix(name, "prompt ") }

// JudgingOverrides names the overrides that bear on a verdict, which is all but the prompt's.
func (p Provenance) JudgingOverrides() string {
	return cmp.Or(strings.Join(slices.DeleteFunc(slices.Clone(p.Overrides), IsPromptOverride), ", "), "none")
}

// PromptOverride names the override of the prompt.
func (p Provenance) PromptOverride() string {
	if i := slices.IndexFunc(p.Overrides, IsPromptOverride); i >= 0 {
		return p.Overrides[i]
	}
	return "none"
}

// The next two tell why a verdict is null in a stored record that has no
// [Judgement.AlwaysOpen]. The table trials has a generated column for each.

// GatesAnswered reports whether every gate ran, and left nothing unknown.
func (j Judgement) GatesAnswered() bool {
	unknown := func(s Stage) bool {
		ran := s.Status == StagePassed || s.Status == StageFailed
		return s.Gate && (!ran || s.Inconclusive || slices.Contains(slices.Collect(maps.Values(s.Outputs)), nil))
	}
	return slices.ContainsFunc(j.Stages, func(s Stage) bool { return s.Gate }) &&
		!slices.ContainsFunc(j.Stages, unknown)
}

// NoTests reports whether all gates passed, but for suites in which no test
// passes at baseline. A suite whose tests the patch may have chosen shows nothing.
func (j Judgement) NoTests() bool {
	empty := func(s Stage) bool {
		whole := s.Outputs["scope"] == "whole" || s.ID == "test_command" || s.ID == "java_build"
		return s.Gate && s.Inconclusive && whole && s.Outputs["testsCompared"] == 0.0 && s.Outputs["testsFlaky"] == 0.0
	}
	otherCause := func(s Stage) bool { return s.Gate && !empty(s) && (s.Status != StagePassed || s.Inconclusive) }
	return slices.ContainsFunc(j.Stages, empty) && !slices.ContainsFunc(j.Stages, otherCause)
}
