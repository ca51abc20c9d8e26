package compare

import (
	"maps"
	"slices"

	"assay/plugins/lazy"
)

var fieldStep = lazy.Regexp(`\.([\pL\pN_]+)`)

// isOwn reports whether a path leads through a field that only the targets use.
func (c *comparison) isOwn(path string) bool {
	return slices.ContainsFunc(fieldStep().FindAllStringSubmatch(path, -1), func(step []string) bool {
		return slices.Contains(c.first.fields, step[1])
	})
}

// outwardly leaves those fields out of an answer. They are judged by what the targets make of them.
func (c *comparison) outwardly(a *answer) *answer {
	shown := *a
	shown.Seen = maps.Clone(a.Seen)
	maps.DeleteFunc(shown.Seen, func(path, _ string) bool { return c.isOwn(path) })
	return &shown
}

// doubtOwnFields takes a case that sets one of them for contrived, if the versions keep them differently.
func (c *comparison) doubtOwnFields(results []*result) {
	if !slices.ContainsFunc(results, func(r *result) bool { return r.reorganised && r.doubt == recorded }) {
		return
	}
	for _, r := range results {
		if slices.ContainsFunc(slices.Collect(maps.Keys(r.edits)), c.isOwn) {
			r.doubt = contrived
		}
	}
}
