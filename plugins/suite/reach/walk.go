package reach

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/lang"
)

// How sure a link is, from 0 to 1.
const (
	viaCaller   = 0.5  // a test of a function also runs what that calls
	viaClass    = 0.4  // a test of a class may run any of its methods
	viaName     = 0.6  // test_x.py tests x.py
	viaModule   = 0.2  // the test refers to the module, but not to the symbol
	viaFolder   = 0.3  // a helper serves the tests beside it
	viaImporter = 0.03 // the test refers to a module that refers to the changed one
	// A name that is in more files than this says nothing without its module.
	commonName = 120
	// maxSymbols and minWeight bound the walk from one change.
	maxSymbols = 80
	minWeight  = 0.04
)

// symbol is a definition of the baseline, or with the zero key, its whole module.
type symbol struct {
	file *file
	defKey
}

// isSpecial reports whether it is a method that runs without being named.
func (s symbol) isSpecial() bool {
	prefix := s.file.Conventions().SpecialPrefix
	return s.class != "" && prefix != "" && strings.HasPrefix(s.name, prefix)
}

type link struct {
	to     symbol
	weight float64
}

// walker follows uses from a changed symbol out to the test files.
type walker struct {
	*Project
	units  map[*file]bool
	links  map[symbol][]link
	byStem map[string][]*file
	byDir  map[string][]*file
	// ofImporters has the answers of [walker.testsOfImporters].
	ofImporters map[*file][]*file
	// namesakes has all files by their subject.
	namesakes map[string][]*file
	// byNameOnly leaves out the guesses from a definition's module, and follows uses as far as the nearest tests.
	byNameOnly bool
}

func newWalker(p *Project, units []*file) *walker {
	w := &walker{
		Project: p, units: map[*file]bool{}, links: map[symbol][]link{}, ofImporters: map[*file][]*file{},
		byStem: map[string][]*file{}, byDir: map[string][]*file{}, namesakes: map[string][]*file{},
	}
	for _, f := range p.files {
		w.namesakes[subject(f.stem)] = append(w.namesakes[subject(f.stem)], f)
	}
	for _, u := range units {
		dir := path.Dir(u.Path)
		w.units[u], w.byDir[dir] = true, append(w.byDir[dir], u)
		for _, name := range []string{subject(u.stem), subject(path.Base(dir))} {
			w.byStem[name] = append(w.byStem[name], u)
		}
	}
	return w
}

