package reach

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang"
)

// defKey names a definition in its file. The zero key is the code outside any.
type defKey struct{ class, name string }

func (k defKey) compare(other defKey) int {
	return cmp.Or(cmp.Compare(k.class, other.class), cmp.Compare(k.name, other.name))
}

// definition is what other files can use by name: a function, a method, a class's
// own body, or a name that the file assigns or passes on from an import.
type definition struct {
	words    map[string]bool
	isImport bool
}

// keyOf gives what is local to a function to that function, and a field to its class.
func keyOf(s *lang.Symbol) defKey {
	var member *lang.Symbol
	for s.Parent != nil && s.Parent.Parent != nil {
		member, s = s, s.Parent
	}
	if s.Kind == lang.Class && member != nil && member.Kind != lang.Variable {
		return defKey{s.Name, member.Name}
	}
	// A method may be in another file than its class.
	return defKey{s.Owner, s.Name}
}

// defs splits the file into its definitions. A nil file has none.
func (f *file) defs() map[defKey]*definition {
	if f == nil {
		return nil
	}
	if f.definitions != nil {
		return f.definitions
	}
	f.definitions = map[defKey]*definition{}
	def := func(key defKey) *definition {
		if f.definitions[key] == nil {
			f.definitions[key] = &definition{words: map[string]bool{}}
		}
		return f.definitions[key]
	}
	importLines := map[int]bool{}
	for _, b := range f.passedOn() {
		d := def(defKey{name: b.Name})
		d.words[lang.LastName(b.Target)], d.isImport = true, true
		for line := b.Start; line <= b.End; line++ {
			importLines[line] = true
		}
	}
	var attributes map[int]string
	line, d := 0, (*definition)(nil)
	for r := range f.References() {
		if importLines[r.Line] {
			continue
		}
		if r.Line != line {
			key := keyOf(f.SymbolAt(r.Line))
			if key == (defKey{}) && (attributes != nil || strings.Contains(r.Name, ".")) {
				if attributes == nil {
					attributes = f.attributeLines()
				}
				key.name = attributes[r.Line]
			}
			line, d = r.Line, def(key)
		}
		for word := range strings.SplitSeq(r.Name, ".") {
			d.words[word] = true
		}
	}
	return f.definitions
}

// attributeLines gives the attribute that each line of the file's own code assigns, if any.
func (f *file) attributeLines() map[int]string {
	lines := map[int]string{}
	for _, statement := range statements(f.Symbols()[0].Tokens()) {
		for _, t := range statement {
			lines[t.Line] = assigned(statement)
		}
	}
	return lines
}

// assigned returns the a.b of "a.b = c", which no outline lists as a definition, or "".
func assigned(statement []lang.Token) string {
	if len(statement) > 2 && strings.Contains(statement[1].Text, ".") && statement[2].Text == "=" {
		return statement[1].Text
	}
	return ""
}

// passedOn lists the imports that other files can import from this one.
func (f *file) passedOn() []lang.Binding {
	return slices.DeleteFunc(slices.Clone(f.Outline().Bindings), func(b lang.Binding) bool { return !b.Exported })
}

// code spells each definition by its tokens, so that comments and layout make no difference. A nil file has none.
func (f *file) code() map[defKey]string {
	if f == nil {
		return nil
	}
	if f.spelling != nil {
		return f.spelling
	}
	parts := map[defKey][]string{}
	add := func(key defKey, tokens []lang.Token) {
		for _, t := range tokens {
			parts[key] = append(parts[key], cmp.Or(t.Text, "\n"+strconv.Itoa(t.Depth)))
		}
	}
	imports := map[int][]lang.Binding{}
	for _, b := range f.passedOn() {
		imports[b.Start] = append(imports[b.Start], b)
	}
	// Some statements of the file's own code give names too.
	for _, statement := range statements(f.Symbols()[0].Tokens()) {
		bindings := imports[statement[0].Line]
		for _, b := range bindings {
			// With its depth, since the same import binds nothing under a condition that is false.
			add(defKey{name: b.Name}, []lang.Token{statement[0], {Text: b.Target}})
		}
		if bindings == nil || slices.ContainsFunc(statement, joinsStatements) {
			add(defKey{name: assigned(statement)}, statement)
		}
	}
	for _, s := range f.Symbols()[1:] {
		add(keyOf(s), s.Tokens())
	}
	f.spelling = map[defKey]string{}
	for key, texts := range parts {
		f.spelling[key] = strings.Join(texts, "\x00")
	}
	return f.spelling
}

// statements splits tokens into logical lines. Where lines have no meaning, there is one.
func statements(tokens []lang.Token) (all [][]lang.Token) {
	for i, t := range tokens {
		if i == 0 || t.Kind == lang.LineStart {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], t)
	}
	return all
}

func joinsStatements(t lang.Token) bool { return t.Text == ";" || t.Text == ":" }
