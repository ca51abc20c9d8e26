package rag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/rag/corpus"
)

// mentions reports whether a line has exactly this identifier.
func mentions(line, name string) bool {
	if strings.Contains(line, name) {
		for _, identifier := range corpus.Identifiers(line) {
			if identifier == name {
				return true
			}
		}
	}
	return false
}

func (h *Hit) focusOn(name string) {
	h.focus = max(0, slices.IndexFunc(h.lines, func(line string) bool { return name != "" && mentions(line, name) }))
}

// excerpt returns the lines around the focus that fit, with their line ends: twice as many after it as before.
func (h *Hit) excerpt(characters int) (first, end int) {
	first, end = h.focus, h.focus+1
	take := func(line int) bool {
		if line < 0 || line >= len(h.lines) || utf8.RuneCountInString(h.lines[line]) >= characters {
			return false
		}
		characters -= utf8.RuneCountInString(h.lines[line]) + 1
		first, end = min(first, line), max(end, line+1)
		return true
	}
	for grew := take(h.focus); grew; {
		after := take(end)
		take(end)
		grew = take(first-1) || after
	}
	return first, end
}

// block shows a hit in at most so many characters, or is "" if nothing fits.
func (h *Hit) block(characters int) string {
	fence, whole := "```", strings.Join(h.lines, "\n")
	for strings.Contains(whole, fence) && len(fence) <= characters {
		fence += fence
	}
	show := func(place, code string) string {
		return fmt.Sprintf("%s:%s\n%s\n%s\n%[3]s\n\n", h.Path, place, fence, code)
	}
	if text := show(fmt.Sprintf("%d-%d", h.StartLine, h.EndLine), whole); utf8.RuneCountInString(text) <= characters {
		return text
	}
	const part = "%d-%d (cut from %d-%d)"
	frame := show(fmt.Sprintf(part, h.EndLine, h.EndLine, h.StartLine, h.EndLine), "")
	room := characters - utf8.RuneCountInString(frame)
	if room <= 0 {
		return ""
	}
	first, end := h.excerpt(room)
	return show(fmt.Sprintf(part, h.StartLine+first, h.StartLine+end-1, h.StartLine, h.EndLine),
		cut(strings.Join(h.lines[first:end], "\n"), room))
}

// Render shows hits in order, in at most budget characters. Each has an equal
// share, and what the short ones leave goes to the long ones.
func Render(hits []Hit, budget int) string {
	size := func(i int) int { return len(strings.Join(hits[i].lines, "\n")) }
	order := slices.SortedStableFunc(slices.Values(upTo(len(hits))), func(a, b int) int {
		return cmp.Compare(size(a), size(b))
	})
	blocks := make([]string, len(hits))
	for done, i := range order {
		blocks[i] = hits[i].block(budget / (len(hits) - done))
		budget -= utf8.RuneCountInString(blocks[i])
	}
	return strings.Join(blocks, "")
}
