package lang

import (
	"fmt"
	"strings"
)

// The types of refactoring, by RefactoringMiner's names. A function counts as a
// method, a module as a class, and the variable of a file or class as an attribute.
const (
	ExtractMethod        = "Extract Method"
	ExtractAndMoveMethod = "Extract And Move Method"
	InlineMethod         = "Inline Method"
	MoveAndInlineMethod  = "Move And Inline Method"
	RenameMethod         = "Rename Method"
	MoveMethod           = "Move Method"
	MoveAndRenameMethod  = "Move And Rename Method"
	PullUpMethod         = "Pull Up Method"
	PushDownMethod       = "Push Down Method"

	ExtractClass       = "Extract Class"
	RenameClass        = "Rename Class"
	MoveClass          = "Move Class"
	MoveAndRenameClass = "Move And Rename Class"

	RenameAttribute        = "Rename Attribute"
	MoveAttribute          = "Move Attribute"
	MoveAndRenameAttribute = "Move And Rename Attribute"

	AddParameter         = "Add Parameter"
	RemoveParameter      = "Remove Parameter"
	RenameParameter      = "Rename Parameter"
	LocalizeParameter    = "Localize Parameter"
	ExtractVariable      = "Extract Variable"
	RenameVariable       = "Rename Variable"
	ParameterizeVariable = "Parameterize Variable"
)

// Refactoring is one that was found in a change.
type Refactoring struct {
	Type string `json:"type"`
	// From is in the old tree and To in the new: the source and the helper of an
	// extraction, the inlined function and its caller, or else two versions of one thing.
	From Place `json:"from"`
	To   Place `json:"to"`
	// OldName and NewName are those of a parameter or a variable.
	OldName string `json:"oldName,omitempty"`
	NewName string `json:"newName,omitempty"`
}

// String describes it for a person.
func (r Refactoring) String() string {
	switch {
	case r.OldName != "" && r.NewName != "":
		return fmt.Sprintf("%s %s to %s in %s", r.Type, r.OldName, r.NewName, r.To)
	case r.OldName != "" || r.NewName != "":
		return fmt.Sprintf("%s %s in %s", r.Type, r.OldName+r.NewName, r.To)
	}
	return fmt.Sprintf("%s from %s to %s", r.Type, r.From, r.To)
}

// Place is a definition. Name is as its detector writes it, and empty for a module.
type Place struct {
	File string `json:"file"`
	Name string `json:"name"`
	Line int    `json:"line"`
	// EndLine is 0 if the detector does not tell it.
	EndLine int `json:"endLine,omitempty"`
}

func (p Place) String() string { return strings.TrimSuffix(p.File+":"+p.Name, ":") }

// Place is where the symbol is.
func (s *Symbol) Place() Place { return Place{s.File.Path, s.FullName(), s.Start, s.End} }
