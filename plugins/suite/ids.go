package suite

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// A test's id is "group::name". The group is what the runner keeps tests in: a file, a class or a package.

// repeatMark ends the id of a test whose name an earlier one has.
var repeatMark = lazy.Regexp(` #\d+$`)

// GroupOf returns the file, class or package of a test.
func GroupOf(id string) string {
	group, _, _ := strings.Cut(id, "::")
	return group
}

// Groups returns the files, classes or packages that a rerun of some tests needs, sorted.
func Groups(ids []string) []string { return slices.Sorted(maps.Keys(ByGroup(ids))) }

// ByGroup sorts ids into their groups.
func ByGroup(ids []string) map[string][]string {
	groups := map[string][]string{}
	for _, id := range ids {
		groups[GroupOf(id)] = append(groups[GroupOf(id)], id)
	}
	return groups
}

// Unnumbered returns an id without the number that [ByID] gives to a repeated name.
func Unnumbered(id string) string { return repeatMark().ReplaceAllString(id, "") }

// SharedStart is the length of the longest prefix that two ids share.
func SharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// Head returns at most n items for an output. It is never nil, so that an empty list is not shown as unmeasured.
func Head[T any](list []T, n int) []T { return append([]T{}, list[:min(n, len(list))]...) }

// Sample ends a sentence with a few ids.
func Sample(ids []string) string {
	const most = 3
	if len(ids) > most {
		return strings.Join(ids[:most], ", ") + ", and others."
	}
	return strings.Join(ids, ", ") + "."
}

// Covered returns the ids that are in starts, or begin with one of them at a boundary.
func Covered(ids, starts []string) []string {
	set := map[string]bool{}
	for _, start := range starts {
		set[start] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		for i := range len(id) {
			if (i == 0 || strings.IndexByte(":[/", id[i]) >= 0) && set[id[:i]] {
				return false
			}
		}
		return !set[id]
	})
}
