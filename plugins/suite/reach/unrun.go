package reach

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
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
	reaching := map[string]bool{}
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
		if p.IsTest(s.file.Path) {
			continue
		}
		symbols = append(symbols, s.symbol)
		// A module's fallback answers for the names that it spells.
		if d := s.file.defs()[s.defKey]; d != nil && s.isFallback() {
			symbols = append(symbols, symbol{file: s.file})
			code := s.file.code()[s.defKey]
			for word := range d.words {
				if strings.Contains(code, word+`"`) || strings.Contains(code, word+"'") {
					symbols = append(symbols, symbol{s.file, defKey{name: word}})
				}
			}
		}
	}
	return symbols
}

func (s symbol) isFallback() bool {
	return s.class == "" && s.name != "" && s.name == s.file.Conventions().Fallback
}

// sees reports whether f can use a module's names without importing the module
// itself: through a package that passes them on, or as fixtures.
func (p *Project) sees(f, module *file) bool {
	return p.nearby(f, module) || module.isFixtures() && f.isUnder(path.Dir(module.Path))
}

// sureness is below 1 where another file may well mean something else by a symbol's name.
func (p *Project) sureness(f *file, s symbol) float64 {
	switch {
	case p.byModule[s.name] != nil && !f.namesInFull(s):
		return guess
	case s.class != "" && !p.refers(f, s.file):
		return viaCaller
	case s.class == "" && !s.file.isFixtures() && !f.takes(s.name):
		return guess
	}
	return 1
}

// namesInFull reports whether a file imports a symbol from its module, or spells both their names.
func (f *file) namesInFull(s symbol) bool {
	for _, b := range f.Outline().Bindings {
		if targets, member := f.Targets(b); member == s.name && slices.Contains(targets, s.file.File) {
			return true
		}
	}
	return f.lex().dotted[s.file.module+"."+s.name]
}

// takes reports whether a file may get a name from another module: by an import, as an attribute or by a string.
func (f *file) takes(name string) bool {
	imports := func(b lang.Binding) bool { return b.Name == lang.Everything || strings.HasSuffix(b.Target, "."+name) }
	self, attribute := f.Conventions().Self+".", "."+name+"."
	for dotted := range f.lex().dotted {
		if !strings.HasPrefix(dotted, self) && strings.Contains(dotted+".", attribute) {
			return true
		}
	}
	return slices.ContainsFunc(f.Outline().Bindings, imports) ||
		bytes.Contains(f.Text, []byte(`"`+name+`"`)) || bytes.Contains(f.Text, []byte("'"+name+"'"))
}
