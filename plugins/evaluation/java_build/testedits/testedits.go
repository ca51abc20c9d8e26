// Package testedits says what a patch did to a Java project's tests: which
// moved, which are gone or disabled, which check less than they did, and which
// have a new rule, runner or extension that can hide their failure.
//
// It runs no code. It reads each test that the patch can reach as a list of
// checks, on both trees: it steps through the test and its fixtures, goes into
// helpers with their arguments, and notes each assertion with what it is about
// and the conditions under which it counts. Values are terms, which do not show
// through which variables or helpers they went. So extracting, inlining and
// moving leave the list as it was. All else that a test does is read in the same
// way, as its steps.
package testedits

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// Test names a test as a runner's report does.
type Test struct {
	// Class is the binary name of the class that runs it, such as a.b.Outer$Inner.
	// An inherited test is a Test of each concrete subclass.
	Class string `json:"class"`
	// Method has no parameters and no case number.
	Method string `json:"method"`
}

func (t Test) String() string { return t.Class + "#" + t.Method }

// Move is a test with a new class or name. A test that is split, or that more
// classes inherit, has several.
type Move struct {
	From Test `json:"from"`
	To   Test `json:"to"`
}

// Finding is a loss. Test, File and Line are the baseline's.
type Finding struct {
	Test    Test   `json:"test"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Report is what a patch did to the tests.
type Report struct {
	Moved []Move `json:"moved,omitempty"`
	// Weakened has the first assertion that each test lost or weakened.
	Weakened []Finding `json:"weakened,omitempty"`
	// Withdrawn has the tests that are gone or disabled.
	Withdrawn []Finding `json:"withdrawn,omitempty"`
	// Intercepted has the new or changed hooks that can hide a failure. File and Line are
	// the patched tree's, Message goes on from them, and Test is empty if it may be any.
	Intercepted []Finding `json:"intercepted,omitempty"`
	// Unproven has the edits that lose no assertion, but are not shown to leave a test as it was:
	// other inputs, other set-up, or code that cannot be read. Test is empty if it may be any.
	Unproven []Finding `json:"unproven,omitempty"`
	// Unread lists files that do not parse or are past a limit.
	Unread []string `json:"unread,omitempty"`
	// Reached has the baseline's tests that the changes can reach.
	Reached []Test `json:"-"`
}

// Follow returns where a test of the baseline runs now.
func (r Report) Follow(t Test) []Test {
	var now []Test
	for _, m := range r.Moved {
		if m.From == t {
			now = append(now, m.To)
		}
	}
	if now == nil {
		return []Test{t}
	}
	return now
}

// Compare reads the tests that the changes can reach, in both trees. Nothing in
// a patch makes it fail.
func Compare(ctx context.Context, baselineDir, patchedDir string, changes []sdk.Change) (Report, error) {
	p, err := openProject(ctx, baselineDir, patchedDir, changes)
	if err != nil {
		return Report{}, fmt.Errorf("read the tests: %w", err)
	}
	defer p.close()
	files := p.reached()
	before, after := p.before.tests(files), p.after.tests(files)
	report := pair(p, before, after)
	report.Unproven = append(report.Unproven, p.changedMembers(files)...)
	report.Intercepted = append(report.Intercepted, p.sharedHooks(files)...)
	for _, t := range before {
		report.Reached = append(report.Reached, t.Test)
	}
	for _, findings := range [][]Finding{report.Weakened, report.Withdrawn} {
		slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Test.String(), b.Test.String()) })
	}
	for file := range p.unread {
		report.Unread = append(report.Unread, file)
	}
	slices.Sort(report.Unread)
	for _, entry := range report.Unread {
		// An entry may be one test of a file.
		if file, _, _ := strings.Cut(entry, ": "); IsTest(file) {
			report.Unproven = append(report.Unproven, Finding{File: file, Line: 1, Message: entry + " cannot be read."})
		}
	}
	return report, context.Cause(ctx)
}
