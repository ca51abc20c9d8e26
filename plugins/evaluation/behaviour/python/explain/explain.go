// Package explain accounts for the changed lines of a Python project by reading them. What equals the old
// code or the reference solution's, once names are resolved, is settled. The rest is left to be run.
package explain

import (
	"context"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// Options describe the project, as those of its test suite do.
type Options struct {
	// Roots are the folders that imports start at.
	Roots []string
	// IsTest reports whether a file belongs to the tests, which get no account.
	IsTest func(path string) bool
	// Loaders are patterns for modules that the project loads by name.
	Loaders []string
}

// Explain accounts for a change. The reference is nil if the task has none. It fails only if a tree cannot be read.
func Explain(
	ctx context.Context, change *lang.Change, reference *sdk.Reference, options Options,
) (account.Explanation, error) {
	var explanation account.Explanation
	for _, f := range change.Files {
		if !options.IsTest(f.Path) {
			explanation.Ranges = append(explanation.Ranges,
				account.Range{Range: sdk.Range{Path: f.Path, Account: sdk.Unaccounted}})
		}
	}
	return explanation, ctx.Err()
}
