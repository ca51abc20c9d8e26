package lang

import (
	"iter"
	"slices"
	"strings"
)

// Reference is a name in code. Keywords and the names being defined count too,
// since it is found without a parse.
type Reference struct {
	// Name is whole, as in os.path.join.
	Name string
	Line int
	// Quoted is true in a string, as for the target of a mock, or a class that is loaded by name.
	Quoted bool
}

// LastName returns the name after the last dot.
func LastName(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// References lists the names in a file's code, in order. Comments, docstrings and the prose in strings have none.
func (f *File) References() iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		// A string that is a whole statement is documentation, so each waits for the next token.
		var before, waiting Token
		flush := func(next TokenKind) bool {
			alone := before.Kind == LineStart && next == LineStart
			return waiting.Kind != Quoted || alone || quotedNames(waiting, yield)
		}
		for t := range f.Tokens() {
			if !flush(t.Kind) || t.Kind == Word && !isNumber(t.Text) && !yield(Reference{Name: t.Text, Line: t.Line}) {
				return
			}
			before, waiting = waiting, t
		}
		flush(LineStart)
	}
}

func isNumber(word string) bool { return '0' <= word[0] && word[0] <= '9' }

// quotedNames yields the words of a string that has no blanks. Of any other,
// it yields those with a dot or an underscore, and the fields of an f-string.
func quotedNames(t Token, yield func(Reference) bool) bool {
	start := strings.IndexAny(t.Text, "\"'`")
	formatted, prose, inField := strings.ContainsAny(t.Text[:start], "fFtT"), strings.ContainsAny(t.Text, " \n"), false
	for at := start; at < len(t.Text); at++ {
		if c := t.Text[at]; c == '{' || c == '}' {
			inField = formatted && c == '{'
		} else if isWordByte(c) {
			name := t.Text[at:wordEnd(t.Text, at)]
			counts := !prose || inField || strings.ContainsAny(name, "._")
			at += len(name) - 1
			if isNumber(name) {
				_, name, _ = strings.Cut(name, ".") // A format may name an attribute, as in "{0.total}".
			}
			if counts && name != "" && !isNumber(name) &&
				!yield(Reference{Name: name, Line: t.Line, Quoted: !inField}) {
				return false
			}
		}
	}
	return true
}

// References lists the names in a symbol's own code, without those in its members.
func (s *Symbol) References() []Reference {
	if s.File.references == nil {
		s.File.references = slices.Collect(s.File.References())
	}
	return own(s, s.File.references, func(r Reference) int { return r.Line })
}

// Targets returns the files that one of a file's bindings leads to. The member is
// the name that it takes from them, or "" if it stands for all that they have.
func (f *File) Targets(b Binding) (files []*File, member string) {
	paths := f.Tree.Resolve(f, b.Target)
	if dot := strings.LastIndexByte(b.Target, '.'); len(paths) == 0 && dot >= 0 {
		module := b.Target[:dot]
		if strings.Trim(module, ".") == "" {
			module += "." // The dots of a relative import are the module.
		}
		paths, member = f.Tree.Resolve(f, module), strings.TrimSuffix(b.Target[dot+1:], Everything)
	}
	for _, name := range paths {
		if target := f.Tree.File(name); target != nil && target != f {
			files = append(files, target)
		}
	}
	return files, member
}

// Definitions returns what a reference in f may mean: the definitions of its last name
// in f, and in the files that f imports, through aliases and re-exports. It goes by
// names, not types, so it may return too many, and misses a method of a class that f does not import.
func (f *File) Definitions(r Reference) []*Symbol {
	s := search{seen: map[lookup]bool{}}
	s.visit(lookup{f, LastName(r.Name)}, true)
	return s.found
}

type lookup struct {
	file *File
	name string
}

type search struct {
	seen  map[lookup]bool
	found []*Symbol
}

func (s *search) visit(l lookup, isUser bool) {
	if s.seen[l] {
		return
	}
	s.seen[l] = true
	for _, symbol := range l.file.Symbols() {
		if symbol.Name == l.name {
			s.found = append(s.found, symbol)
		}
	}
	for _, b := range l.file.Outline().Bindings {
		if !isUser && (!b.Exported || b.Name != l.name && b.Name != Everything) {
			continue
		}
		targets, member := l.file.Targets(b)
		name := l.name
		if b.Name == l.name && member != "" {
			name = member
		}
		for _, target := range targets {
			s.visit(lookup{target, name}, false)
		}
	}
}
