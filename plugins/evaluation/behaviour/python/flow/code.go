package flow

import "assay/plugins/lang/python/pyast"

// Code is a function, a lambda, an expression, or a Block of a module's or a class's
// statements. It is as [pyast.ParseText] gives it, and is never changed.
type Code struct {
	Node  *pyast.Node
	Scope Scope
	// Parameters leads from a parameter's name, without stars, to the name that both trees share for it.
	// One that is left out keeps its name. One that leads to "" is in this tree only: the body must not
	// depend on it unless it is Bound, and calls may pass what they like for it unless it is Bound.
	Parameters map[string]string
	// Bound has the parameters that always have one value, as an expression that does nothing.
	Bound map[string]Code
}

// Scope says what the names in some code stand for, those in its nested functions included.
type Scope interface {
	// Global is asked about a Name that the code does not bind, or binds only by importing, and about the
	// chains of attributes that start at one, longest first. For a chain that it knows no more of than of
	// any object's attribute, it returns the zero Meaning. It is also asked about an Import.
	Global(n *pyast.Node) Meaning
	// Attribute is asked about any other Attribute.
	Attribute(n *pyast.Node) Meaning
}

// Meaning is what a name stands for.
type Meaning struct {
	// ID is equal in both trees for the same thing, such as "builtins.len" or "typing.cast". A Name without one
	// equals nothing. From [Scope.Attribute] it is given only where the object makes no difference to it.
	ID string
	// Name is the name that both trees share for an attribute, if that is not its own.
	Name string
	// Fixed is true if it is always the same object: a definition, a module, a method, or a variable or field
	// that is set once. One with an ID, or of self, is surely there. A Fixed Import does nothing but bind a name.
	Fixed bool
	// Computed is true for an attribute that may change something when it is read, or give a new object.
	Computed bool
	// Redefined is true for an attribute that a class of the project may have, such as its own "keys".
	Redefined bool
	// Value is the expression of a constant that cannot change, which is read in place of the name.
	Value *Code
	// Function is what a call surely reaches, if known. Arguments are then matched by its parameters.
	Function *Code
	// Method is true if a call leaves out Function's first parameter. That is the object before
	// the dot if this is from [Scope.Attribute], and is otherwise unknown, as in a call of a class.
	Method bool
	// Inline is true if Function's body is to be read in place of a call, or of an attribute that is Computed.
	// Its decorators are ignored.
	Inline bool
}

// Result is what [Equal] found.
type Result struct {
	Equal bool
	// Why says in a few words where the proof ended.
	Why           string
	Before, After Report
}

// Report is one side of a [Result].
type Report struct {
	// Inlined has the Node of each [Meaning.Function] that was read in place of a call.
	Inlined []*pyast.Node
	// Lines has the sorted first lines of the statements that may differ, under the Node of the Code or
	// of the inlined function that they are in. Unless the sides are equal, one at least has some.
	Lines map[*pyast.Node][]int
}

// size counts the lines that may differ.
func (r Result) size() (count int) {
	for _, report := range []Report{r.Before, r.After} {
		for _, lines := range report.Lines {
			count += len(lines)
		}
	}
	return count
}
