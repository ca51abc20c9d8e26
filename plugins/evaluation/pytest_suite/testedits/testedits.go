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

	"assay/plugins/glob"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// Reconcile rewrites the test files in req.Workspace. It needs python on PATH.
// morePatterns is as for [IsTestFile].
func Reconcile(ctx context.Context, req sdk.Request, morePatterns []string, log io.Writer) (Result, error) {
	var r Result
	j := job{Baseline: req.Baseline, Workspace: req.Workspace, Sources: []string{}, KeepWording: keepsWording(req)}
	tests, sources := classify(req, morePatterns)
	j.Sources, r.silenced = append(j.Sources, sources...), silenced(req, tests)
	texts := j.addProduct(req, without(req.Changes, tests), morePatterns)
	if len(tests) == 0 && !j.hasProduct() {
		return r, nil
	}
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
		case c.Status != sdk.Added && !isPlainFile(req.Baseline, c.Path), c.Status != sdk.Deleted &&
			!isPlainFile(req.Workspace, c.Path):
			r.Rejected = append(r.Rejected, Edit{File: c.Path, Kind: "unreadable"})
		default:
			j.Tests = append(j.Tests, testFile{
				Path: c.Path, Status: c.Status, Runner: glob.MatchFile(runnerFiles, c.Path),
			})
			if c.Status != sdk.Deleted {
				if err := copyFile(filepath.Join(req.Workspace, c.Path), filepath.Join(j.Theirs, c.Path)); err != nil {
					return r, fmt.Errorf("set the patch's tests aside: %w", err)
				}
			}
		}
	}
	for _, c := range texts {
		if isPlainFile(req.Workspace, c.Path) {
			if err := copyFile(filepath.Join(req.Workspace, c.Path), filepath.Join(j.Theirs, c.Path)); err != nil {
				return r, fmt.Errorf("set the patch's doctests aside: %w", err)
			}
		}
	}
	if err := r.setAside(req.Workspace, slices.Concat(tests, texts), j.Embedding); err != nil {
		return r, fmt.Errorf("keep the patch's form of the tests: %w", err)
	}
	if err := restore(req, slices.Concat(tests, texts)); err != nil {
		return r, fmt.Errorf("restore the tests: %w", err)
	}
	if len(j.Tests) > 0 || j.hasProduct() {
		if err := r.follow(ctx, dir, j, log); err != nil {
			return r, err
		}
	}
	r.Accepted, r.Rejected = tidy(r.Accepted), tidy(r.Rejected)
	for _, e := range head(r.Rejected) {
		fmt.Fprintf(log, "[assay: the patch's edit to %q is left out of this run (%s)]\n", e, e.Kind)
	}
	return r, nil
}

// addProduct names the changed files outside the tests that can decide a test all the
// same. It returns the documents with doctests, which are put back like tests.
func (j *job) addProduct(req sdk.Request, changes []sdk.Change, morePatterns []string) []sdk.Change {
	j.Inline, j.RunsDoctests = embedded(req, morePatterns)
	j.Deleted = []string{}
	texts := documents(req, changes, j.Inline)
	for _, c := range texts {
		j.Documents = append(j.Documents, c.Path)
	}
	for _, c := range without(changes, texts) {
		if c.Status == sdk.Modified && !suite.IsCode(c.Path) && len(j.Sources) > 0 &&
			isPlainFile(req.Workspace, c.Path) {
			j.ProductData = append(j.ProductData, c.Path)
		}
		if c.Status == sdk.Added || !slices.Contains(j.Sources, c.Path) {
			continue
		}
		if c.Status == sdk.Deleted {
			j.Deleted = append(j.Deleted, c.Path)
		}
		if _, collected := j.Inline[c.Path]; collected || hasExamples(req.Baseline, c.Path) {
			j.Embedding = append(j.Embedding, c.Path)
		}
		if len(j.Inline[c.Path]) == 0 &&
			(helperPath.MatchString(c.Path) || helperImport.MatchString(textOf(req.Baseline, c.Path))) {
			j.Helpers = append(j.Helpers, c.Path)
		}
	}
	j.ProductData = suite.ProductData(req, j.ProductData)
	return texts
}

func (j *job) hasProduct() bool {
	return len(j.Embedding)+len(j.Documents)+len(j.Helpers)+len(j.ProductData) > 0 ||
		(j.RunsDoctests && len(j.Sources) > 0)
}

// follow carries the edits that count over to the restored tests.
func (r *Result) follow(ctx context.Context, dir string, j job, log io.Writer) error {
	found, err := runScript(ctx, dir, j, scriptSeconds, log)
	if errors.Is(err, errDefeated) {
		fmt.Fprintf(log, "[assay: %v]\n", err)
		for _, test := range j.Tests {
			r.Rejected = append(r.Rejected, Edit{File: test.Path, Kind: "unreadable"})
		}
		for _, name := range j.Embedding {
			r.Unrestored = append(r.Unrestored, Edit{File: name, Kind: "unreadable"})
		}
		r.Distrusted = j.Helpers
		return nil
	} else if err != nil {
		return err
	}
	r.harmless, r.testMoves = found.Harmless, found.TestMoves
	r.Unrestored, r.Distrusted, r.Followed = found.Unrestored, found.Distrusted, found.Followed
	r.split, r.doctestMoves, r.reworded = found.Split, found.DoctestMoves, tidy(found.Reworded)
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