// subject is what a test file or folder is named after.
func subject(name string) string {
	for _, suffix := range []string{"_tests", "_test", "Tests", "Test"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.Trim(strings.TrimPrefix(name, "test_"), "_")
}

// reach says how surely each test file runs a symbol.
func (w *walker) reach(start symbol) map[*file]float64 {
	scores := map[*file]float64{}
	if w.units[start.file] {
		scores[start.file] = 1
		return scores
	}
	queue, done, best := []link{{start, 1}}, map[symbol]bool{}, 0.0
	for len(queue) > 0 && w.goesOn(len(done), queue[0].weight, best) {
		at := queue[0]
		queue = queue[1:]
		if done[at.to] {
			continue
		}
		done[at.to] = true
		for _, next := range w.users(at.to) {
			next.weight *= at.weight
			if w.units[next.to.file] {
				scores[next.to.file] = max(scores[next.to.file], next.weight)
				best = max(best, next.weight)
			} else if (next.weight >= minWeight || w.byNameOnly) && !done[next.to] {
				queue = append(queue, next)
			}
		}
		slices.SortStableFunc(queue, func(a, b link) int { return cmp.Compare(b.weight, a.weight) })
	}
	if w.byNameOnly {
		return scores
	}
	for _, u := range w.testsOfImporters(start.file) {
		scores[u] = max(scores[u], viaImporter)
	}
	return scores
}

func (w *walker) testsOfImporters(module *file) []*file {
	tests, known := w.ofImporters[module]
	if !known {
		importers := w.usersOf(module)
		for u := range w.units {
			if slices.ContainsFunc(importers, func(importer *file) bool { return w.refers(u, importer) }) {
				tests = append(tests, u)
			}
		}
		w.ofImporters[module] = tests
	}
	return tests
}

// frequency counts which of some files mention a word, but stops once that is common.
func frequency(word string, files []*file) (n int) {
	// Those that have been lexed cost nothing.
	for _, lexed := range []bool{true, false} {
		for _, f := range files {
			if n <= commonName && (f.words != nil) == lexed && f.mentions(word) {
				n++
			}
		}
	}
	return n
}

// goesOn reports whether a walk should take a step of some weight, given the best score so far.
func (w *walker) goesOn(steps int, weight, best float64) bool {
	if w.byNameOnly {
		return steps < 10*maxSymbols && weight >= min(near, best)
	}
	return steps < maxSymbols
}

// users lists the definitions and test files that use a symbol, in a fixed order.
func (w *walker) users(s symbol) []link {
	links, known := w.links[s]
	if known {
		return links
	}
	switch {
	case s.name == "":
		links = w.moduleUsers(s.file)
	case w.byNameOnly:
		links = w.nameUsers(s)
	default:
		links = append(w.nameUsers(s), link{symbol{file: s.file}, 1})
	}
	if s.class != "" {
		weight := viaClass
		if s.isSpecial() {
			weight = 2 * viaClass
		}
		if w.byNameOnly && !slices.Contains(s.file.Conventions().Constructors, s.name) {
			weight = guess
		}
		links = append(links, link{symbol{s.file, defKey{name: s.class}}, weight})
	}
	slices.SortFunc(links, func(a, b link) int {
		return cmp.Or(cmp.Compare(a.to.file.Path, b.to.file.Path), a.to.compare(b.to.defKey))
	})
	w.links[s] = links
	return links
}

func (w *walker) nameUsers(s symbol) []link {
	if s.isSpecial() {
		return nil
	}
	// An import of a.b.c is used as a.b.c.
	word := lang.LastName(s.name)
	candidates := w.mayMention(word)
	mentions := frequency(word, candidates)
	origin := s.file.defs()[s.defKey]
	byChance := min(0.8, 2/math.Sqrt(float64(mentions)))
	if mentions > commonName || (origin != nil && origin.isImport) {
		byChance = 0
	}
	if w.byNameOnly {
		// Only a method, or what a loader offers, can be used with no sign of its module.
		byChance = min(byChance, guess)
		if s.class == "" && !glob.MatchFile(w.Loaders, s.file.Path) {
			byChance = 0
		}
	}
	var links []link
	for _, f := range candidates {
		weight := byChance
		if f == s.file || w.refers(f, s.file) || (s.class != "" && f.mentions(s.class)) ||
			(w.byNameOnly && s.class == "" && w.sees(f, s.file)) {
			weight = 1
			if s.class != "" && mentions > commonName {
				weight = viaCaller
			}
		}
		if w.byNameOnly && f != s.file && weight > 0 {
			weight = min(weight, w.sureness(f, s))
		}
		switch {
		case weight == 0 || !f.mentions(word):
		case w.units[f]:
			links = append(links, link{symbol{file: f}, weight})
		default:
			for key, d := range f.defs() {
				switch to := (symbol{f, key}); {
				case to == s || !d.words[word]:
				case !d.isImport:
					links = append(links, link{to, weight * viaCaller})
				case f.isPackage || key.name != word:
					// It passes the symbol on, or gives it another name.
					links = append(links, link{to, weight})
				}
			}
		}
	}
	return links
}

// diluted is below 1 where so many files share a link that each is less about it.
func diluted(files int) float64 { return min(1, 4/math.Sqrt(float64(files))) }

func (w *walker) moduleUsers(module *file) []link {
	var links []link
	add := func(units []*file, weight func(*file) float64) {
		for _, u := range units {
			if w.units[u] {
				links = append(links, link{symbol{file: u}, weight(u)})
			}
		}
	}
	users := w.usersOf(module)
	add(users, func(*file) float64 { return viaModule * diluted(len(users)) })
	if w.IsTest(module.Path) {
		add(w.byDir[path.Dir(module.Path)], func(*file) float64 { return viaFolder })
		return links
	}
	stem, folder := subject(module.stem), path.Base(path.Dir(module.location))
	namesakes := len(slices.DeleteFunc(slices.Clone(w.namesakes[stem]), func(f *file) bool { return w.IsTest(f.Path) }))
	singular := strings.TrimSuffix(folder, "s")
	named := slices.Concat(w.byStem[stem], w.byStem[folder+"_"+stem], w.byStem[singular+"_"+stem])
	add(named, func(u *file) float64 {
		if w.refers(u, module) || strings.Contains(path.Dir(u.Path)+"/", "/"+singular) ||
			strings.HasPrefix(subject(u.stem), singular+"_") {
			return viaName * diluted(len(named))
		}
		return viaName / 2 / float64(namesakes)
	})
	if glob.MatchFile(w.Loaders, module.Path) {
		files := w.mayMention(module.stem)
		if n := frequency(module.stem, files); n <= commonName {
			files = slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !f.mentions(module.stem) })
			add(files, func(*file) float64 { return viaName * diluted(n) / float64(namesakes) })
		}
	}
	// A package's tests are often named after the package alone.
	add(w.byStem[subject(folder)], func(*file) float64 { return viaName / 8 })
	return links
}
