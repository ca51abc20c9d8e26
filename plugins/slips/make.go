package slips

import (
	"cmp"
	"maps"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lazy"
)

// candidate is a slip that is not yet known to parse.
type candidate struct {
	kind Kind
	site Site
	file *source
	edit
	rank string
}

// Make returns up to order.Count slips in the product code that a right change touched.
func Make(change *lang.Change, order Order) ([]Slip, error) {
	waiting := candidates(change)
	for i, c := range waiting {
		waiting[i].rank = digest(order.Seed, c.kind, c.file.Path, c.edit)
	}
	taken, here, everywhere, sites := setOf(order.Taken...), map[Kind]int{}, map[Kind]int{}, map[Site]int{}
	maps.Copy(here, order.Here)
	maps.Copy(everywhere, order.Everywhere)
	rarer := func(a, b candidate) int {
		return cmp.Or(cmp.Compare(here[a.kind], here[b.kind]), cmp.Compare(everywhere[a.kind], everywhere[b.kind]),
			cmp.Compare(sites[a.site], sites[b.site]), cmp.Compare(a.rank, b.rank))
	}

	var made []Slip
	for len(made) < order.Count && len(waiting) > 0 && change.After.Err() == nil {
		c := slices.MinFunc(waiting, rarer)
		waiting = slices.DeleteFunc(waiting, func(other candidate) bool { return other.rank == c.rank })
		text := c.text()
		id := digest(c.file.Path, string(text))
		if text == nil || taken[id] || !c.file.accepts(text) {
			continue
		}
		if patch := c.file.patch(text); patch != nil {
			made = append(made, Slip{id, c.kind, c.site, c.file.Path, c.line(), patch})
			taken[id] = true
			here[c.kind]++
			everywhere[c.kind]++
			sites[c.site]++
		}
	}
	return made, cmp.Or(change.Before.Err(), change.After.Err())
}

// text is the file with the slip, or nil if it cannot be made.
func (c candidate) text() []byte {
	if c.kind == RewrittenBody {
		return c.file.rewrite(c.edit)
	}
	return apply(c.file.Text, c.edit)
}

func (c candidate) line() int { return c.file.lineAt(c.start) }

func candidates(change *lang.Change) []candidate {
	var all []candidate
	old := readRetired(change)
	for _, f := range change.Files {
		if f.After == nil || !isProduct(f.After) {
			continue
		}
		s := parse(f.After)
		if s == nil {
			continue
		}
		siteAt := sitesOf(change.Match(), f)
		for _, m := range old.stale(f, s) {
			all = append(all, candidate{kind: m.kind, site: cmp.Or(siteAt(s.lineAt(m.start)), Edited), file: s,
				edit: m.edit})
		}
		for _, m := range s.mistakes() {
			c := candidate{kind: m.kind, site: siteAt(s.lineAt(m.start)), file: s, edit: m.edit}
			switch {
			case c.site == "":
				continue
			case c.site == Untouched:
				c.kind = UnrelatedEdit
			case forgettable[m.kind]:
				all = append(all, candidate{kind: RewrittenBody, site: c.site, file: s, edit: m.edit})
			}
			all = append(all, c)
		}
	}
	return all
}

var notShipped = lazy.Regexp(`^(docs?(_src)?|demos?|examples?|samples?|bench(marks?)?)/`)

func isProduct(f *lang.File) bool {
	return f.Language != nil && f.Language.Role(f.Path) == lang.Source && lang.UsualRole(f.Path) == lang.Source &&
		!notShipped().MatchString(f.Path)
}

// sitesOf tells the site of each line in a changed file. Outside functions, a line that the change left has none.
func sitesOf(m *lang.Matching, f lang.FileChange) func(line int) Site {
	sites := map[*lang.Symbol]Site{}
	for _, s := range f.After.Symbols() {
		switch old := m.Previous(s); {
		case old == nil:
			sites[s] = New
		case old.File.Path != f.Path || old.FullName() != s.FullName():
			sites[s] = Moved
		case s.Parent != nil && s.Parent.Kind == lang.Function && sites[s.Parent] != Untouched:
			sites[s] = sites[s.Parent]
		case s.Kind != lang.Function:
		case lang.Pair{Before: old, After: s}.Edited():
			sites[s] = Edited
		default:
			sites[s] = Untouched
		}
	}
	hunks := f.Hunks()
	return func(line int) Site {
		site := sites[f.After.SymbolAt(line)]
		changed := func(h lang.Hunk) bool { return h.After.Holds(lang.Span{Start: line, End: line}) }
		if site == "" && slices.ContainsFunc(hunks, changed) {
			return Edited
		}
		return site
	}
}
