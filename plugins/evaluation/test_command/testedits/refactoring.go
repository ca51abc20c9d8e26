package testedits

import (
	"maps"
	"path"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// File is a changed file before and after the patch. An absent one is empty.
type File struct{ Path, Old, New string }

// Refactoring is what a patch did to the names that the source declares. It is read
// from the source alone, so a test cannot claim a renaming that did not happen.
type Refactoring struct {
	// renamed has each name's heir, and keyword the renamed names that are only parameters.
	renamed map[string]string
	keyword map[string]bool
	// gone are the names that no changed file declares any more.
	gone map[string]bool
	// moved has, for a name in another file now, the words that can name either place.
	moved map[string]map[string]bool
	// doubled are the names that have one more definition, which a test could be sent to.
	doubled map[string]bool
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
		moved: map[string]map[string]bool{}, doubled: map[string]bool{}, reshaped: map[string]bool{},
		replaced: map[string]bool{},
	}
	before, after := map[string][]declaration{}, map[string][]declaration{}
	exchanged := map[string]map[string]bool{}
	for _, f := range source {
		for _, d := range declarations(f.Path, f.Old) {
			before[d.name] = append(before[d.name], d)
		}
		for _, d := range declarations(f.Path, f.New) {
			after[d.name] = append(after[d.name], d)
		}
		r.noteExchanges(f, exchanged)
		if f.Old == "" || f.New == "" {
			r.reshaped[stemOf(f.Path)] = true
		}
	}
	for _, old := range slices.Sorted(maps.Keys(before)) {
		if heir, found := heirOf(old, before, after, exchanged[old]); found && !assertion().MatchString(old) {
			r.renamed[old] = heir
			r.keyword[old] = !slices.ContainsFunc(before[old], func(d declaration) bool { return !d.parameter })
		}
		delete(r.replaced, old)
		r.gone[old] = len(after[old]) == 0
	}
	r.compare(before, after)
	return r
}

// noteExchanges records each name that has taken another's place in the text.
func (r *Refactoring) noteExchanges(f File, exchanged map[string]map[string]bool) {
	old, now := lex(f.Path, f.Old), lex(f.Path, f.New)
	for _, h := range align(old, now, squeezed) {
		if h.same || h.to-h.from != h.newTo-h.newFrom {
			continue
		}
		for i, t := range old[h.from:h.to] {
			if other := now[h.newFrom+i]; t.kind == name && other.kind == name {
				if exchanged[t.text] == nil {
					exchanged[t.text] = map[string]bool{}
				}
				exchanged[t.text][other.text] = true
				if n := h.from + i; among(at(old, n+1), "=", ":") &&
					(startsLine(old, n) || among(at(old, n-1), ".", "{", ",")) {
					r.replaced[t.text] = r.replaced[t.text] ||
						!slices.ContainsFunc(now, func(u token) bool { return u.text == t.text })
				}
			}
		}
	}
}

// heirOf returns the one new definition that takes over from a name that lost one:
// by where the source now uses it, or else by its parameters. If there are two, one
// may be right and only for the tests, so there is no heir.
func heirOf(old string, before, after map[string][]declaration, uses map[string]bool) (string, bool) {
	lost := len(before[old]) - len(after[old])
	if lost <= 0 {
		return "", false
	}
	var used, alike []string
	for heir, definitions := range after {
		if gained := len(definitions) - len(before[heir]); gained <= 0 || gained > lost {
			continue
		}
		if uses[heir] {
			used = append(used, heir)
		}
		if shape := before[old][0].shape; strings.EqualFold(old, heir) ||
			(shape != "" && shape == definitions[0].shape) {
			alike = append(alike, heir)
		}
	}
	if len(used) == 0 {
		used = alike
	}
	if len(used) != 1 {
		return "", false
	}
	return used[0], true
}

// compare finds what moved, doubled or changed its shape, once the renamings are undone.
func (r *Refactoring) compare(before, after map[string][]declaration) {
	sides := [2]map[string][]declaration{{}, {}}
	for side, byName := range []map[string][]declaration{before, after} {
		for _, definitions := range byName {
			for _, d := range definitions {
				if !d.parameter {
					d.shape, d.class = r.Today(d.manner+d.shape), r.today(d.class)
					sides[side][r.today(d.name)] = append(sides[side][r.today(d.name)], d)
				}
			}
		}
	}
	for _, side := range sides {
		for name := range side {
			old, now := sides[0][name], sides[1][name]
			shapes, files := func(d declaration) string { return d.shape }, func(d declaration) string { return d.file }
			r.reshaped[name] = r.reshaped[name] || !slices.Equal(sorted(old, shapes), sorted(now, shapes))
			if classes := func(d declaration) string { return d.class }; len(old) == len(now) &&
				!slices.Equal(sorted(old, classes), sorted(now, classes)) {
				for _, d := range slices.Concat(old, now) {
					r.reshaped[name], r.reshaped[d.class] = true, true
				}
			}
			r.doubled[name] = len(now) > len(old)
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

// today is a name's heir, or the name.
func (r *Refactoring) today(name string) string {
	if heir, renamed := r.renamed[name]; renamed {
		return heir
	}
	// Go refuses an example that is named after nothing.
	if subject, example := strings.CutPrefix(name, "Example"); example && subject != "" {
		parts := strings.Split(subject, "_")
		for i, part := range parts {
			parts[i] = r.today(part)
		}
		return "Example" + strings.Join(parts, "_")
	}
	return name
}

// Today exchanges the renamed names in a text, such as a test's id.
func (r *Refactoring) Today(text string) string { return word().ReplaceAllStringFunc(text, r.today) }

func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// Moved reports whether a name is defined in another file now.
func (r *Refactoring) Moved(name string) bool { return r.moved[r.today(name)] != nil }
