// Package testedits decides, for tests in any language, which of a patch's edits to
// them follow what it did to the source.
//
// It never runs a patch's test code. It takes the baseline's, and carries over only
// the new names and places of definitions that the source renamed or moved.
package testedits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lang"
)

// Followed is a baseline's test file, with the edits that follow the refactoring.
type Followed struct {
	Text string
	// Doubt names an edit that was left out although the refactoring may need it.
	// The baseline's form can then fail through no fault of the patch.
	Doubt string
}

// follower works on one test file.
type follower struct {
	*Refactoring
	File
	old, now []token
	// edits replace parts of the old text.
	edits []edit
}

type edit struct {
	start, end int
	text       string
}

// Follow carries over to a test file what it can of the patch's edits.
func (r *Refactoring) Follow(file File) Followed { return r.follow(file, languageOf) }

func (r *Refactoring) follow(file File, languageOf func(File) lang.Language) Followed {
	_, versions := readChange([]File{file}, languageOf)
	old, now := versions[0][0], versions[0][1]
	f := &follower{Refactoring: r, File: file, old: r.tokens(old), now: r.tokens(now)}
	hunks := f.splitImports(align(f.old, f.now, f.key))
	var result Followed
	for _, h := range hunks {
		if h.same {
			continue
		}
		kept := f.keepImports(h)
		if (kept || !f.followImports(h)) && result.Doubt == "" && f.mayBeNeeded(h, kept) {
			result.Doubt = fmt.Sprintf("%s:%d", file.Path, f.lineOf(h))
		}
	}
	if refused := f.followNames(hunks, old.declarations()); refused != 0 && result.Doubt == "" {
		result.Doubt = fmt.Sprintf("%s:%d", file.Path, refused)
	}
	result.Text = apply(file.Old, f.edits)
	return result
}

// tokens joins a moved name and the qualifier of its old or new place, so that both spellings align.
func (r *Refactoring) tokens(c code) (joined []token) {
	for _, t := range c.joinImports() {
		n := len(joined)
		if t.kind == name && among(at(joined, n-1), ".", "::") &&
			r.moved[r.newName(t.text)][at(joined, n-2)] && at(joined, n-3) != "." {
			t.start, joined = joined[n-2].start, joined[:n-2]
		}
		joined = append(joined, t)
	}
	return joined
}

func (f *follower) key(t token) string {
	if t.kind == name {
		return f.newName(t.text)
	}
	return normalized(t)
}

// followNames takes the patch's spelling of each renamed or moved name. It returns
// the line of one that it must refuse, or 0.
func (f *follower) followNames(hunks []hunk, declared []declaration) (refused int) {
	// A name that stands alone may be the test's own variable. To rename only some of
	// its uses, or to merge it with another, would change what the test checks.
	type variable struct {
		uses  int
		edits []edit
	}
	variables := map[string]*variable{}
	for i, t := range f.old {
		if t.kind == name && standsAlone(f.old, i) {
			variables[t.text] = cmp.Or(variables[t.text], &variable{})
			variables[t.text].uses++
		}
	}
	own := map[string]bool{}
	for _, d := range declared {
		own[d.name] = own[d.name] || !d.parameter
	}
	for _, h := range hunks {
		for i := h.from; i < h.to; i++ {
			t := f.old[i]
			spelling, successor := f.Old[t.start:t.end], f.newName(t.text)
			if h.same {
				other := f.now[h.newFrom+i-h.from]
				spelling, successor = f.New[other.start:other.end], other.text
			} else if f.gone[t.text] && !f.keyword[t.text] {
				spelling = strings.TrimSuffix(spelling, t.text) + successor
			}
			if t.kind != name || spelling == f.Old[t.start:t.end] {
				continue
			}
			e, renames := edit{t.start, t.end, spelling}, successor != t.text
			shadowed := own[successor] && !among(at(f.old, i-1), ".", "->", "::")
			switch {
			case renames && (successor != f.newName(t.text) || shadowed || f.keyword[t.text] && !isKey(f.old, i)):
				refused = cmp.Or(refused, t.line)
			case renames && standsAlone(f.old, i):
				variables[t.text].edits = append(variables[t.text].edits, e)
			default:
				f.edits = append(f.edits, e)
			}
		}
	}
	for old, v := range variables {
		if len(v.edits) == v.uses && variables[f.newName(old)] == nil {
			f.edits = append(f.edits, v.edits...)
		} else if len(v.edits) > 0 {
			refused = cmp.Or(refused, 1+strings.Count(f.Old[:v.edits[0].start], "\n"))
		}
	}
	return refused
}

