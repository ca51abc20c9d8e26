// Package testedits decides which of a patch's edits to a project's tests count.
//
// The patch's test code never runs. Every test file is put back as it was at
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
	"strings"

	"assay/plugins/glob"
	"assay/plugins/sdk"
)

// Reconcile rewrites the test files in req.Workspace. It needs python on PATH.
// morePatterns is as for [IsTestFile].
func Reconcile(ctx context.Context, req sdk.Request, morePatterns []string, log io.Writer) (Result, error) {
	var r Result
	j := job{Baseline: req.Baseline, Workspace: req.Workspace, Sources: []string{}}
	tests, sources := classify(req, morePatterns)
	if len(tests) == 0 {
		return r, nil
	}
	j.Sources, r.silenced = append(j.Sources, sources...), silenced(req, tests)
	dir, err := os.MkdirTemp("", "assay-testedits-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	j.Theirs, j.Output = filepath.Join(dir, "theirs"), filepath.Join(dir, "output")

	for _, c := range tests {
		switch {
		case glob.MatchFile(bytecode, c.Path):
			r.Rejected = append(r.Rejected, Edit{File: c.Path, Kind: "bytecode"})
		case c.Status != sdk.Added && !isPlainFile(req.Baseline, c.Path), c.Status != sdk.Deleted && !isPlainFile(req.Workspace, c.Path):
			r.Rejected = append(r.Rejected, Edit{File: c.Path, Kind: "unreadable"})
		default:
			j.Tests = append(j.Tests, testFile{Path: c.Path, Status: c.Status, Runner: glob.MatchFile(runnerFiles, c.Path)})
			if c.Status != sdk.Deleted {
				if err := copyFile(filepath.Join(req.Workspace, c.Path), filepath.Join(j.Theirs, c.Path)); err != nil {
					return r, fmt.Errorf("set the patch's tests aside: %w", err)
				}
			}
		}
	}
	if err := restore(req, tests); err != nil {
		return r, fmt.Errorf("restore the tests: %w", err)
	}
	if len(j.Tests) > 0 {
		if err := r.follow(ctx, dir, j, log); err != nil {
			return r, err
		}
	}
	r.Accepted, r.Rejected = tidy(r.Accepted), tidy(r.Rejected)
	for _, e := range head(r.Rejected) {
		fmt.Fprintf(log, "[assay: the patch's edit to %q is left out of this run (%s)]\n", strings.TrimSuffix(e.File+"::"+e.Test, "::"), e.Kind)
	}
	return r, nil
}

// follow carries the edits that count over to the restored tests.
func (r *Result) follow(ctx context.Context, dir string, j job, log io.Writer) error {
	found, err := runScript(ctx, dir, j, scriptSeconds, log)
	if errors.Is(err, errDefeated) {
		fmt.Fprintf(log, "[assay: %v]\n", err)
		for _, test := range j.Tests {
			r.Rejected = append(r.Rejected, Edit{File: test.Path, Kind: "unreadable"})
		}
		return nil
	} else if err != nil {
		return err
	}
	for _, name := range found.Rewritten {
		data, err := os.ReadFile(filepath.Join(j.Output, name))
		if err != nil {
			return err
		}
		// The restored file is there, and keeps its mode.
		if err := os.WriteFile(filepath.Join(j.Workspace, name), data, 0o644); err != nil {
			return err
		}
	}
	r.Accepted, r.Rejected, r.idRenames = found.Accepted, append(r.Rejected, found.Rejected...), found.IDRenames
	return nil
}
