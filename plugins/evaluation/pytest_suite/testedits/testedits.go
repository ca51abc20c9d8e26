// Package testedits decides which of a patch's edits to a project's tests count.
package testedits

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"assay/plugins/sdk"
)

const maxListed = 100

// Edit is one change to a test file.
type Edit struct {
	File string `json:"file"`
	Test string `json:"test,omitempty"`
	Kind string `json:"kind"`
}

// Result says what became of the patch's edits to the tests.
type Result struct {
	Accepted, Rejected []Edit
}

// Reconcile rewrites the test files in req.Workspace.
func Reconcile(_ context.Context, req sdk.Request, morePatterns []string, log io.Writer) (Result, error) {
	var r Result
	for _, c := range req.Changes {
		if !IsTestFile(c.Path, morePatterns) {
			continue
		}
		r.Rejected = append(r.Rejected, Edit{File: c.Path, Kind: "changed"})
		fmt.Fprintf(log, "[assay: the patch's edit to %q is left out of this run]\n", c.Path)
		var err error
		if c.Status == sdk.Added {
			err = remove(req.Workspace, c.Path)
		} else {
			err = put(filepath.Join(req.Baseline, c.Path), req.Workspace, c.Path)
		}
		if err != nil {
			return r, err
		}
	}
	return r, nil
}

// BaselineID maps a test id in the workspace to its id at baseline.
func (Result) BaselineID(id string) string { return id }

// WorkspaceUnits gives the test files to run for the baseline's test files.
func (Result) WorkspaceUnits(units []string) []string { return units }

// Outputs reports the edits, for a stage's outputs.
func (r Result) Outputs() map[string]any {
	return map[string]any{
		"testEditsAccepted": len(r.Accepted), "acceptedTestEdits": head(r.Accepted),
		"testEditsRejected": len(r.Rejected), "rejectedTestEdits": head(r.Rejected),
	}
}

// head is never nil, so that an empty list is not shown as unmeasured.
func head(edits []Edit) []Edit { return append([]Edit{}, edits[:min(maxListed, len(edits))]...) }
