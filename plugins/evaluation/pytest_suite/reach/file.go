package reach

import (
	"path"
	"slices"
	"strings"
)

type set = map[string]bool

// file is one Python file of one tree.
type file struct {
	path string
	// module is empty if the file is under no root.
	module string
	source string
	// words are the identifiers that it mentions.
	words set
	// imported and dotted are absolute names, which may or may not be modules.
	imported, dotted set
	// refs are the modules of the baseline that it imports or names.
	refs  set
	tests int
	// definitions are read on demand.
	definitions map[defKey]*definition
}

// defKey names a definition in its file. The zero key is the code outside any.
type defKey struct{ class, name string }

// definition is a function, a method, a class's own body, or a name that the
// module assigns or imports.
type definition struct {
	// code has the tokens, so that comments and layout make no difference.
	code     strings.Builder
	words    set
	isImport bool
}

func newFile(name, module, source string) *file {
	f := &file{path: name, module: module, source: source, words: set{}, imported: set{}, dotted: set{}}
	for _, l := range lex(source) {
		l.names(func(name string) {
			addWords(f.words, name)
			if strings.Contains(name, ".") {
				f.dotted[name] = true
			}
		})
		for _, b := range f.bindings(l) {
			f.imported[b.target] = true
		}
		if keyword, name := l.header(); keyword == "def" && strings.HasPrefix(name, "test") {
			f.tests++
		}
	}
	return f
}

func addWords(words set, dotted string) {
	for word := range strings.SplitSeq(dotted, ".") {
		words[word] = true
	}
}

// stem is the last part of the module's name.
func (f *file) stem() string {
	return path.Base(strings.TrimSuffix(strings.TrimSuffix(f.path, ".py"), "/__init__"))
}

// header returns "def" or "class" and the name, if the line opens one.
func (l line) header() (keyword, name string) {
	i := 0
	if l.text(0) == "async" {
		i = 1
	}
	if keyword = l.text(i); keyword == "def" || keyword == "class" {
		return keyword, l.text(i + 1)
	}
	return "", ""
}

// binding is a name that an import gives to an absolute dotted target.
type binding struct{ name, target string }

func (f *file) bindings(l line) []binding {
	at := slices.Index(l.tokens, token{nameToken, "import"})
	if at < 0 {
		return nil
	}
	prefix := ""
	if from := slices.Index(l.tokens[:at], token{nameToken, "from"}); from >= 0 {
		for _, t := range l.tokens[from+1 : at] {
			prefix += t.text
		}
		prefix = f.absolute(prefix) + "."
	}
	var found []binding
	for i := at + 1; i < len(l.tokens); i++ {
		if t := l.tokens[i]; t.kind == nameToken || t.text == "*" {
			b := binding{t.text, prefix + t.text}
			if l.text(i+1) == "as" {
				b.name = l.text(i + 2)
				i += 2
			}
			found = append(found, b)
		}
	}
	return found
}

func (f *file) absolute(name string) string {
	rest := strings.TrimLeft(name, ".")
	up := len(name) - len(rest)
	if up == 0 {
		return name
	}
	if path.Base(f.path) == "__init__.py" {
		up--
	}
	parts := strings.Split(f.module, ".")
	return strings.Trim(strings.Join(parts[:max(0, len(parts)-up)], ".")+"."+rest, ".")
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
	type scope struct {
		indent  int
		key     defKey
		isClass bool
	}
	var open []scope
	var decorators []line
	for _, l := range lex(f.source) {
		for len(open) > 0 && l.indent <= open[len(open)-1].indent {
			open = open[:len(open)-1]
		}
		var inside scope
		if len(open) > 0 {
			inside = open[len(open)-1]
		}
		key := inside.key
		keyword, name := l.header()
		switch {
		case l.text(0) == "@":
			decorators = append(decorators, l)
			continue
		case keyword != "" && (len(open) == 0 || len(open) == 1 && inside.isClass):
			key = defKey{inside.key.name, name}
			open = append(open, scope{l.indent, key, keyword == "class"})
		case len(open) == 0 && (l.text(0) == "import" || l.text(0) == "from"):
			f.addImports(l)
			continue
		case len(open) == 0 && l.tokens[0].kind == nameToken &&
			(l.text(1) == "=" || l.text(1) == ":" && len(l.tokens) > 2):
			key = defKey{name: l.text(0)}
		}
		for _, part := range append(decorators, l) {
			f.def(key).add(part)
		}
		decorators = nil
	}
	return f.definitions
}

func (f *file) addImports(l line) {
	for _, b := range f.bindings(l) {
		d := f.def(defKey{name: b.name})
		// Under "if TYPE_CHECKING:" the same line binds nothing.
		d.code.WriteString(strings.Repeat(" ", l.indent) + b.target + "\n")
		d.words[b.target[strings.LastIndex(b.target, ".")+1:]], d.isImport = true, true
	}
}

func (f *file) def(key defKey) *definition {
	if f.definitions[key] == nil {
		f.definitions[key] = &definition{words: set{}}
	}
	return f.definitions[key]
}

func (d *definition) add(l line) {
	d.code.WriteString(strings.Repeat(" ", l.indent))
	for _, t := range l.tokens {
		d.code.WriteString(t.text)
		d.code.WriteByte(0)
	}
	d.code.WriteByte('\n')
	l.names(func(name string) { addWords(d.words, name) })
}
