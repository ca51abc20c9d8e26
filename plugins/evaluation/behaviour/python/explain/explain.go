// Package explain accounts for the changed lines of a Python project by reading them. What equals the old
// code or the reference solution's, once names are resolved, is settled. The rest is left to be run.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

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
	files := slices.DeleteFunc(slices.Clone(change.Files), func(f lang.FileChange) bool {
		return options.IsTest(f.Path)
	})
	patch := map[string]*lang.File{}
	for _, f := range change.Files {
		patch[f.Path] = f.After
	}
	baseline, patched := newTree(change.Before, nil, options), newTree(change.Before, patch, options)
	var theirs *tree
	var withReference *comparison
	if reference != nil {
		dir, err := os.OpenRoot(reference.Dir)
		if err != nil {
			return account.Explanation{}, fmt.Errorf("read the reference solution: %w", err)
		}
		defer dir.Close()
		theirs = newTree(change.Before, referenceFiles(change.Before.Beside(dir.FS()), reference.Changes), options)
		withReference = compare(baseline, theirs, patched)
	}
	v, lines := newVerdict(compare(baseline, baseline, patched), withReference), ledger{}
	for _, f := range files {
		if baseline.isSource(f.Path) || patched.isSource(f.Path) {
			v.addSource(lines, f)
		} else {
			lines.addFile(f, v.ofData(f, theirs))
		}
	}
	v.addUnchanged(lines)
	v.addProblems(lines, files)
	explanation := account.Explanation{
		Ranges: lines.ranges(), Targets: v.targets, Renamed: v.baseline.renamed, Counterexample: v.counterexample(),
	}
	if v.reference != nil {
		explanation.RenamedFromReference = v.reference.renamed
	}
	return explanation, cmp.Or(context.Cause(ctx), change.Before.Err())
}

func referenceFiles(dir *lang.Tree, changes []sdk.Change) map[string]*lang.File {
	files := map[string]*lang.File{}
	for _, c := range changes {
		files[c.Path] = dir.File(c.Path)
	}
	return files
}

// counterexample shows the first break.
func (v *verdict) counterexample() *account.Counterexample {
	b := v.baseline
	for _, u := range b.now.units(b.read) {
		if f := b.findings[u]; f != nil && f.script != "" && v.of(u).account == sdk.Different {
			return &account.Counterexample{
				Summary: fmt.Sprintf("%s:%d: %s", u.module().path, cmp.Or(f.line, u.Start), f.why),
				Script:  []byte(f.script),
			}
		}
	}
	return nil
}
