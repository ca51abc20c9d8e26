package source

import (
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lazy"
)

// A line is compared with this many of the lines that took its place.
const maxLines = 200

var (
	word = lazy.Regexp(`[\pL\pN_]+`)
	// DottedName matches a name in a text, with any further parts after a dot, a slash or a colon.
	DottedName = lazy.Regexp(`[\pL_][\pL\pN_]*(?:[./:][\pL\pN_]+)*`)
	fromImport = lazy.Regexp(`\bfrom ([\pL\pN_.]+) import ([\pL\pN_]+)($|[^\pL\pN_,])`)
	line       = lazy.Regexp(`[^\r\n]*(\r\n|\r|\n)|[^\r\n]+`)
	dots       = strings.NewReplacer("/", ".", ":", ".")
)

// splitNames returns the names in a text, and what is around them. "from a import b" has the name a.b.
func splitNames(text string) (names, around []string) {
	if strings.Contains(text, " import ") {
		text = fromImport().ReplaceAllString(text, "from $1.$2$3")
	}
	at := 0
	for _, m := range DottedName().FindAllStringIndex(text, -1) {
		names, around, at = append(names, text[m[0]:m[1]]), append(around, text[at:m[0]]), m[1]
	}
	return names, append(around, text[at:])
}

// FollowsText reports whether two texts differ, and only in names that the source changed.
// Unless bare is true, those must be full dotted names.
func (c *Change) FollowsText(old, now string, bare bool) bool {
	c.Checkpoint()
	had, aroundOld := splitNames(old)
	has, aroundNew := splitNames(now)
	return old != now && slices.Equal(aroundOld, aroundNew) && slices.EqualFunc(had, has, func(a, b string) bool {
		return a == b || c.isReference(a, b) || bare && c.followsBareName(a, b)
	})
}

// isReference reports whether old is a full dotted name, and now is where that went.
func (c *Change) isReference(old, now string) bool {
	return strings.Contains(c.dotted(old), ".") && c.FollowsTarget(c.dotted(old), c.dotted(now))
}

func (c *Change) followsBareName(old, now string) bool {
	parts := strings.Split(c.dotted(old), ".")
	switch {
	case word().ReplaceAllString(old, "") != word().ReplaceAllString(now, ""):
		return false
	case len(parts) > 1 && c.Old.FileOf(parts[0]) != "" && c.Old.Resolve(c.dotted(old)).Exists():
		return false // The full name is known, and it did not go there.
	case c.lostData()[old] > 0:
		return false // A key or a value that changed along with a name is behaviour.
	}
	return slices.EqualFunc(parts, strings.Split(c.dotted(now), "."), func(a, b string) bool {
		return a == b || c.Renamed(a, b) || len(parts) > 1 && c.moduleRenamed(a, b)
	})
}

// findLostData returns the strings that the source held as data, such as keys, and holds less often now.
func (c *Change) findLostData() lang.Bag {
	return Count(dataStrings(c.Old.Modules)).Minus(Count(dataStrings(c.New.Modules)))
}

func (c *Change) dotted(name string) string {
	if strings.Contains(name, "/") && strings.HasSuffix(name, ".py") {
		return c.Old.ModuleName(name)
	}
	return dots.Replace(name)
}

// Lines splits a text after each line end.
func Lines(text string) []string { return line().FindAllString(text, -1) }

// FollowLines returns old with the changed lines that follow the source, and whether any other change was left out.
func (c *Change) FollowLines(old, now string, bare bool) (merged string, leftOut bool) {
	const long = 199
	lines := Lines(old)
	before, after := withoutEnds(lines), withoutEnds(Lines(now))
	for _, h := range Diff(c, before, after, long) {
		spare := slices.Clone(Of(after, h.New))
		for i := h.Old.Start; i < h.Old.End; i++ {
			j := slices.IndexFunc(spare[:min(len(spare), maxLines)], func(line string) bool {
				return line == before[i] || c.FollowsText(before[i], line, bare)
			})
			if j < 0 {
				leftOut = true
				continue
			}
			lines[i] = spare[j] + lines[i][len(before[i]):]
			copy(spare[1:], spare[:j])
			spare = spare[1:]
		}
		leftOut = leftOut || len(spare) > 0
	}
	return strings.Join(lines, ""), leftOut
}

func withoutEnds(lines []string) []string {
	trimmed := make([]string, len(lines))
	for i, line := range lines {
		trimmed[i] = strings.TrimRight(line, "\r\n")
	}
	return trimmed
}
