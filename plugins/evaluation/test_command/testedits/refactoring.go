package testedits

import (
	"path"
	"slices"
	"strings"
	"sync"

	"assay/plugins/lazy"
)

// Refactoring is what a patch did to the names that the source declares. It is read
// from the source alone, so a test cannot claim a renaming that did not happen.
type Refactoring struct {
	// renamed has the new name of each old one, and keyword the renamed names that are only parameters.
	renamed map[string]string
	keyword map[string]bool
	// gone are the names that no changed file declares any more.
	gone map[string]bool
	// moved has, for a name in another file now, the words that can name either place.
	moved map[string]map[string]bool
	// duplicated are the names that have one more definition, which a test could be sent to.
	duplicated map[string]bool
	// reshaped are the names and files whose change can call for an edit that is not followed.
	reshaped map[string]bool
	// replaced are names that may have been renamed, where a file defined them in a form that is not known.
	replaced map[string]bool
}

// assertion matches what test frameworks call their checks. A source that renames
// its own Fatal to Log must not take the tests' calls along.
var assertion = lazy.Regexp(`^(assert\w*|expect|require|Assert\w*|Expect|Fatalf?|Errorf?|Fail(Now)?|fail|` +
	`raises|(Not)?Equals?|to[A-Z]\w*|Run|Skip(f|Now)?|skip|test|it)$`)

// Read finds the refactoring in the changed files of the source.
func Read(source []File) *Refactoring {
	r := &Refactoring{
		renamed: map[string]string{}, keyword: map[string]bool{}, gone: map[string]bool{},
		moved: map[string]map[string]bool{}, duplicated: map[string]bool{}, reshaped: map[string]bool{},
		replaced: map[string]bool{},
	}
	change, versions := readChange(source, languageOf)
	e := evidence{
		before: map[string][]declaration{}, after: map[string][]declaration{}, substitutes: map[[2]string]bool{},
		matched: sync.OnceValue(func() map[[2]string]bool { return matchedNames(change) }),
	}
	for _, v := range versions {
		old, now := v[0], v[1]
		for _, d := range old.declarations() {
			e.before[d.name] = append(e.before[d.name], d)
		}
		for _, d := range now.declarations() {
			e.after[d.name] = append(e.after[d.name], d)
		}
		r.findSubstitutions(old.tokens, now.tokens, e.substitutes)
		if old.text == "" || now.text == "" {
			r.reshaped[stemOf(old.path)] = true
		}
	}
	for old, definitions := range e.before {
		if successor, found := e.successor(old); found && !assertion().MatchString(old) {
			r.renamed[old] = successor
			r.keyword[old] = !slices.ContainsFunc(definitions, func(d declaration) bool { return !d.parameter })
		}
		delete(r.replaced, old)
		r.gone[old] = len(e.after[old]) == 0
	}
	r.compare(e.before, e.after)
	return r
}

// findSubstitutions records each name that has taken another's place in the text.
func (r *Refactoring) findSubstitutions(old, now []token, substitutes map[[2]string]bool) {
	for _, h := range align(old, now, normalized) {
		if h.same || h.to-h.from != h.newTo-h.newFrom {
			continue
		}
		for i, t := range old[h.from:h.to] {
			other := now[h.newFrom+i]
			if t.kind == name && other.kind == name {
				substitutes[[2]string{t.text, other.text}] = true
				n := h.from + i
				if among(at(old, n+1), "=", ":") &&
					(startsLine(old, n) || among(at(old, n-1), ".", "{", ",")) {
					r.replaced[t.text] = r.replaced[t.text] ||
						!slices.ContainsFunc(now, func(u token) bool { return u.text == t.text })
				}
			}
		}
	}
}

// compare finds what was moved, duplicated or given another signature, once the renamings are undone.
// It goes by names, as a test does: a function that was moved and also broken must still be followed, and fail.
func (r *Refactoring) compare(before, after map[string][]declaration) {
	sides := [2]map[string][]declaration{{}, {}}
	for side, byName := range []map[string][]declaration{before, after} {
		for _, definitions := range byName {
			for _, d := range definitions {
				if !d.parameter {
					d.signature, d.class = r.Today(d.convention+d.signature), r.newName(d.class)
					sides[side][r.newName(d.name)] = append(sides[side][r.newName(d.name)], d)
				}
			}
		}
	}
	for _, side := range sides {
		for name := range side {
			old, now := sides[0][name], sides[1][name]
			signatures := func(d declaration) string { return d.signature }
			classes := func(d declaration) string { return d.class }
			files := func(d declaration) string { return d.file }
			r.reshaped[name] = r.reshaped[name] || !slices.Equal(sorted(old, signatures), sorted(now, signatures))
			if len(old) == len(now) && !slices.Equal(sorted(old, classes), sorted(now, classes)) {
				for _, d := range slices.Concat(old, now) {
					r.reshaped[name], r.reshaped[d.class] = true, true
				}
			}
			r.duplicated[name] = len(now) > len(old)
			if len(old) == len(now) && !slices.Equal(sorted(old, files), sorted(now, files)) {
				r.moved[name] = map[string]bool{}
				for _, d := range slices.Concat(old, now) {
					r.moved[name][stemOf(d.file)], r.moved[name][path.Base(path.Dir(d.file))] = true, true
				}
			}
		}
	}
}

func sorted(definitions []declaration, by func(declaration) string) (keys []string) {
	for _, d := range definitions {
		keys = append(keys, by(d))
	}
	slices.Sort(keys)
	return keys
}

// newName is what a name was renamed to, or else the name.
func (r *Refactoring) newName(name string) string {
	if successor, renamed := r.renamed[name]; renamed {
		return successor
	}
	// Go refuses an example that is named after nothing.
	if subject, example := strings.CutPrefix(name, "Example"); example && subject != "" {
		parts := strings.Split(subject, "_")
		for i, part := range parts {
			parts[i] = r.newName(part)
		}
		return "Example" + strings.Join(parts, "_")
	}
	return name
}

// Today replaces the renamed names in a text, such as a test's id.
func (r *Refactoring) Today(text string) string { return word().ReplaceAllStringFunc(text, r.newName) }

func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// Moved reports whether a name is defined in another file now.
func (r *Refactoring) Moved(name string) bool { return r.moved[r.newName(name)] != nil }
