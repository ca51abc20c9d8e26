package reach

import (
	"bytes"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"assay/plugins/glob"
)

const (
	// likely is the score from which a test file counts as reaching a change.
	likely = 0.1
	// fileCost is what loading a file costs, counted in tests.
	fileCost = 5
)

// Budget says which test files may be chosen, and how many.
type Budget struct {
	// Files and Exclude are patterns.
	Files   []string `json:"files"`
	Exclude []string `json:"exclude"`
	// MaxTests bounds the test functions of the chosen files. The first file for
	// each change may take it up to twice that.
	MaxTests int `json:"maxTests"`
	// Slow gives, by pattern, how many tests each one of a file counts as.
	Slow map[string]int `json:"slow"`
}

// Allows reports whether a file may be chosen.
func (b Budget) Allows(name string) bool {
	return glob.MatchFile(b.Files, name) && !glob.MatchFile(b.Exclude, name)
}

// Patterns lists all that it has, for checking them.
func (b Budget) Patterns() []string {
	return slices.Concat(b.Files, b.Exclude, slices.Sorted(maps.Keys(b.Slow)))
}

// Choice is the test files for a patch.
type Choice struct {
	// Files has the best first.
	Files []string
	// LeftOut are those that reach a change too, but did not fit.
	LeftOut []string
	// Unreached are the changed source files that no chosen file is likely to run.
	Unreached []string
}

// seed is one changed symbol.
type seed struct {
	symbol
	// need falls with each chosen file that reaches it, so that the others get their turn.
	need    float64
	scores  map[*file]float64
	covered float64
}

// Choose picks the baseline's test files that best reach the changes.
func (p *Project) Choose(b Budget) Choice {
	units := slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool {
		// A class may inherit all its tests, or mark them by other means than their names.
		return !b.Allows(f.Path) || !bytes.Contains(f.Text, []byte("Test")) && f.tests() == 0
	})
	w := newWalker(p, units)
	seeds := p.seeds()
	best, costs := map[*file]float64{}, map[*file]int{}
	for _, s := range seeds {
		s.scores = w.reach(s.symbol)
		for u, score := range s.scores {
			best[u] = max(best[u], score)
		}
	}
	units = slices.DeleteFunc(units, func(u *file) bool { return best[u] == 0 })
	for _, u := range units {
		costs[u] = b.cost(u)
	}

	var choice Choice
	for spent := 0; ; {
		pick, most := -1, 0.0
		for i, u := range units {
			gain, limit := 0.0, b.MaxTests/3
			if best[u] >= likely {
				limit = b.MaxTests
			}
			for _, s := range seeds {
				score := s.scores[u]
				gain += s.need * score * score
				if score >= viaCaller && s.covered < viaCaller {
					limit = 2 * b.MaxTests
				}
			}
			gain /= math.Pow(float64(costs[u]), 0.3)
			if gain > most && (spent == 0 || spent+costs[u] <= limit) {
				pick, most = i, gain
			}
		}
		if pick < 0 {
			break
		}
		u := units[pick]
		choice.Files, spent, units = append(choice.Files, u.Path), spent+costs[u], slices.Delete(units, pick, pick+1)
		for _, s := range seeds {
			s.need, s.covered = s.need*(1-0.6*s.scores[u]), max(s.covered, s.scores[u])
		}
	}

	for _, u := range units {
		if best[u] >= likely {
			choice.LeftOut = append(choice.LeftOut, u.Path)
		}
	}
	for _, c := range p.changes {
		ofFile := func(s *seed) bool { return s.file == c.before }
		if !p.IsTest(c.file().Path) && slices.ContainsFunc(seeds, ofFile) &&
			!slices.ContainsFunc(seeds, func(s *seed) bool { return ofFile(s) && s.covered >= likely }) {
			choice.Unreached = append(choice.Unreached, c.before.Path)
		}
	}
	return choice
}

func (b Budget) cost(u *file) int {
	factor := 1
	for pattern, n := range b.Slow {
		if glob.MatchFile([]string{pattern}, u.Path) {
			factor = max(factor, n)
		}
	}
	return (u.tests() + fileCost) * factor
}

// seeds lists the changed symbols. One that other changed code mentions is
// likely the point of the patch, and needs more tests than its callers do.
func (p *Project) seeds() []*seed {
	var seeds []*seed
	mentions := map[string]int{}
	for _, c := range p.changes {
		keys := c.keys()
		if c.before == nil || p.IsTest(c.before.Path) || len(keys) == 0 {
			// A new package takes the place of the module of its name.
			if f := p.replaced(c); f != nil && (len(keys) > 0 || c.before == nil || c.after == nil) {
				seeds = append(seeds, &seed{symbol: symbol{file: f}, need: 1})
			}
			continue
		}
		for _, key := range keys {
			s := &seed{symbol: symbol{c.before, key}, need: 1}
			if d := c.before.defs()[key]; c.before.code()[key] == "" || d != nil && d.isImport {
				s.need = 0.2
			} else if d != nil {
				for word := range d.words {
					mentions[word]++
				}
			}
			seeds = append(seeds, s)
		}
	}
	for _, s := range seeds {
		s.need *= 1 + math.Log2(float64(max(1, mentions[s.name])))
	}
	for _, name := range p.data {
		seeds = append(seeds, p.dataSeeds(name)...)
	}
	return seeds
}

func (p *Project) replaced(c change) *file {
	if c.before != nil {
		return c.before
	}
	return p.byModule[c.after.module]
}

// dataSeeds stands in for a package's data file: the package, and the definitions that name the file.
func (p *Project) dataSeeds(name string) []*seed {
	for dir := path.Dir(name); dir != "." && !p.IsTest(name); dir = path.Dir(dir) {
		if holder := p.packages[dir]; holder != nil {
			stem, _, _ := strings.Cut(path.Base(name), ".")
			return []*seed{{symbol: symbol{holder, defKey{name: stem}}, need: 1}}
		}
	}
	return nil
}
