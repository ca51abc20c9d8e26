package javabuild

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"assay/plugins/evaluation/java_build/compiled"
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
	fmt.Fprintf(log, "[assay: %d classes of tests and their helpers are chosen]\n", len(r.Tests))
	// A report may give a test under a nested class, a suite or a display name.
	units := slices.Concat(r.Tests, moduleUnits(req, r.Files))
	return &sdk.Plan{Selected: true, Together: true, Altered: true, Units: units, Outputs: map[string]any{
		"scope": "reaching", "scopeClasses": suite.Head(r.Tests, maxListed), "scopeCut": r.Cut,
	}}
}

// moduleUnits names the modules that run some tests, if the build is recorded.
func moduleUnits(req sdk.Request, tests []string) (units []string) {
	project, err := compiled.Open(req)
	if err != nil {
		return nil // all modules then run
	}
	defer project.Close()
	for _, test := range tests {
		for _, m := range project.TestedBy(test) {
			units = append(units, moduleUnit+m.Dir)
		}
		// The record cannot know of a module's first test.
		if m := project.ModuleOf(test); m != nil && !project.Compiles(test) &&
			slices.ContainsFunc(
				req.Changes,
				func(c sdk.Change) bool { return c.Path == test && c.Status == sdk.Added },
			) {
			units = append(units, moduleUnit+m.Dir)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(units)))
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
	budget := selection.Budget{Classes: opts.MaxTestClasses, Sees: func(string) bool { return true }}
	if record, err := compiled.Open(req); err == nil {
		defer record.Close()
		budget.Sees = seeing(record, changed)
	}
	return project.Within(os.DirFS(req.Workspace), changed, budget)
}

// seeing tells whether a test runs in a module that has one of the changed files on its class path.
func seeing(project *compiled.Project, changed []string) func(test string) bool {
	sees := map[*compiled.Module]bool{}
	for _, m := range project.Modules {
		sees[m] = slices.ContainsFunc(changed, func(name string) bool { return project.Sees(m, name) })
	}
	return func(test string) bool {
		return slices.ContainsFunc(project.TestedBy(test), func(m *compiled.Module) bool { return sees[m] })
	}
}
