// Package pyast parses Python into a tree without comments, layout, quoting and the
// spelling of numbers. [ParseText] keeps all else, for those who edit the text. [Prune]
// takes out what does not matter to a refactoring: docstrings, and code that can never run.
package pyast

import "hash/maphash"

// The kinds of node that are reshaped or often asked for. Any other node has
// tree-sitter's kind, and its named children as Kids.
const (
	Block     = "block"
	Func      = "function_definition"  // Text: name. Kids: parameters, Block, decorators, Hint.
	Class     = "class_definition"     // Text: name. Kids: bases, Block, decorators.
	Lambda    = "lambda"               // Kids: parameters, body.
	Param     = "param"                // Text: name after any stars, or a lone * or /. Kids: default, Hint.
	Hint      = "type"                 // An annotation. Text: the name, if the statement only declares one.
	Name      = "identifier"           // Text: the name.
	Attribute = "attribute"            // Text: the name. Kids: the object.
	Call      = "call"                 // Kids: callee, arguments.
	Keyword   = "keyword_argument"     // Text: the name. Kids: the value.
	Assign    = "assignment"           // Kids: target, value, Hint.
	Augment   = "augmented_assignment" // Text: the operator without "=". Kids: target, value.
	Import    = "import"               // Text: the name bound. Kids: module, and for "from" the member.
	String    = "string"               // Text: the value. Kids: an f-string's expressions.
	Number    = "number"               // Text: the value.
	Constant  = "constant"             // Text: True, False, None or "...".
	Tuple     = "tuple"
	List      = "list"
	Splat     = "list_splat"
	DictSplat = "dictionary_splat"
	Return    = "return_statement"
	If        = "if_statement"           // Kids: condition, Block, then Elif and Else nodes.
	Elif      = "elif_clause"            // Kids: condition, Block.
	Else      = "else_clause"            // Kids: Block.
	Ternary   = "conditional_expression" // Kids: value, condition, alternative.
	For       = "for_statement"          // Kids: target, iterable, Block, Else.
	ForIn     = "for_in_clause"          // Kids: target, iterable.
	While     = "while_statement"
	Binary    = "binary_operator"     // Text: the operator.
	Boolean   = "boolean_operator"    // Text: and, or.
	Compare   = "comparison_operator" // Text: the operators, joined by commas.
	Not       = "not_operator"
	Unary     = "unary_operator" // Text: the operator.
	Subscript = "subscript"      // Kids: the object, the index.
	Slice     = "slice"          // Text: its colons, with _ for each of Kids.
	Yield     = "yield"          // Text: "from", or nothing.
	// Group holds parameters, bases or decorators, and Word is a name that is
	// not a variable, such as a module's.
	Group = "group"
	Word  = "word"
)

// The kinds that [Prune] replaces. Before it, a String has no Kids.
const (
	Expression  = "expression_statement" // Kids: the value.
	Declaration = "declaration"          // An annotation without a value. Kids: target, Hint.
	Imports     = "import_statement"     // Text: the module after "from". Kids: an Import for each name.
	Pass        = "pass_statement"
	Bytes       = "bytes"         // Text: the value, with a character for each byte.
	FString     = "f_string"      // Kids: String and Field nodes.
	Field       = "interpolation" // Text: the conversion, such as !r. Kids: the value, the format as an FString.
)

// Node is a statement, an expression or a part of one.
type Node struct {
	Kind string
	Text string
	Kids []*Node
	Line int
	// Start and End are offsets in the decoded text. A definition's leave out its decorators.
	Start, End int
	// Async marks a definition, a loop or a with statement, and Aliased an Import with "as".
	Async, Aliased bool
	// Parenthesized is true if the text has brackets around it.
	Parenthesized bool
	// Local marks a Name that is a function's variable, and Store a Name or an
	// Attribute that is being set. Whoever works out the scopes sets them.
	Local, Store bool

	hash, shape uint64
}

// Walk visits n and what is under it in source order. It skips the kids of a
// node for which visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if visit(n) {
		for _, k := range n.Kids {
			k.Walk(visit)
		}
	}
}

// Is reports whether n has this kind and text.
func (n *Node) Is(kind, text string) bool { return n.Kind == kind && n.Text == text }

// Hash is equal for trees that are the same but for annotations.
func (n *Node) Hash() uint64 {
	if n.hash == 0 {
		n.hash = n.digest(n.Text, (*Node).Hash)
	}
	return n.hash
}

// Shape is like [Node.Hash], and also ignores the names of local variables.
// It is cached, so Local must be set before the first call.
func (n *Node) Shape() uint64 {
	if n.shape == 0 {
		text := n.Text
		if n.Local || n.Kind == Param {
			text = ""
		}
		n.shape = n.digest(text, (*Node).Shape)
	}
	return n.shape
}

var seed = maphash.MakeSeed()

func (n *Node) digest(text string, of func(*Node) uint64) uint64 {
	sum := maphash.Comparable(seed, [2]string{n.Kind, text})
	for _, k := range n.Kids {
		if k.Kind != Hint {
			sum = maphash.Comparable(seed, [2]uint64{sum, of(k)})
		}
	}
	return sum
}
