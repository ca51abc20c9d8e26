package agentrun

import (
	"reflect"
	"slices"

	"assay/artifacts/result"
)

// Limits of a trial's lists of conditions. events.jsonl has every call's.
const (
	maxSent    = 8
	maxListing = 32
)

// conditions sums up the calls that did the agent's work. A title or a summary is often asked for with other
// settings, and so is a sub-agent's answer, which would make every trial look mixed.
func (t *transcript) conditions(told int64) result.Conditions {
	work := slices.DeleteFunc(slices.Clone(t.steps), func(s *step) bool { return s.compaction || s.call.Abandoned })
	if slices.ContainsFunc(work, func(s *step) bool { return s.hasTools }) {
		work = slices.DeleteFunc(work, func(s *step) bool { return !s.hasTools })
	}
	c := result.Conditions{ContextTold: told}
	for _, s := range work {
		if !s.subagent {
			c.Sent = appendUnique(c.Sent, s.conditions.Sent, maxSent)
		}
		for _, name := range s.call.Dropped {
			c.Dropped = appendUnique(c.Dropped, name, maxListing)
		}
		if served := s.conditions.Served; served != nil {
			c.Served = appendUnique(c.Served, *served, maxListing)
		}
	}
	for _, s := range c.Served {
		if s.ContextTokens != nil {
			told = min(told, *s.ContextTokens)
			c.ContextAvailable = told
		}
	}
	return c
}

func appendUnique[T any](list []T, item T, most int) []T {
	if len(list) == most || slices.ContainsFunc(list, func(other T) bool { return reflect.DeepEqual(other, item) }) {
		return list
	}
	return append(list, item)
}
