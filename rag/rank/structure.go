package rank

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lazy"
	"assay/rag/corpus"
)

// guesses is how many of the most relevant definitions stand in for a name that the text does not give.
const guesses = 3

// evidence sums the links of a file or chunk to the text, and keeps the reason for the strongest.
type evidence struct {
	sum, largest float64
	reason       string
}

func (t *evidence) add(amount float64, reason string) {
	t.sum += amount
	if amount > t.largest {
		t.largest, t.reason = amount, reason
	}
}

// structure says what each file and chunk has to do with the text.
type structure struct {
	*corpus.Corpus
	files  []evidence
	chunks map[int]evidence
	// relevance is that of a file's best chunk, and named how surely the text means the file.
	relevance, named []float64
	// found is how surely a name from the text is defined in a file.
	found []float64
}

func (r *Ranking) structureOf(relevance []float64) *structure {
	n := len(r.corpus.Files)
	t := &structure{
		Corpus: r.corpus, files: make([]evidence, n), chunks: map[int]evidence{}, relevance: make([]float64, n),
		found: make([]float64, n),
	}
	for id, v := range relevance {
		if v > 0 {
			f := t.Chunks[id].File
			t.relevance[f] = max(t.relevance[f], v)
		}
	}
	t.named = r.named(func(f int) float64 { return t.relevance[f] })
	credited := 0
	for _, name := range r.plan.names {
		if credited < maxMentions && t.creditName(name) {
			credited++
		}
	}
	spelled := slices.Clone(t.found)
	t.creditGuesses(relevance)

	t.named = r.named(func(f int) float64 { return t.files[f].sum })
	// Of several files called base.py, the text may well mean each that uses the name.
	both := map[int]float64{}
	for _, p := range r.paths {
		for _, f := range p.files {
			both[f] = max(both[f], p.confidence*min(1, t.files[f].sum))
		}
	}
	for f, amount := range both {
		t.files[f].add(forNamed*t.named[f]+forBoth*amount, "is named")
	}
	t.creditModules(spelled)
	return t
}

// commonnessDiscount lowers the weight of a link that too many files have for it to choose among them.
func commonnessDiscount(files float64) float64 { return halfWeightFiles / (halfWeightFiles + files) }

// creditName credits the files that define a name and those that use it. It reports whether any does.
func (t *structure) creditName(name mention) bool {
	mentions, definitions := t.Mentions(name.text), t.Defined(name.text)
	if len(mentions) == 0 || (len(definitions) == 0 && name.confidence < 1) {
		return false
	}
	// home is the chance, for each file that defines the name, that the text means that one.
	home, total, named := map[int]float64{}, 0.0, 0.0
	for _, d := range definitions {
		if _, seen := home[d.File]; !seen {
			home[d.File] = prior + t.relevance[d.File] + inNamedFile*t.named[d.File]
			total, named = total+home[d.File], max(named, t.named[d.File])
		}
	}
	// "truncate in text.py" is a name after all, if that file defines it.
	confidence := name.confidence + (1-name.confidence)*named*named

	// A file that imports no home of the name may mean another thing by it.
	var users []int
	var links []float64
	linked := 0.0
	for _, id := range mentions {
		if f := t.Chunks[id].File; len(users) == 0 || users[len(users)-1] != f {
			link := home[f]
			for _, imported := range t.Files[f].Imports {
				link = max(link, home[imported])
			}
			if link > 0 {
				link /= total
			}
			link += (1 - link) * withoutImport
			users, links, linked = append(users, f), append(links, link), linked+link
		}
	}
	strength := confidence * commonnessDiscount(linked)
	for i, f := range users {
		if share, defines := home[f]; defines {
			t.files[f].add(forDefining*strength*links[i], "defines "+name.text)
			t.found[f] = max(t.found[f], strength*share/total)
		} else {
			t.files[f].add(forUsing*strength*links[i], "uses "+name.text)
		}
	}
	for _, id := range mentions {
		c, amount := t.Chunks[id], strength
		if _, defines := home[c.File]; defines && slices.ContainsFunc(definitions, func(d corpus.Definition) bool {
			return d.File == c.File && c.Holds(lang.Span{Start: d.Start, End: d.Start})
		}) {
			amount *= 3
		}
		e := t.chunks[id]
		e.add(amount, name.text)
		t.chunks[id] = e
	}
	return true
}

// creditGuesses follows the definitions in the most relevant chunks, as far as the text names none itself.
func (t *structure) creditGuesses(relevance []float64) {
	doubt := 1.0
	for _, confidence := range t.found {
		doubt = min(doubt, 1-confidence)
	}
	likely := make([]float64, len(t.Definitions))
	for i, d := range t.Definitions {
		if file := t.Files[d.File]; t.relevance[d.File] > 0.1 && d.Kind != lang.Variable &&
			!aboutTests().MatchString(file.Path) {
			// The last chunk that starts at or before the definition is the tightest around it.
			at, _ := slices.BinarySearchFunc(t.Chunks[file.First:file.End], d.Start+1,
				func(c corpus.Chunk, line int) int { return c.Start - line })
			likely[i] = relevance[file.First+max(at-1, 0)] * (1 + guessInNamedFile*t.named[d.File])
		}
	}
	for place, i := range Best(likely, guesses) {
		t.creditName(mention{t.Definitions[i].Name, guessed * doubt / float64(place+1)})
	}
}

// creditModules credits the tests of the files that the text is about, and the files that import them.
// spelled is found without the guesses.
func (t *structure) creditModules(spelled []float64) {
	about := make([]float64, len(t.Files))
	for f := range about {
		about[f] = max(t.named[f], t.found[f])
	}
	for _, module := range Best(about, 8) {
		file := t.Files[module].Path
		name := path.Base(corpus.Module(file))
		var importers []int
		for f := range t.Files {
			if _, imports := slices.BinarySearch(t.Files[f].Imports, module); imports {
				importers = append(importers, f)
			}
			if other := t.Files[f].Path; strings.Contains(other, name) && slices.Contains(
				[]string{"test_" + name, name + "_test", name + "Test"}, path.Base(corpus.Module(other))) {
				share := withoutImport
				if len(importers) > 0 && importers[len(importers)-1] == f {
					share = 1
				}
				t.files[f].add(forTesting*about[module]*share, "tests "+file)
			}
		}
		// If the text is about one name in the file, that name's users are the ones to change.
		amount := forImporting * t.named[module] * max(0, 1-aboutOneName*spelled[module]) *
			commonnessDiscount(float64(len(importers)))
		for _, f := range importers {
			t.files[f].add(amount, "imports "+file)
		}
	}
}

// aboutTests matches the paths whose definitions are not guessed at. It is a weight in the
// ranking, not a file's [lang.Role]: it takes in shipped code for testing, such as django/test.
var aboutTests = lazy.Regexp(`(^|/)(tests?/|testdata/|test_[^/]*$)|_test\.\w+$`)
