// Package account has what the two halves of the metric behaviour exchange, in any
// language: what reading the code left open, and what running it then showed.
package account

import "assay/plugins/sdk"

// Explanation is what reading the code settled.
type Explanation struct {
	// Ranges cover every changed line of the product, and any other line that the change broke.
	Ranges []Range
	// Targets are what must be run to settle the rest.
	Targets []Target
	// Renamed and RenamedFromReference lead from an absolute dotted name in the patched tree to the
	// name that the same module, definition or attribute has at baseline, or in the reference solution.
	Renamed, RenamedFromReference map[string]string
	// Counterexample shows a name that no longer resolves.
	Counterexample *Counterexample
}

// Range is changed lines. An unaccounted one is settled if all its targets are.
type Range struct {
	sdk.Range
	// Targets are indexes into [Explanation.Targets]. With none, running cannot settle it.
	Targets []int
}

// Target is a function or a variable that was not shown to equal its old self.
type Target struct {
	// Variable is true for one of a module or a class, whose value is compared.
	Variable bool
	// Public is true if code outside the project may call it, with inputs of its own.
	Public   bool
	Old, New Version
	// Reference is nil if the task has no reference solution, or one that leaves this code as it was.
	Reference *Version
}

// Version is a target in one tree.
type Version struct {
	// Module is absolute, and Name is dotted inside it.
	Path, Module, Name string
	// Line is that of the definition's keyword, below any decorators.
	Line int
	// Parameters leads from a parameter of the patched version to this version's, where their names
	// differ. It leads to "" if this version has no such parameter.
	Parameters map[string]string
	// Lines, by path, are those that differ and must run, in the target and in helpers that only this tree has.
	Lines map[string][]int
}

// Outcome is what running one target showed.
type Outcome struct {
	// Account is compared, different or unaccounted.
	Account        sdk.Account
	Why            string
	Counterexample *Counterexample
}

// Counterexample is a difference, in a sentence and as a script that shows it.
type Counterexample struct {
	Summary string
	Script  []byte
}
