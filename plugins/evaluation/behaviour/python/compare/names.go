package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/lazy"
)

var word = lazy.Regexp(`[\pL\pN_]+`)

// renaming leads from the names of one tree to those of another.
type renaming struct {
	dotted *strings.Replacer
	// words has the last parts of the names.
	words map[string]string
}

func between(from, to *tree) renaming {
	names, words := map[string]string{}, map[string]string{}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(from.names)), slices.Sorted(maps.Keys(to.names))) {
		a, b := cmp.Or(from.names[name], name), cmp.Or(to.names[name], name)
		names[a] = b
		if lastPart(a) != lastPart(b) {
			words[lastPart(a)] = lastPart(b)
		}
	}
	var pairs []string
	// Backwards, a name comes before those that it starts with.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(names))) {
		if strings.Contains(name, ".") {
			pairs = append(pairs, name, names[name])
		}
	}
	return renaming{strings.NewReplacer(pairs...), words}
}

func lastPart(name string) string { return name[strings.LastIndex(name, ".")+1:] }

func (r renaming) apply(text string) string {
	return word().ReplaceAllStringFunc(r.dotted.Replace(text), func(w string) string { return cmp.Or(r.words[w], w) })
}

// parametersBetween leads from the parameters of one version to those of another, where they differ.
func parametersBetween(from, to account.Version) map[string]string {
	names := map[string]string{}
	for _, patched := range slices.Concat(slices.Collect(maps.Keys(from.Parameters)),
		slices.Collect(maps.Keys(to.Parameters))) {
		own := func(v account.Version) string {
			if name, differs := v.Parameters[patched]; differs {
				return name
			}
			return patched
		}
		if own(from) != "" {
			names[own(from)] = own(to)
		}
	}
	return names
}
