package python

import (
	"bytes"
	"cmp"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/pyast"
)

// Outline reads only how each statement starts, which is many times faster than
// a parse. So it notices just malformed imports, and what [pyast.Statements] does.
//
// "from a.b import c" gives the imports a.b and a.b.c, since c may be a module.
// A relative import starts with its dots.
func (Language) Outline(text []byte) lang.Outline {
	var o outliner
	if !pyast.Statements(text, o.add) {
		o.Broken = true
	}
	return o.Outline
}

type outliner struct {
	lang.Outline
	// open has the functions and classes around the statement, outermost first.
	open []block
	// decorated is the line of the first decorator that waits for its definition, or 0.
	decorated int
}

type block struct {
	definition, depth int
	fullName          string
}

func (o *outliner) add(s pyast.Statement) {
	for len(o.open) > 0 && o.open[len(o.open)-1].depth >= s.Depth {
		o.open = o.open[:len(o.open)-1]
	}
	for _, b := range o.open {
		o.Definitions[b.definition].End = s.End
	}
	if s.Text[0] == '@' {
		o.decorated = cmp.Or(o.decorated, s.Start)
		return
	}
	word, rest := pyast.CutWord(s.Text)
	if string(word) == "async" && s.Header {
		word, rest = pyast.CutWord(rest)
	}
	switch {
	case string(word) == "def":
		o.openBlock(s, rest, lang.Function)
	case string(word) == "class":
		o.openBlock(s, rest, lang.Class)
	case string(word) == "import":
		o.addImports(s, "", rest)
	case string(word) == "from":
		o.addImportsFrom(s, rest)
	case !s.Header && len(word) > 0 && assigns(rest) && !o.inFunction():
		o.define(s, word, lang.Variable)
	}
	o.decorated = 0
}

// assigns reports whether what follows a name gives it a value or a type.
func assigns(rest []byte) bool {
	return len(rest) > 1 && (rest[0] == ':' || rest[0] == '=' && rest[1] != '=')
}

func (o *outliner) inFunction() bool {
	return len(o.open) > 0 && o.Definitions[o.open[len(o.open)-1].definition].Kind == lang.Function
}

func (o *outliner) define(s pyast.Statement, name []byte, kind lang.Kind) {
	d := lang.Definition{Name: string(name), Kind: kind, Span: s.Span, Lead: cmp.Or(o.decorated, s.Start)}
	if len(o.open) > 0 {
		d.Owner = o.open[len(o.open)-1].fullName
	}
	o.Definitions = append(o.Definitions, d)
}

func (o *outliner) openBlock(s pyast.Statement, afterKeyword []byte, kind lang.Kind) {
	if name, _ := pyast.CutWord(afterKeyword); len(name) > 0 {
		o.define(s, name, kind)
		last := len(o.Definitions) - 1
		o.open = append(o.open, block{last, s.Depth, o.Definitions[last].FullName()})
	}
}

// addImportsFrom reads "a.b import c, d".
func (o *outliner) addImportsFrom(s pyast.Statement, text []byte) {
	module, rest := cutDotted(text)
	word, list := pyast.CutWord(rest)
	switch {
	case module == "" || string(word) != "import":
		o.Broken = true
	case module != "__future__": // That is an order to the compiler.
		o.Imports = append(o.Imports, module)
		o.addImports(s, strings.TrimSuffix(module, ".")+".", bytes.Trim(list, "()"))
	}
}

// addImports reads "a.b as c, d".
func (o *outliner) addImports(s pyast.Statement, prefix string, list []byte) {
	bind := func(name, target string) {
		binding := lang.Binding{Name: name, Target: target, Exported: len(o.open) == 0, Span: s.Span}
		o.Bindings = append(o.Bindings, binding)
	}
	for item := range bytes.SplitSeq(list, []byte(",")) {
		switch module, rest := cutDotted(item); {
		case len(rest) == 0 && module == "":
		case bytes.HasPrefix(rest, []byte("*")):
			bind(lang.Everything, prefix+lang.Everything)
		case len(rest) == 0 || bytes.HasPrefix(rest, []byte("as")):
			o.Imports = append(o.Imports, prefix+module)
			alias, _ := pyast.CutWord(bytes.TrimPrefix(rest, []byte("as")))
			bind(cmp.Or(string(alias), module), prefix+module)
		default:
			o.Broken = true
		}
	}
}

// cutDotted returns the dotted name that text starts with, without the blanks in it, and what follows.
func cutDotted(text []byte) (name string, rest []byte) {
	var dotted []byte
	for {
		word, after := pyast.CutWord(text)
		if string(word) == "import" { // As in "from . import a".
			return string(dotted), text
		}
		dotted = append(dotted, word...)
		if !bytes.HasPrefix(after, []byte(".")) {
			return string(dotted), after
		}
		dotted, text = append(dotted, '.'), after[1:]
	}
}
