package javabuild

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"assay/plugins/evaluation/java_build/selection"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// plan chooses the test classes that reach the patch, or all tests if that cannot be done safely.
func plan(req sdk.Request, opts options, c Command, log io.Writer) *sdk.Plan {
	whole := &sdk.Plan{Outputs: map[string]any{"scope": "whole"}}
	if !opts.Select {
		return whole
	}
	r, err := reach(req, opts, c)
	if err != nil {
		fmt.Fprintf(log, "[assay: all tests run: %v]\n", err)
		// Otherwise a patch could earn green by touching more, and a rate of it would mean nothing.
		whole.Altered, whole.Outputs["scopeReason"] = true, err.Error()
		return whole
	}
	fmt.Fprintf(log, "[assay: %d classes of tests and their helpers reach the change]\n", len(r.Tests))
	// A report may give a test under a nested class, a suite or a display name.
	return &sdk.Plan{Selected: true, Together: true, Altered: true, Units: r.Tests, Outputs: map[string]any{
		"scope": "reaching", "scopeClasses": suite.Head(r.Tests, maxListed),
	}}
}

// reach takes the task's file as changed, so the baseline that is measured before
// the agent starts is the one that most patches need. An error says why all tests must run.
func reach(req sdk.Request, opts options, c Command) (selection.Reach, error) {
	if err := c.canNarrow(); err != nil {
		return selection.Reach{}, err
	}
	if paths := steering(req.Baseline, req.Changes); len(paths) > 0 {
		return selection.Reach{}, fmt.Errorf("%s is part of the build", paths[0])
	}
	var changed, documents []string
	for _, change := range req.Changes {
		if document().MatchString(change.Path) && !inProduct(change.Path) {
			documents = append(documents, change.Path)
		} else {
			changed = append(changed, change.Path)
		}
	}
	changed = append(changed, readByTests(req, documents)...)
	if opts.File != "" && !slices.Contains(changed, opts.File) {
		changed = append(changed, opts.File)
	}
	if len(changed) == 0 {
		return selection.Reach{}, errors.New("no source is changed, and the task names none")
	}
	project, err := selection.Read(os.DirFS(req.Baseline))
	if err != nil {
		return selection.Reach{}, err
	}
	return project.Reach(os.DirFS(req.Workspace), changed)
}
