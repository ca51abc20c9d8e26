package copies

import (
	"archive/zip"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// relocation is a copy of the project's classes in a jar. If it was shaded, the prefix from in their names became the
// prefix to.
type relocation struct {
	from, to string
	// packages are the outermost ones in the jar, each with a closing slash.
	packages []string
	// matched are the project's classes that the jar has.
	matched []string
}

func (r relocation) holds(class string) bool {
	return slices.ContainsFunc(r.packages, func(p string) bool { return strings.HasPrefix(class, p) })
}

func (r relocation) original(class string) string { return r.from + strings.TrimPrefix(class, r.to) }

// relocations finds the copies among a jar's entries.
func (p *Project) relocations(entries []*zip.File) (all []relocation) {
	if len(p.classes) == 0 {
		return nil
	}
	theirs, votes := map[string]bool{}, map[[2]string]int{}
	for _, f := range entries {
		if class, ok := topClass(f.Name); ok {
			theirs[class] = true
		}
	}
	for class := range theirs {
		for _, ours := range p.bySuffix[lastTwo(class)] {
			from, to := strings.SplitAfter(ours, "/"), strings.SplitAfter(class, "/")
			for len(from) > 0 && len(to) > 0 && from[len(from)-1] == to[len(to)-1] {
				from, to = from[:len(from)-1], to[:len(to)-1]
			}
			votes[[2]string{strings.Join(from, ""), strings.Join(to, "")}]++
		}
	}
	// A few equal names in packages of equal name happen by chance.
	const minShadedMatches = 8
	for _, prefixes := range slices.SortedFunc(maps.Keys(votes), func(a, b [2]string) int {
		return cmp.Or(votes[b]-votes[a], slices.Compare(a[:], b[:]))
	}) {
		if prefixes[0] != prefixes[1] && votes[prefixes] < minShadedMatches {
			continue
		}
		r, packages := relocation{from: prefixes[0], to: prefixes[1]}, []string{}
		for class := range theirs {
			if strings.HasPrefix(class, r.to) && p.classes[r.original(class)] != nil {
				r.matched, packages = append(r.matched, r.original(class)), append(packages, path.Dir(class)+"/")
			}
		}
		r.packages = outermost(packages)
		inside := slices.DeleteFunc(slices.Collect(maps.Keys(theirs)), func(class string) bool {
			return !r.holds(class)
		})
		// If under a third of the classes match, this is a library of which the project overrides a few, not a copy.
		if len(inside) > 0 && 3*len(r.matched) >= len(inside) {
			all = append(all, r)
			maps.DeleteFunc(theirs, func(class string, _ bool) bool { return r.holds(class) })
		}
	}
	return all
}

func lastTwo(class string) string { return path.Base(path.Dir(class)) + "/" + path.Base(class) }

// outermost drops the packages inside others. Sibling packages are replaced by their parent, where a later release may
// have added more, unless the parent is as general as org/apache.
func outermost(packages []string) (kept []string) {
	slices.Sort(packages)
	for _, p := range packages {
		last := len(kept) - 1
		switch parent := path.Dir(path.Dir(p)) + "/"; {
		case last >= 0 && strings.HasPrefix(p, kept[last]):
		case last >= 0 && strings.HasPrefix(kept[last], parent) && strings.Count(parent, "/") >= 3:
			kept = append(slices.DeleteFunc(kept, func(k string) bool { return strings.HasPrefix(k, parent) }), parent)
		default:
			kept = append(kept, p)
		}
	}
	return kept
}

// namedIn returns the copy's classes that a text names, with dots or in a descriptor.
func (r relocation) namedIn(text string) (references []reference) {
	for _, written := range dottedName().FindAllString(text, -1) {
		name := strings.ReplaceAll(written, ".", "/")
		for _, p := range r.packages {
			at := strings.Index(name, p)
			// shaded/org/shop/Cart is another class than org/shop/Cart. Taken for it, a shaded release would keep
			// readable every class that the release has added. services/org.shop.Cart does name it.
			inOtherPackage := at > 0 && written[at-1] == written[at+len(p)-1]
			if at >= 0 && !inOtherPackage {
				references = append(references, reference{class: name[at:]})
			}
		}
	}
	return references
}

// usesOf returns what a class uses of the copy, also through itself by inheritance.
func (r relocation) usesOf(c *class) (references []reference) {
	for _, text := range c.texts {
		references = append(references, r.namedIn(text)...)
	}
	for _, ref := range c.uses {
		if r.holds(ref.class) {
			references = append(references, ref)
		} else if _, declared := c.members[ref.member]; ref.class == c.name && !declared {
			for _, super := range c.supers {
				references = append(references, reference{super, ref.member})
			}
		}
	}
	return references
}
