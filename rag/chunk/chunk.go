package chunk

import (
	"bytes"
	"cmp"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
)

// cutVersion grows whenever this package would pick or cut the same files differently.
const cutVersion = 2

// Version grows whenever the same repository would give other units, by this package's rules or a language's.
func Version() int { return cutVersion + languages.Version() }

// Sizes, in lines.
const (
	// WindowLines is the length of a window. Windows overlap by a quarter.
	WindowLines = 80
	// MaxDefinitionLines is the longest definition that is one unit.
	MaxDefinitionLines = 400
)

// Chunker is a way to cut a file.
type Chunker string

// The values of [Chunker].
const (
	// AST makes a unit of each class and function, nested ones too, and of the code between them.
	AST Chunker = "ast"
	// Window makes units of [WindowLines].
	Window Chunker = "window"
)

// Unit is a piece of a file.
type Unit struct {
	lang.Span
	// Symbol is the dotted name of the definition that it is, or is a part of.
	Symbol string
}

// Cut returns a file's units, by their first line. Every line that is not blank is in one.
func (c Chunker) Cut(f *File) []Unit {
	if c == Window || f.Broken {
		return windows(lang.Span{Start: 1, End: f.Lines}, WindowLines, "")
	}
	var units []Unit
	// covered and owner say, for each line, whether a unit has it, and else which long definition.
	covered, owner := make([]bool, f.Lines+2), make([]string, f.Lines+2)
	for _, d := range f.Definitions {
		if d.Kind == lang.Variable {
			continue
		}
		u := Unit{lang.Span{Start: d.Lead, End: min(d.End, f.Lines)}, d.FullName()}
		whole := u.Len() <= MaxDefinitionLines
		// Definitions on one line would make as many copies of it.
		if whole && (len(units) == 0 || units[len(units)-1].Span != u.Span) {
			units = append(units, u)
		}
		for line := u.Start; line <= u.End; line++ {
			covered[line], owner[line] = covered[line] || whole, u.Symbol
		}
	}

	rest, line := lang.Span{}, 0
	flush := func() {
		if rest.Start > 0 {
			units, rest = append(units, windows(rest, WindowLines, owner[rest.Start])...), lang.Span{}
		}
	}
	for text := range bytes.Lines(f.Text) {
		line++
		if covered[line] || owner[line] != owner[line-1] {
			flush()
		}
		if !covered[line] && len(bytes.TrimSpace(text)) > 0 {
			rest = lang.Span{Start: cmp.Or(rest.Start, line), End: line}
		}
	}
	flush()
	slices.SortStableFunc(units, func(a, b Unit) int { return cmp.Compare(a.Start, b.Start) })
	return units
}

func windows(over lang.Span, size int, symbol string) (units []Unit) {
	for start := over.Start; start <= over.End; start += size - size/4 {
		units = append(units, Unit{lang.Span{Start: start, End: min(start+size-1, over.End)}, symbol})
		if start+size > over.End {
			break
		}
	}
	return units
}
