// Package testedits decides which of a patch's edits to a project's tests count.
//
// The patch's test code never vouches for it. Every test file is put back as it was at
// baseline, and then gets only the edits that follow what the patch did to the
// source: a new name, a new home, a new signature. So whatever the analysis
// does not understand is left out. docs/test-edits.md has the rules.
package testedits

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assay/plugins/glob"
	"assay/plugins/lang/languages"
	"assay/plugins/lang/syntax"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// maxWork is processor time. By the clock, a busy or suspended machine would leave a sound patch's edits out.
const maxWork = 5 * time.Minute

// Reconcile rewrites the test files in req.Workspace. It needs python on PATH.
// morePatterns is as for [IsTestFile].
func Reconcile(ctx context.Context, req sdk.Request, morePatterns []string, log io.Writer) (Result, error) {
	return reconcile(ctx, req, morePatterns, maxWork, log)
}

func reconcile(
	ctx context.Context, req sdk.Request, morePatterns []string, limit time.Duration, log io.Writer,
) (Result, error) {
	tests, sources := classify(req, morePatterns)
	p := newPatch(req, tests, sources, morePatterns)
	r := Result{silenced: silenced(req, tests)}
	if len(tests) == 0 && !p.hasProduct() {
		return r, nil
	}
	for _, c := range tests {
		switch {
		case glob.MatchFile(bytecode, c.Path):
			r.Rejected = append(r.Rejected, Edit{File: c.Path, Kind: "bytecode"})
		case c.Status != sdk.Added && !isPlainFile(req.Baseline, c.Path),
			c.Status != sdk.Deleted && !isPlainFile(req.Workspace, c.Path):
			r.Rejected = append(r.Rejected, Edit{File: c.Path, Kind: "unreadable"})
		default:
			p.tests = append(p.tests, c)
		}
	}
	limited, stop := syntax.WithWorkLimit(ctx, limit)
	defer stop()
	// This reads the patch's form of the changed files, so it goes before they are put back.
	change, done, err := languages.Open(limited, p.pythonRequest())
	if err != nil {
		return r, err
	}
	defer done()
	putBack := slices.Concat(tests, p.documents)
	if err := r.setAside(req.Workspace, putBack, p.embedding); err != nil {
		return r, fmt.Errorf("keep the patch's form of the tests: %w", err)
	}
	if err := restore(req, putBack); err != nil {
		return r, fmt.Errorf("restore the tests: %w", err)
	}

	a := &analysis{Result: r, patch: p, files: change, log: log}
	err = a.run(ctx)
	switch {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case errors.Is(err, errUnanalysed):
		fmt.Fprintf(log, "[assay: %v]\n", err)
		r.followNothing(p)
	case err != nil:
		return r, err
	default:
		r = a.Result
		for name, data := range a.rewritten {
			// The restored file is there, and keeps its mode.
			if err := os.WriteFile(filepath.Join(req.Workspace, name), data, 0o644); err != nil {
				return r, err
			}
		}
	}
	r.Accepted, r.Rejected, r.reworded = tidy(r.Accepted), tidy(r.Rejected), tidy(r.reworded)
	for _, e := range suite.Head(r.Rejected, maxListed) {
		fmt.Fprintf(log, "[assay: the patch's edit to %q is left out of this run (%s)]\n", e, e.Kind)
	}
	return r, nil
}

// followNothing distrusts every file of the patch that can decide a test.
func (r *Result) followNothing(p *patch) {
	for _, c := range p.tests {
		r.Rejected = append(r.Rejected, Edit{File: c.Path, Kind: "unreadable"})
	}
	for _, c := range slices.Concat(p.tests, p.documents) {
		r.Unanalysed = append(r.Unanalysed, c.Path)
	}
	for _, name := range p.sources {
		// Any module can set the doctest of another, through __doc__.
		if p.runsDoctests || slices.Contains(p.embedding, name) {
			r.Unrestored = append(r.Unrestored, Edit{File: name, Kind: "unreadable"})
		}
	}
	r.Distrusted = p.helpers
}
