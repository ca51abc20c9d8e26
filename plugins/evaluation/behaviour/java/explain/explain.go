// Package explain accounts for the changed lines of a Java project by reading its compiled classes, in which every
// name, overload and constant is resolved. What equals the old code or the reference solution's is settled. The
// rest is left to be run.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/evaluation/behaviour/ledger"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/sdk"
)

// Compiler compiles the trees. Each is asked for at most once, in this order, and only if it is needed.
type Compiler interface {
	// Patched fails with a [*CompileError] if javac refuses the patch.
	Patched(ctx context.Context) (Classes, error)
	// Baseline compiles the files that Patched does, as they were. It must work after that has failed, too.
	Baseline(ctx context.Context) (Classes, error)
	Reference(ctx context.Context) (Classes, error)
	// JDK is the home of the one that compiles.
	JDK() string
	// Unread says what else of the product the build makes from the code compiled so far. It is "" for nothing.
	Unread() string
}

// Classes is a compiled tree.
type Classes interface {
	// ClassFiles lists those of a source, even one that was not recompiled. It is empty if the build leaves it out.
	ClassFiles(source string) []string
	// ClassPath has all that a source's code needs.
	ClassPath(source string) []string
	// Recompiled lists the changed sources, and those that depend on them.
	Recompiled() []string
}

// CompileError is javac's first complaint.
type CompileError struct {
	Path    string
	Line    int
	Message string
}

func (e *CompileError) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message) }

// maxTime bounds each comparison of two trees, once they are compiled.
const maxTime = time.Minute

// reader holds what the steps of [Explain] share.
type reader struct {
	compiler          Compiler
	library           *classfile.Library
	baseline, patched *version
	// reference is nil if the task has none.
	reference *version
	// files are the changed ones of the product.
	files []lang.FileChange
}

// Explain accounts for a change. The reference is nil if the task has none. It fails only if a tree cannot be read.
func Explain(
	ctx context.Context, change *lang.Change, reference *sdk.Reference, compiler Compiler,
) (explanation account.Explanation, err error) {
	r := &reader{
		compiler: compiler, library: classfile.NewLibrary(),
		baseline: newVersion(change.Before), patched: newVersion(change.Before),
	}
	defer r.library.Close()
	for _, f := range change.Files {
		if !IsTest(f.Path) {
			r.files, r.patched.changed[f.Path] = append(r.files, f), f.After
		}
	}
	if reference != nil {
		dir, err := os.OpenRoot(reference.Dir)
		if err != nil {
			return account.Explanation{}, fmt.Errorf("read the reference solution: %w", err)
		}
		defer dir.Close()
		r.reference = newVersion(change.Before)
		theirs := change.Before.Beside(dir.FS())
		for _, c := range reference.Changes {
			if !IsTest(c.Path) {
				r.reference.changed[c.Path] = theirs.File(c.Path)
			}
		}
	}
	// No patch may turn its trial into an error.
	defer func() {
		if cause := recover(); cause != nil {
			lines := ledger.Ledger{}
			for _, f := range r.files {
				lines.AddFile(f, open(fmt.Sprint("reading the change failed: ", cause)))
			}
			explanation, err = account.Explanation{Ranges: lines.Ranges()}, context.Cause(ctx)
		}
	}()
	return r.read(ctx), cmp.Or(context.Cause(ctx), change.Before.Err())
}

func open(why string) ledger.Entry { return ledger.Entry{Account: sdk.Unaccounted, Why: why} }

func (r *reader) read(ctx context.Context) account.Explanation {
	var refusal *CompileError
	var cause string
	if slices.ContainsFunc(differing(r.baseline, r.patched), isCompiled) {
		refusal, cause = r.compile(ctx)
	}
	v := &verdict{reader: r, lines: ledger.Ledger{}, withBaseline: r.compare(ctx, r.baseline, cause)}
	if r.reference != nil && refusal == nil && len(v.withBaseline.findings) > 0 {
		v.withReference = r.compareWithReference(ctx, v.withBaseline)
	}
	explanation := v.explain()
	if refusal != nil {
		why := "it does not compile: " + refusal.Message
		v.lines.Add(
			ledger.Line{Path: refusal.Path, Number: refusal.Line},
			ledger.Entry{Account: sdk.Different, Why: why},
		)
	}
	explanation.Ranges = v.lines.Ranges()
	return explanation
}

// compile gives the patched tree and the baseline their classes, or else says why not.
func (r *reader) compile(ctx context.Context) (refusal *CompileError, cause string) {
	patched, err := r.compiler.Patched(ctx)
	if err != nil && !errors.As(err, &refusal) {
		return nil, "it was not compiled: " + err.Error()
	}
	switch baseline, err := r.compiler.Baseline(ctx); {
	case err != nil:
		return nil, "the baseline cannot be compiled in the same way: " + err.Error()
	case refusal != nil && IsTest(refusal.Path):
		return nil, "a test does not compile with it: " + refusal.Error()
	case refusal != nil && !r.isToBlame(refusal):
		return nil, "it does not compile without the rest of the build: " + refusal.Error()
	case refusal != nil:
		return refusal, "the patch does not compile"
	default:
		r.baseline.classes, r.patched.classes = baseline, patched
		return nil, ""
	}
}

// isToBlame reports whether the build would refuse the patch too. It might not if it generates the file anew,
// or if the patch changes a grammar or a dependency, which javac was not given.
func (r *reader) isToBlame(refusal *CompileError) bool {
	return r.patched.file(refusal.Path) != nil &&
		!slices.ContainsFunc(differing(r.baseline, r.patched), func(name string) bool { return !java.IsSource(name) })
}

// compareWithReference compiles the reference solution only if its code is not the patch's, token for token.
func (r *reader) compareWithReference(ctx context.Context, withBaseline *comparison) *comparison {
	var err error
	if r.patched.classes != nil && slices.ContainsFunc(differing(r.reference, r.patched), isCompiled) {
		if r.reference.classes, err = r.compiler.Reference(ctx); err != nil {
			return nil
		}
	}
	c := r.newComparison(r.reference, "it was not compiled")
	c.baseline = withBaseline
	c.run(ctx)
	return c
}