// standsAlone is false for a member, a call, and a keyword or key.
func standsAlone(tokens []token, i int) bool {
	return !among(at(tokens, i-1), ".", "->", "::") && at(tokens, i+1) != "(" && !isKey(tokens, i) &&
		tokens[i].end-tokens[i].start == len(tokens[i].text)
}

func isKey(tokens []token, i int) bool {
	return among(at(tokens, i-1), "(", ",", "{") && among(at(tokens, i+1), "=", ":")
}

// mayBeNeeded reports whether an edit is near something whose use the source has changed.
// Any other, such as a new expected value, cannot be part of a refactoring.
func (f *follower) mayBeNeeded(h hunk, importsKept bool) bool {
	for _, t := range f.old[h.from:h.to] {
		// The baseline's form still has the old name, or the qualifier of the old place.
		if t.kind == name && (f.replaced[t.text] || t.end-t.start != len(t.text)) {
			return true
		}
	}
	for _, side := range []struct {
		tokens   []token
		from, to int
	}{{f.old, h.from, h.to}, {f.now, h.newFrom, h.newTo}} {
		for i := side.from; i < side.to; i++ {
			t := side.tokens[i]
			// A test runs as well under its old title, but for the code in a template.
			if t.kind == quoted && at(side.tokens, i-1) == "(" &&
				among(at(side.tokens, i-2), "describe", "it", "test") && at(side.tokens, i-3) != "." {
				_, t.text, _ = strings.Cut(t.text, "${")
			}
			needs := func(w string) bool {
				followed := importsKept && t.kind == imports && f.newNameInImport(w) != w
				return f.changed(w) && !followed || f.Moved(w)
			}
			// A mock names its target in a string.
			if t.kind != name && slices.ContainsFunc(word().FindAllString(t.text, -1), needs) {
				return true
			}
		}
		for _, t := range around(side.tokens, side.from, side.to) {
			if t.kind == name &&
				(f.reshaped[f.newName(t.text)] ||
					f.Moved(t.text) && t.end-t.start == len(t.text) && f.touchesQualifier(h)) {
				return true
			}
		}
	}
	return false
}

// touchesQualifier reports whether an edit comes right before a dot, or has one.
func (f *follower) touchesQualifier(h hunk) bool {
	return slices.ContainsFunc(slices.Concat(f.old[h.from:min(h.to+1, len(f.old))], f.now[h.newFrom:h.newTo]),
		func(t token) bool { return among(t.text, ".", "::") })
}

func (r *Refactoring) changed(name string) bool {
	return r.reshaped[r.newName(name)] || r.newName(name) != name
}

// around returns the tokens on the lines of an edit, and the names before the brackets that hold it.
func around(tokens []token, from, to int) []token {
	for from = min(from, len(tokens)-1); from > 0 && !startsLine(tokens, from); {
		from--
	}
	for to < len(tokens) && !startsLine(tokens, to) {
		to++
	}
	from = max(from, 0)
	near := slices.Clone(tokens[from:to])
	for i, depth := from-1, 0; i > 0 && from-i < 2000; i-- {
		depth -= depthChange(tokens[i].text)
		if depth < 0 {
			near, depth = append(near, tokens[i-1]), 0
		}
	}
	return near
}

func (f *follower) lineOf(h hunk) int {
	if h.newFrom < len(f.now) {
		return f.now[h.newFrom].line
	}
	return 1 + strings.Count(f.New, "\n")
}

func apply(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	last := 0
	for _, e := range edits {
		out.WriteString(text[last:e.start])
		out.WriteString(e.text)
		last = e.end
	}
	return out.String() + text[last:]
}

// Names reports whether a file other than code, before or after the patch, names
// something that the refactoring changed on a line that the patch changed.
func (r *Refactoring) Names(file File) bool {
	count := map[string]int{}
	for line := range strings.Lines(file.Old) {
		count[line]++
	}
	for line := range strings.Lines(file.New) {
		count[line]--
	}
	for line, n := range count {
		if n != 0 && slices.ContainsFunc(word().FindAllString(line, -1), r.changed) {
			return true
		}
	}
	return false
}
