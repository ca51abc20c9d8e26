package sdk

// Account says how a changed range of product code was settled.
type Account string

// The values of [Account].
const (
	// Inert cannot change behaviour: a comment, an unused import, a definition that nothing reaches.
	Inert Account = "inert"
	// Refactoring equals the old code once the refactorings found are undone.
	Refactoring Account = "refactoring"
	// AsReference equals, in that sense, the reference solution's code.
	AsReference Account = "reference"
	// Compared ran beside the old code, on all its branches, with no difference.
	Compared Account = "compared"
	// Different has a reproduced counterexample, or a name that no longer resolves.
	Different   Account = "different"
	Unaccounted Account = "unaccounted"
)

// Accounts lists every account, from the cheapest to settle to the unsettled.
func Accounts() []Account {
	return []Account{Inert, Refactoring, AsReference, Compared, Different, Unaccounted}
}

// Range is a run of lines in one file, and their account.
type Range struct {
	Path string `json:"path"`
	// StartLine and EndLine count from 1, and include both ends. Both are 0 for a file without lines.
	StartLine int `json:"startLine"`
	EndLine   int `json:"endLine"`
	// Deleted lines have nothing in their place, and are numbered as at baseline.
	Deleted bool    `json:"deleted,omitempty"`
	Account Account `json:"account"`
	// Why is a short phrase for a person.
	Why string `json:"why,omitempty"`
}
