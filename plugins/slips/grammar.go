package slips

import (
	"regexp"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

// grammar is all that the rules need to know of a language: what its kinds of node are called, and which code has
// no effect. The fields that tree-sitter's grammars name alike, such as arguments and condition, need no entry.
type grammar struct {
	parser func() syntax.Grammar
	// parses, if set, is stricter than the parser.
	parses func(f *lang.File) bool

	functions, blocks, calls, assignments, imports set
	// exits leave a block, and effects are the other statements that act without a call or an assignment.
	exits, effects set
	// cases are branches that can go without the rest of their statement.
	cases                   set
	binaries, negations     set
	numbers, strings        set
	decorators, awaits      set
	optional, notPositional set
	// declarations give the field in which a kind of node names new variables.
	declarations map[string]string
	// emptyBlock is what a block without statements must hold.
	emptyBlock string

	// Nothing is changed in a node of an inert kind, or in a statement or a call that starts with inertText.
	inert     set
	inertText func() *regexp.Regexp
	// inertDecorator matches those that only speak to tools, or only save time.
	inertDecorator func() *regexp.Regexp
	// typed is true if a compiler checks the types, and refusesUnused if it also refuses unused variables and imports.
	// A slip that only has to be compiled to be caught says little about a verdict.
	typed, refusesUnused bool
	// more, if set, finds the mistakes that only this language allows.
	more func(s *source, n *syntax.Node) []mistake
}

// grammars has every language, by its name.
var grammars = map[string]*grammar{"Python": &python, "Java": &java, "Go": &golang}

type set map[string]bool

func setOf(members ...string) set {
	s := set{}
	for _, m := range members {
		s[m] = true
	}
	return s
}

func words(text string) set { return setOf(strings.Fields(text)...) }
