package testedits

import (
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// alias matches an import under another name, which could put anything in the subject's place.
var alias = lazy.Regexp(`\w+\s+as\s+\w+|^(import\s+)?[\w.]+\s+"|\w+\s*:\s*\w+\s*[,}]`)

// splitImports separates the imports at the start of each edit from the code after them.
func (f *follower) splitImports(hunks []hunk) (split []hunk) {
	for _, h := range hunks {
		first := hunk{from: h.from, to: h.from, newFrom: h.newFrom, newTo: h.newFrom}
		for !h.same && first.to < h.to && f.old[first.to].kind == imports {
			first.to++
		}
		for !h.same && first.newTo < h.newTo && f.now[first.newTo].kind == imports {
			first.newTo++
		}
		// In Go, a bracket may still belong to them.
		rest := at(f.old[:h.to], first.to) + at(f.now[:h.newTo], first.newTo)
		if (first.to > h.from || first.newTo > h.newFrom) && !among(rest, "", ")") {
			split, h.from, h.newFrom = append(split, first), first.to, first.newTo
		}
		split = append(split, h)
	}
	return split
}

// keepImports keeps the baseline's imports, under the new names, where the patch drops one along
// with the code that used it. That code is about to run again.
func (f *follower) keepImports(h hunk) bool {
	old := slices.DeleteFunc(slices.Clone(f.old[h.from:h.to]), func(t token) bool { return t.kind != imports })
	dropped := func(w string) bool {
		return slices.ContainsFunc(f.old, func(t token) bool { return t.kind == name && t.text == w }) &&
			!slices.ContainsFunc(f.now, func(t token) bool {
				return t.text == f.newName(w) ||
					t.kind == imports && slices.Contains(word().FindAllString(t.text, -1), f.newName(w))
			})
	}
	if !slices.ContainsFunc(old,
		func(t token) bool { return slices.ContainsFunc(word().FindAllString(t.text, -1), dropped) }) {
		return false
	}
	for _, t := range old {
		f.edits = append(f.edits, edit{t.start, t.end, word().ReplaceAllStringFunc(t.text, f.newNameInImport)})
	}
	return true
}

func (f *follower) newNameInImport(name string) string {
	if f.gone[name] && !f.keyword[name] {
		return f.newName(name)
	}
	return name
}

// followImports carries over an edit to imports alone, if it leads to the new names and places.
func (f *follower) followImports(h hunk) bool {
	old, now := f.old[h.from:h.to], f.now[h.newFrom:h.newTo]
	// Go needs brackets around a second import.
	other := func(t token) bool { return t.kind != imports && !among(t.text, "import", "(", ")") }
	edited := slices.Concat(old, now)
	if slices.ContainsFunc(edited, other) ||
		!slices.ContainsFunc(edited, func(t token) bool { return t.kind == imports }) || !f.importsAreSound() {
		return false
	}
	e := edit{}
	if len(now) > 0 {
		e.text = f.New[now[0].start:now[len(now)-1].end]
	}
	switch {
	case len(old) > 0:
		e.start, e.end = old[0].start, old[len(old)-1].end
	case h.from > 0:
		// On a line of its own, indented as in the patch.
		e.start, e.end = f.old[h.from-1].end, f.old[h.from-1].end
		e.text = f.New[max(0, strings.LastIndexByte(f.New[:now[0].start], '\n')):now[0].start] + e.text
	default:
		e.text += "\n"
	}
	f.edits = append(f.edits, e)
	return true
}

// importsAreSound judges all of a file's edits to imports together, since a
// formatter moves them around.
func (f *follower) importsAreSound() bool {
	known, used, aliases := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, t := range f.old {
		if t.kind == name {
			used[f.newName(t.text)] = true
		}
		if t.kind == imports {
			for _, w := range word().FindAllString(f.Today(t.text), -1) {
				known[w] = true
			}
			for _, a := range alias().FindAllString(f.Today(t.text), -1) {
				aliases[a] = true
			}
		}
	}
	// related are the words that show an import to be about the refactoring.
	related := map[string]bool{}
	for name := range used {
		if f.duplicated[name] && known[name] {
			return false
		}
		for place := range f.moved[name] {
			related[place], related[name] = true, true
		}
	}
	for _, successor := range f.renamed {
		related[successor] = related[successor] || known[successor]
	}
	for _, t := range f.now {
		if t.kind != imports ||
			slices.ContainsFunc(f.old, func(o token) bool { return normalized(o) == normalized(t) }) {
			continue
		}
		words := word().FindAllString(t.text, -1)
		newWords := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return known[w] || related[w] })
		unrelated := len(newWords) > 0 && !slices.ContainsFunc(words, func(w string) bool { return related[w] })
		shadows := slices.ContainsFunc(newWords, func(w string) bool {
			return used[w] && !among(w, "import", "from", "const", "require")
		})
		renames := slices.ContainsFunc(alias().FindAllString(t.text, -1), func(a string) bool {
			return !aliases[a] && !strings.HasPrefix(a, `import "`)
		})
		if unrelated || shadows || renames {
			return false
		}
	}
	for _, isRelated := range related {
		if isRelated {
			return true
		}
	}
	return false
}
