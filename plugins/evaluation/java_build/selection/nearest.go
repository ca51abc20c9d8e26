package selection

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lazy"
)

// testAffix is what a test's name adds to the name of what it tests.
var testAffix = lazy.Regexp(`^Test|(Tests?|TestCase)\d*$`)

// Budget bounds a selection.
type Budget struct {
	// Classes is how many test classes may run. With 0 there is no bound.
	Classes int
	// Sees reports whether the build runs a test's file with the changed code on its class path.
	Sees func(test string) bool
}

// Within is like [Project.Reach], but where more tests reach the change than the budget allows,
// or it cannot be told which do, it gives the nearest ones.
func (p Project) Within(patched fs.FS, changed []string, b Budget) (Reach, error) {
	g, seeds, err := p.patch(patched, changed)
	if err != nil {
		return Reach{}, err
	}
	r, unbounded := p.reach(g, seeds)
	candidates := slices.DeleteFunc(slices.Clone(g.files), func(f *file) bool {
		return !f.runs() || unbounded == nil && !slices.Contains(r.Files, f.path)
	})
	if b.Classes == 0 || len(paths(candidates)) <= b.Classes {
		return r, unbounded
	}
	// Maven leaves integration tests for a later phase.
	candidates = slices.DeleteFunc(candidates, func(f *file) bool {
		return strings.HasSuffix(f.stem(), "IT") || !b.Sees(f.path)
	})

	chosen := map[string]*file{}
	spent := 0
	take := func(test *file, limit int) {
		// Surefire would filter out a test that this one inherits or lists, if its own class were left out.
		more := slices.DeleteFunc(closure([]*file{test}, g.testsRunBy), func(f *file) bool {
			return chosen[f.path] != nil || f != test && !b.Sees(f.path)
		})
		cost := len(paths(slices.DeleteFunc(slices.Clone(more), func(f *file) bool { return !f.runs() })))
		if spent+cost <= limit {
			spent += cost
			for _, f := range more {
				chosen[f.path] = f
			}
		}
	}
	var rankings, vouching [][]*file
	for _, name := range paths(seeds) {
		forms := slices.DeleteFunc(slices.Clone(seeds), func(f *file) bool { return f.path != name })
		ranking := g.rank(forms, candidates)
		rankings = append(rankings, ranking)
		if java.IsTest(name) && slices.Contains(p.g.files, forms[0]) {
			for _, callers := range g.callers(forms) {
				vouching = append(vouching, slices.DeleteFunc(slices.Clone(ranking), func(f *file) bool {
					return !callers[f]
				}))
			}
		}
		for _, f := range forms {
			if java.IsTest(f.path) {
				take(f, len(g.files))
			}
		}
	}
	// The changed files take turns, and the first test of each may go past the budget.
	for turn := range len(candidates) {
		limit := b.Classes
		if turn == 0 {
			limit = max(spent, b.Classes) + b.Classes
		}
		for _, ranking := range rankings {
			if turn < len(ranking) && spent < limit {
				take(ranking[turn], limit)
			}
		}
	}
	// No other stage runs the code of tests. So each member that changed there gets one test that leads to it.
	for _, tests := range vouching {
		for _, test := range tests {
			if slices.ContainsFunc(tests, func(f *file) bool { return chosen[f.path] != nil }) {
				break
			}
			take(test, spent+b.Classes)
		}
	}
	if spent == 0 {
		return Reach{}, cmp.Or(unbounded, errors.New("no test that the build runs is near the change"))
	}
	r = Reach{Cut: true, Files: slices.Sorted(maps.Keys(chosen))}
	// Classes are left out by their simple names, so a new test keeps its namesakes in.
	stems := map[string]bool{}
	for _, f := range chosen {
		stems[f.stem()] = true
	}
	for _, f := range p.g.files {
		if java.IsTest(f.path) && stems[f.stem()] {
			r.Tests = append(r.Tests, f.stem())
		}
	}
	r.Tests = slices.Compact(slices.Sorted(slices.Values(r.Tests)))
	return r, nil
}

func paths(files []*file) (all []string) {
	for _, f := range files {
		all = append(all, f.path)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// rank orders tests by how few files lie between them and a changed one. A test that is named after
// a class counts as nearer than its other users, and needs no other link: a resource may be that.
func (g *graph) rank(changed, tests []*file) []*file {
	const step, far = 2, 1 << 20
	distance := map[*file]int{}
	var product []*file
	level := changed
	for n := 0; len(level) > 0; n += step {
		var next []*file
		for _, f := range level {
			if _, seen := distance[f]; seen {
				continue
			}
			distance[f], next = n, append(next, g.usersOf(f)...)
			if !f.isCase() && n <= 2*step {
				product = append(product, f)
			}
			// What uses a supertype may be handed the changed class.
			if n == 0 && f.isProduct() {
				next = append(next, g.supertypesOf(f)...)
			}
		}
		level = next
	}
	score, near := map[*file]int{}, map[*file]int{}
	var ranked []*file
	for _, test := range tests {
		d, reached := distance[test]
		if !reached {
			d = far
		}
		subject := testAffix().ReplaceAllString(test.stem(), "")
		for _, f := range product {
			if subject == f.stem() && test.pkg == f.pkg {
				d = min(d, distance[f])
			} else if test.pkg == f.pkg && subject != "" &&
				(strings.HasPrefix(subject, f.stem()) || strings.HasPrefix(f.stem(), subject)) {
				d = min(d, distance[f]+1)
			}
		}
		if d < far || changed[0].isProduct() {
			score[test], near[test], ranked = d, closeness(test, changed[0]), append(ranked, test)
		}
	}
	slices.SortFunc(ranked, func(a, b *file) int {
		return cmp.Or(score[a]-score[b], near[b]-near[a], strings.Compare(a.path, b.path))
	})
	return ranked
}

// closeness counts what two files share at the start of their packages, and of their paths.
func closeness(a, b *file) int {
	shared := func(x, y []string) (n int) {
		for n < min(len(x), len(y)) && x[n] == y[n] {
			n++
		}
		return n
	}
	return shared(strings.Split(a.pkg, "."), strings.Split(b.pkg, ".")) +
		min(1, shared(strings.Split(path.Dir(a.path), "/"), strings.Split(path.Dir(b.path), "/")))
}
