package testedits

import (
	"fmt"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/rewrite"
	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang"
	"assay/plugins/lang/python/doctest"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

var literal = lazy.Regexp(`\b\d[\w.]*|"[^"]*"|'[^']*'`)

// followDoctest returns the baseline's text, with those of the patch's lines that only follow a name.
func (a *analysis) followDoctest(file, test, old, now string) string {
	texts := func(text string) (parts []string) {
		for _, e := range doctest.Examples(text) {
			parts = append(append(parts, e.Want), literal().FindAllString(e.Source, -1)...)
		}
		return parts
	}
	if kept, _ := a.change.FollowLines(old, now, true); a.allows(file, test, texts(old), texts(kept), false) {
		return kept
	}
	return old
}

func sameExamples(a, b string) bool { return slices.Equal(doctest.Examples(a), doctest.Examples(b)) }

// judge returns the doctest that must run, and whether its examples differ from the patch's.
func (p product) judge(file, test, ours, theirs string) (string, bool) {
	kept := p.followDoctest(file, test, ours, theirs)
	if !sameExamples(kept, ours) {
		note(&p.Accepted, file, test, "doctest")
	}
	if sameExamples(kept, theirs) {
		return theirs, false
	}
	note(&p.Rejected, file, test, "doctest")
	keeps, known := p.keeps[file]
	p.keeps[file] = (keeps || !known) && len(inputsAndOutputs(kept).Minus(inputsAndOutputs(theirs))) == 0
	return kept, true
}

func inputsAndOutputs(text string) lang.Bag {
	var parts []string
	for _, e := range doctest.Examples(text) {
		parts = append(parts, literal().FindAllString(e.Source, -1)...)
		if e.Want != "" {
			parts = append(parts, fmt.Sprint(slices.Sorted(slices.Values(e.Options())), e.Want))
		}
	}
	return source.Count(parts)
}

// putBackDoctests gives each doctest of a baseline module to the definition that took its place.
func (p product) putBackDoctests(module *project.Def) {
	ours := doctest.In(module)
	// A doctest that is set through __doc__ moves too. noteLooseExamples checks its text.
	for _, d := range source.Filter(source.Descendants(module), p.change.IsGone) {
		if d.Kind == project.Variable || ours.Nodes[d.Qual] != nil {
			continue
		}
		places := p.newPlaces(source.PlaceOf(d))
		if i := slices.IndexFunc(places, func(at source.Place) bool { return !p.hasDoctest(at) }); i >= 0 {
			p.noteMove(source.PlaceOf(d), new(doctestAt(places[i])))
		}
	}
	for _, name := range ours.Names {
		old := source.Place{File: module.Path, Name: name}
		places := append([]source.Place{old}, p.newPlaces(old)...)
		i := slices.IndexFunc(places, p.hasDoctest)
		switch {
		case i > 0:
			p.noteMove(old, new(doctestAt(places[i])))
		case i < 0 && len(places) == 1 && isPrivate(name) && p.change.New.Get(old) == nil:
			p.noteMove(old, nil) // It was inlined, and its doctest has nothing left to call.
		}
		if i >= 0 {
			p.putBackDocstrings(ours.Nodes[name], places[i])
		}
	}
}

func (p product) putBackDocstrings(ours []*pyast.Node, at source.Place) {
	theirs, test := p.docstrings[at.File].Nodes[at.Name], strings.ReplaceAll(at.Name, ".", "::")
	for i := range min(len(ours), len(theirs)) {
		if kept, differs := p.judge(at.File, test, doctest.Text(ours[i]), doctest.Text(theirs[i])); differs {
			docstring := &pyast.Node{Kind: pyast.String, Text: kept + "\n"}
			p.splices[at.File] = append(p.splices[at.File],
				rewrite.Replace(p.files.After.File(at.File).Text, theirs[i], docstring))
		}
	}
}

func (p product) hasDoctest(at source.Place) bool { return p.docstrings[at.File].Nodes[at.Name] != nil }

// newPlaces lists where a definition's doctest may have gone.
func (p product) newPlaces(old source.Place) (places []source.Place) {
	was := p.change.Old.Get(old)
	if was == nil {
		return nil
	}
	// A caller that took in its code is no such place: it has doctests of its own.
	found := source.Filter(p.change.Successors(was), p.change.IsAdded)
	if was.Kind == project.Module {
		found = source.Filter(p.change.New.Modules, func(m *project.Def) bool { return p.change.DefBecomes(was, m) })
	}
	for _, d := range found {
		places = append(places, source.PlaceOf(d))
	}
	return places
}

func (p product) noteMove(old source.Place, now *place) {
	p.doctestMoves = append(p.doctestMoves, doctestMove{doctestAt(old), now})
}

func doctestAt(at source.Place) place { return place{at.File, project.Join(at.Module(), at.Name)} }

func isPrivate(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "."), func(part string) bool {
		return strings.HasPrefix(part, "_") && !strings.HasSuffix(part, "__")
	})
}

// noteLooseExamples notes the files with new examples outside any docstring, as in __test__. They cannot be put back.
func (p product) noteLooseExamples() {
	var had []string
	for _, m := range p.change.Old.Modules {
		had = append(had, looseExamples(m)...)
	}
	isNew := func(text string) bool {
		return !slices.ContainsFunc(had, func(old string) bool {
			followed, _ := p.change.FollowLines(old, text, true)
			return sameExamples(followed, text)
		})
	}
	for _, m := range p.change.New.Modules {
		if slices.ContainsFunc(looseExamples(m), isNew) {
			note(&p.Unrestored, m.Path, "", "doctest")
		}
	}
}

func looseExamples(module *project.Def) (texts []string) {
	placed := map[*pyast.Node]bool{}
	for _, docstrings := range doctest.In(module).Nodes {
		for _, n := range docstrings {
			placed[n] = true
		}
	}
	for _, n := range pyast.Nodes(nil, module.Node) {
		if !placed[n] && len(doctest.Of(n)) > 0 {
			texts = append(texts, doctest.Text(n))
		}
	}
	return texts
}
