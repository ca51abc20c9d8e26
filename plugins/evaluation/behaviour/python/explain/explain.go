// Package explain accounts for the changed lines of a Python project by reading them. What equals the old
// code or the reference solution's, once names are resolved, is settled. The rest is left to be run.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/ledger"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// Options describe the project, as those of its test suite do.
type Options struct {
	// Roots are the folders that imports start at.
	Roots []string
	// IsTest reports whether a file belongs to the tests, which get no account unless the product imports them.
	IsTest func(path string) bool
	// Loaders are patterns for modules that the project loads by name.
	Loaders []string
}

// maxTime bounds the reading of a patch that is made to be slow. Others take about a second.
const maxTime = 2 * time.Minute

// Explain accounts for a change. The reference is nil if the task has none. It fails only if a tree cannot be read.
func Explain(
	ctx context.Context, change *lang.Change, reference *sdk.Reference, options Options,
) (explanation account.Explanation, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			explanation, err = giveUp(change, options, cause), context.Cause(ctx)
		}
	}()
	limited, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	patch := map[string]*lang.File{}
	for _, f := range change.Files {
		patch[f.Path] = f.After
	}
	baseline, patched := newTree(limited, change.Before, nil, options), newTree(limited, change.Before, patch, options)
	patched.support = supportOf(patched, baseline)
	baseline.support = patched.support
	isSource := func(name string) bool { return baseline.isSource(name) || patched.isSource(name) }
	files := slices.DeleteFunc(slices.Clone(change.Files), func(f lang.FileChange) bool {
		return options.IsTest(f.Path) && !isSource(f.Path)
	})
	var theirs *tree
	var withReference *comparison
	if reference != nil {
		dir, err := os.OpenRoot(reference.Dir)
		if err != nil {
			return account.Explanation{}, fmt.Errorf("read the reference solution: %w", err)
		}
		defer dir.Close()
		changed := referenceFiles(change.Before.Beside(dir.FS()), reference.Changes)
		theirs = newTree(limited, change.Before, changed, options)
		theirs.support = patched.support
		withReference = compare(baseline, theirs, patched)
	}
	v, lines := newVerdict(compare(baseline, baseline, patched), withReference), ledger.Ledger{}
	for _, f := range files {
		if isSource(f.Path) {
			v.addSource(lines, f)
		} else {
			lines.AddFile(f, v.ofData(f, theirs))
		}
	}
	v.addUnchanged(lines)
	v.addProblems(lines, files)
	explanation = account.Explanation{
		Ranges: lines.Ranges(), Targets: v.targets, Renamed: v.baseline.renamed, Counterexample: v.counterexample(),
	}
	if v.reference != nil {
		explanation.RenamedFromReference = v.reference.renamed
	}
	return explanation, cmp.Or(context.Cause(ctx), change.Before.Err())
}

// giveUp leaves every changed line unaccounted, so that no patch can turn its trial into an error.
func giveUp(change *lang.Change, options Options, cause any) account.Explanation {
	lines := ledger.Ledger{}
	for _, f := range change.Files {
		if !options.IsTest(f.Path) {
			lines.AddFile(
				f,
				ledger.Entry{Account: sdk.Unaccounted, Why: fmt.Sprint("reading the change failed: ", cause)},
			)
		}
	}
	return account.Explanation{Ranges: lines.Ranges()}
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
		if f := b.findings[u]; f != nil && f.script != "" && v.of(u).Account == sdk.Different {
			return &account.Counterexample{
				Summary: fmt.Sprintf("%s:%d: %s", u.module().path, cmp.Or(f.line, u.Start), f.why),
				Script:  []byte(f.script),
			}
		}
	}
	return nil
}
