// Package testedits says what a patch did to a Java project's tests: which
// moved, which are gone or disabled, which check less than they did, and which
// have a new rule, runner or extension that can hide their failure.
//
// It runs no code. It executes symbolically each test that the patch can reach, on both
// trees: it steps through the test and its fixtures, goes into helpers with their arguments,
// and records a trace. That has the checks, which are the assertions with their values and
// the conditions under which they count, and the steps, which are all else that the test does.
// Values are terms, which do not show through which variables or helpers they went.
// So extracting, inlining and moving leave the trace as it was.
package testedits

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
	"assay/plugins/lang/syntax"
	"assay/plugins/sdk"
)

// maxTestFiles bounds the test files that are read for one patch, nearest first.
const maxTestFiles = 2000

// patch is the state of one comparison.
type patch struct {
	*java.Patch
	ctx  context.Context //nolint:containedctx // tests are traced on demand, within one comparison
	data []DataMove
	// changesSource is true if the patch changes Java code besides the tests.
	changesSource bool
	// skipped has the files past [maxTestFiles], and as "file: method" the tests that are too long to trace.
	skipped map[string]bool
	// entered has the code that some trace has stepped into.
	entered map[fileNode]bool
	// hooks caches what a rule, an annotation or a class brings.
	hooks map[hookKey][]hook
}

// fileNode has the path too, since files with the same text share their nodes.
type fileNode struct {
	path string
	node *syntax.Node
}

// Compare is [ComparePatch] for two trees that have not been read yet.
func Compare(ctx context.Context, baselineDir, patchedDir string, changes []sdk.Change) (Report, error) {
	change, done, err := languages.Open(ctx, sdk.Request{
		Baseline: baselineDir, Workspace: patchedDir, Changes: changes,
	})
	if err != nil {
		return Report{}, err
	}
	defer done()
	return ComparePatch(ctx, java.NewPatch(change), DataMoves(baselineDir, patchedDir, changes))
}

// ComparePatch traces the tests that a patch can reach, in both trees. It fails only if ctx ends.
func ComparePatch(ctx context.Context, sources *java.Patch, data []DataMove) (Report, error) {
	if len(sources.Changed) == 0 {
		return Report{}, context.Cause(ctx)
	}
	p := &patch{
		Patch: sources, ctx: ctx, data: data,
		skipped: map[string]bool{}, entered: map[fileNode]bool{}, hooks: map[hookKey][]hook{},
	}
	for file := range p.Changed {
		p.changesSource = p.changesSource || !java.IsTest(file)
	}
	files := p.testFiles()
	oldClasses, newClasses := p.Before.Classes(files), p.After.Classes(files)
	before := p.tests(oldClasses...)
	report := pair(p, before, p.tests(newClasses...))
	report.Unproven = append(report.Unproven, p.changedMembers(oldClasses, newClasses)...)
	report.Intercepted = append(report.Intercepted, p.sharedHooks(oldClasses, newClasses)...)
	for _, t := range before {
		report.Reached = append(report.Reached, t.Test)
	}
	for _, findings := range [][]Finding{report.Weakened, report.Withdrawn} {
		slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Test.String(), b.Test.String()) })
	}
	maps.Copy(p.skipped, p.Unread)
	report.Unread = slices.Sorted(maps.Keys(p.skipped))
	for _, entry := range report.Unread {
		if file, _, _ := strings.Cut(entry, ": "); java.IsTest(file) {
			report.Unproven = append(report.Unproven, Finding{File: file, Line: 1, Message: entry + " cannot be read."})
		}
	}
	return report, context.Cause(ctx)
}

// testFiles lists the changed test files and those that use them, if both of their versions can be read.
func (p *patch) testFiles() []string {
	files := p.Dependents(java.IsTest)
	limit := min(len(files), maxTestFiles)
	for _, file := range files[limit:] {
		p.skipped[file] = true
	}
	return slices.DeleteFunc(files[:limit], func(file string) bool {
		p.Before.File(file)
		p.After.File(file)
		return p.Unread[file]
	})
}

func (p *patch) isUnread(f *java.File) bool { return p.Unread[f.Path] || p.skipped[f.Path] }
