package lang

// Outline is what a file defines and imports.
type Outline struct {
	// Broken is true if a syntax error was noticed. The rest then has what could be told.
	// A file that is not broken may still fail to compile.
	Broken bool
	// Definitions are in source order, outer before inner.
	Definitions []Definition
	// Imports has the names that it imports, for a [Resolver].
	Imports []string
	// Bindings has the names that its imports bring into scope.
	Bindings []Binding
}

// Binding is a name that stands for something in another file.
type Binding struct {
	// Name is [Everything] for all that a module or package has. That includes
	// the file's own package, in a language where it needs no import.
	Name string
	// Target is what it stands for. A [Resolver] takes it, or else its start up to the last dot.
	Target string
	// Exported is true if other files can import the name from this one.
	Exported bool
	Span
}

// Everything is the name of a [Binding] that brings in every name.
const Everything = "*"

// Definition is a function, class or variable. Retrieval stores it by its fields' names.
type Definition struct {
	Name string
	// Owner is the dotted name of the definitions that it belongs to.
	Owner string
	Kind  Kind
	// Span starts at its keyword or first modifier.
	Span
	// Lead is the first line of the decorators or the documentation above it, or else Start.
	Lead int
}

// FullName is the owner and the name, dotted.
func (d Definition) FullName() string {
	if d.Owner == "" {
		return d.Name
	}
	return d.Owner + "." + d.Name
}

// Kind is what a definition defines.
type Kind uint8

// The values of [Kind].
const (
	Function Kind = iota
	// Class is any named type.
	Class
	// Variable is a name that a file or a class assigns.
	Variable
	// Module is a whole file. No [Outline] lists it.
	Module
)

func (k Kind) String() string { return [...]string{"function", "class", "variable", "module"}[k] }

// Span is a range of lines. They count from 1, and End is included.
type Span struct{ Start, End int }

// Len is the number of lines.
func (s Span) Len() int { return s.End - s.Start + 1 }

// Holds reports whether all of other is in s.
func (s Span) Holds(other Span) bool { return s.Start <= other.Start && other.End <= s.End }
