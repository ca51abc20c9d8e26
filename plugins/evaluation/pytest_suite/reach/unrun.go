package reach

import (
	"path"
	"slices"
	"strings"
)

const (
	// near is the score of two callers in a row.
	near = viaCaller * viaCaller
	// guess bounds a link that may be a coincidence.
	guess = 0.2
)

// Reaching returns those of some test files, which cannot run, that reach the change.
//
// A file reaches a changed definition if it names that, or a caller up to two steps
// away. Further off, nearly every test of a large project reaches everything, so a longer
// chain, or a method's name alone, counts only where no file that ran is as near.
func (p *Project) Reaching(unrun, ran []string) []string {
	var units []*file
	for _, name := range slices.Concat(unrun, ran) {
		// The walk ends at a unit, so it must not take source with a doctest for one.
		if f := p.byPath[name]; f != nil && (p.IsTest(name) || slices.Contains(unrun, name)) {
			units = append(units, f)
		}
	}
	w := newWalker(p, units)
	w.byNameOnly = true
	reaching := set{}
	for _, s := range p.changedSymbols() {
		scores := w.reach(s)
		nearest := 0.0
		for _, name := range ran {
			nearest = max(nearest, scores[p.byPath[name]])
		}
		for _, name := range unrun {
			if score := scores[p.byPath[name]]; score >= near || score > nearest {
				reaching[name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(unrun), func(name string) bool {
		return !reaching[name] && p.byPath[name] != nil
	})
}

// changedSymbols lists what the patch changed in the source.
func (p *Project) changedSymbols() []symbol {
	var symbols []symbol
	for _, s := range p.seeds() {
		if p.IsTest(s.file.path) {
			continue
		}
		symbols = append(symbols, s.symbol)
		// A module's __getattr__ answers for the names that it spells.
		if d := s.file.defs()[s.defKey]; d != nil && s.defKey == (defKey{name: "__getattr__"}) {
			symbols = append(symbols, symbol{file: s.file})
			for word := range d.words {
				if strings.Contains(d.code.String(), word+`"`) || strings.Contains(d.code.String(), word+"'") {
					symbols = append(symbols, symbol{s.file, defKey{name: word}})
				}
			}
		}
	}
	return symbols
}

// sees reports whether f can use a module's names without importing the module
// itself: through a package that passes them on, or as fixtures.
func (p *Project) sees(f, module *file) bool {
	dir, name := path.Split(module.path)
	return p.nearby(f, module) || (name == "conftest.py" && strings.HasPrefix(f.path, dir))
}

// sureness is below 1 where another file may well mean something else by a symbol's name.
func (p *Project) sureness(f *file, s symbol) float64 {
	switch {
	case p.byModule[s.name] != nil && !f.imported[s.file.module+"."+s.name] && !f.dotted[s.file.module+"."+s.name]:
		return guess
	case s.class != "" && !f.refs[s.file.module]:
		return viaCaller
	case s.class == "" && path.Base(s.file.path) != "conftest.py" && !f.takes(s.name):
		return guess
	}
	return 1
}

// takes reports whether a file may get a name from another module: by an import, or as an attribute.
func (f *file) takes(name string) bool {
	for imported := range f.imported {
		if strings.HasSuffix(imported, "."+name) || strings.HasSuffix(imported, ".*") {
			return true
		}
	}
	for dotted := range f.dotted {
		if top(dotted) != "self" && strings.Contains(dotted+".", "."+name+".") {
			return true
		}
	}
	return strings.Contains(f.source, `"`+name+`"`) || strings.Contains(f.source, "'"+name+"'")
}

// TestsUnder lists the files with tests in a folder.
func (p *Project) TestsUnder(dir string) []string {
	var names []string
	for _, f := range p.files {
		if f.tests > 0 && p.IsTest(f.path) && (dir == "." || strings.HasPrefix(f.path, dir+"/")) {
			names = append(names, f.path)
		}
	}
	return names
}
