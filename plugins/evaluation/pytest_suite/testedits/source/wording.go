package source

import (
	"slices"
	"strings"
	"sync"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// Wording tells a name in a text that must follow a rename from a change to what users see.
type Wording struct {
	change *Change
	// reworded has the words that the product's own strings and data hold more often now, or less.
	reworded func() lang.Bag
	// lostPhrases has the pairs of words that docstrings lost. A command may print its docstring as help.
	lostPhrases func() Set
}

// Wording takes the changed data files that the product may read, on each side.
func (c *Change) Wording(oldData, newData []string) *Wording {
	return &Wording{
		change: c,
		reworded: sync.OnceValue(func() lang.Bag {
			had, has := c.productWords(c.Old, oldData), c.productWords(c.New, newData)
			changed := had.Minus(has)
			changed.Add(has.Minus(had), 1)
			return changed
		}),
		lostPhrases: sync.OnceValue(func() Set { return documentedPhrases(c.Old).Minus(documentedPhrases(c.New)) }),
	}
}

// OnlyShowsNames reports whether each name that differs between two texts is one that Python
// prints by itself. lookedUp says that a text which is only a name may be passed to getattr.
func (w *Wording) OnlyShowsNames(old, now string, lookedUp bool) bool {
	had, around := splitNames(old)
	has, _ := splitNames(now)
	for i := range min(len(had), len(has)) {
		a, b := had[i], has[i]
		if a == b || w.change.isReference(a, b) {
			continue
		}
		// A function's or a field's bare name may have become a command, a key or a column.
		asCode := strings.Contains(a, ".") || strings.HasPrefix(around[i+1], "(") || lookedUp && old == a
		if w.isReworded(old, a, b) || !asCode && !w.onlyClassesDiffer(a, b) {
			return false
		}
	}
	return true
}

// isReworded reports whether the product changed a word of a name as a word too, in a string or a quoted docstring.
func (w *Wording) isReworded(text, old, now string) bool {
	had, has := words(old), words(now)
	isChanged := func(word string) bool { return slices.Contains(had, word) != slices.Contains(has, word) }
	return slices.ContainsFunc(slices.Concat(had, has), func(word string) bool {
		return isChanged(word) && w.reworded()[word] > 0
	}) || slices.ContainsFunc(phrases(text), func(phrase string) bool {
		return w.lostPhrases()[phrase] && slices.ContainsFunc(strings.Fields(phrase), isChanged)
	})
}

func (w *Wording) onlyClassesDiffer(old, now string) bool {
	had, has := word().FindAllString(old, -1), word().FindAllString(now, -1)
	for i := range min(len(had), len(has)) {
		isClass := func(d *project.Def) bool { return d.Kind == project.Class }
		if had[i] != has[i] && !slices.ContainsFunc(w.change.Old.named[had[i]], isClass) {
			return false
		}
	}
	return true
}

func (c *Change) productWords(t *Tree, data []string) lang.Bag {
	texts := Filter(dataStrings(t.Modules), func(text string) bool {
		name := strings.ReplaceAll(text, ":", ".")
		return !strings.Contains(name, ".") || DottedName().FindString(text) != text ||
			c.Old.Resolve(name).Def == nil && c.New.Resolve(name).Def == nil
	})
	return Count(words(strings.Join(append(texts, data...), " ")))
}

func documentedPhrases(t *Tree) Set {
	found := Set{}
	for _, m := range t.Modules {
		for _, n := range Filter(pyast.Nodes(nil, m.Node), (*pyast.Node).IsProse) {
			for _, phrase := range phrases(n.Kids[0].Text) {
				found[phrase] = true
			}
		}
	}
	return found
}

func words(text string) []string { return word().FindAllString(strings.ToLower(text), -1) }

func phrases(text string) (pairs []string) {
	all := words(text)
	for i := 1; i < len(all); i++ {
		pairs = append(pairs, all[i-1]+" "+all[i])
	}
	return pairs
}
