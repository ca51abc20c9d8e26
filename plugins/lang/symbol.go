package lang

import (
	"bytes"
	"slices"
	"sort"
	"strings"
)

// Symbol is a definition in a file of a [Tree], or that file as a whole. There is one for each, so compare pointers.
type Symbol struct {
	File *File
	// Definition has the kind [Module] and no name for the file itself.
	Definition
	// Parent is the symbol whose lines hold this one. It is nil for the file itself.
	Parent  *Symbol
	Members []*Symbol
}

// String names a symbol for a person.
func (s *Symbol) String() string { return s.Place().String() }

// MaxSymbolsPerLine keeps work linear on generated code, since each symbol on a line has all of that line's tokens.
// Any further definitions there count as part of those.
const MaxSymbolsPerLine = 16

// Symbols lists the file itself, and then its definitions in source order. A nil file has none.
func (f *File) Symbols() []*Symbol {
	if f == nil {
		return nil
	}
	if f.symbols != nil {
		return f.symbols
	}
	lines := Span{Start: 1, End: bytes.Count(bytes.TrimSuffix(f.Text, []byte("\n")), []byte("\n")) + 1}
	f.symbols = []*Symbol{{File: f, Definition: Definition{Kind: Module, Span: lines, Lead: 1}}}
	owners, onLine := map[string]*Symbol{}, map[int]int{}
	for _, d := range f.Outline().Definitions {
		onLine[d.Start]++
		if onLine[d.Start] > MaxSymbolsPerLine {
			continue
		}
		s := &Symbol{File: f, Definition: d, Parent: owners[d.Owner]}
		if s.Parent == nil || d.Start > s.Parent.End {
			// In some languages, a method stands outside its owner.
			s.Parent = f.symbols[0]
		}
		s.Parent.Members, f.symbols = append(s.Parent.Members, s), append(f.symbols, s)
		if d.Kind != Variable {
			owners[d.FullName()] = s
		}
	}
	return f.symbols
}

// SymbolAt returns the innermost symbol whose lines include one. Of several on one line, it is the last.
func (f *File) SymbolAt(line int) *Symbol {
	all := f.Symbols()
	s := all[max(0, sort.Search(len(all), func(i int) bool { return all[i].Lead > line })-1)]
	for s.Parent != nil && (line < s.Lead || line > s.End) {
		s = s.Parent
	}
	return s
}

// own returns those of a file's items that are on the lines of s, less the lines of its members.
// Its first line stays its own, since a member may share it.
func own[T any](s *Symbol, items []T, lineOf func(T) int) []T {
	from := func(line int) int {
		return sort.Search(len(items), func(i int) bool { return lineOf(items[i]) >= line })
	}
	var found []T
	next := s.Lead
	for _, m := range s.Members {
		skipFrom := m.Lead
		if s.Kind != Module {
			skipFrom = max(skipFrom, s.Start+1)
		}
		if next < skipFrom {
			found = append(found, items[from(next):from(skipFrom)]...)
		}
		next = max(next, skipFrom, m.End+1)
	}
	return append(found, items[from(min(next, s.End+1)):from(s.End+1)]...)
}

var allTokens = PerText(func(f *File) ([]Token, error) { return slices.Collect(f.Tokens()), nil })

// Tokens returns the symbol's own code, without that of its members. A file's own includes its imports.
func (s *Symbol) Tokens() []Token {
	all, _ := allTokens(s.File) // It cannot fail.
	return own(s, all, func(t Token) int { return t.Line })
}

// spell joins tokens so that the same code gives the same string, at any indentation.
func spell(tokens []Token) string {
	var code strings.Builder
	for _, t := range tokens {
		switch t.Kind {
		case LineStart:
			code.WriteString("\n" + strings.Repeat("\t", max(0, t.Depth-tokens[0].Depth)))
		case Word:
			// A line break before a dot splits a dotted name.
			code.WriteString(strings.ReplaceAll(t.Text, ".", "\x00.\x00") + "\x00")
		default:
			code.WriteString(t.Text + "\x00")
		}
	}
	return code.String()
}
