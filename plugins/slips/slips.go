// Package slips adds one mistake at a time to a right change, to measure how many mistakes a verdict lets through.
//
// A slip that does no harm would count against the verdict unfairly. So each rule here
// passes over the places where its edit is likely to leave the behaviour as it was.
package slips

// Kind is a kind of mistake.
type Kind string

// The values of [Kind].
const (
	StaleCaller      Kind = "stale_caller"
	StaleImport      Kind = "stale_import"
	DroppedStatement Kind = "dropped_statement"
	DroppedBranch    Kind = "dropped_branch"
	DroppedDecorator Kind = "dropped_decorator"
	DroppedAwait     Kind = "dropped_await"
	DroppedDefault   Kind = "dropped_default"
	SwappedArguments Kind = "swapped_arguments"
	ChangedOperator  Kind = "changed_operator"
	ChangedConstant  Kind = "changed_constant"
	ChangedBoundary  Kind = "changed_boundary"
	ReorderedEffects Kind = "reordered_effects"
	RewrittenBody    Kind = "rewritten_body"
	UnrelatedEdit    Kind = "unrelated_edit"
)

// Site is what the right change did to the definition that a slip is in.
type Site string

// The values of [Site].
const (
	// Moved includes renamed.
	Moved Site = "moved"
	// New includes extracted.
	New       Site = "new"
	Edited    Site = "edited"
	Untouched Site = "untouched"
)

// Slip is one mistake.
type Slip struct {
	// ID is equal for slips that leave the same text at the same path.
	ID   string
	Kind Kind
	Site Site
	// Path and Line are in the tree that the right change leaves, and Patch applies to that tree.
	Path  string
	Line  int
	Patch []byte
}

// Order asks for slips in one change.
type Order struct {
	Count int
	Seed  string
	// Taken has the IDs of the slips that were made before.
	Taken []string
	// Here counts them by kind in this change, and Everywhere in all changes. The rarest kinds come next.
	Here, Everywhere map[Kind]int
}
