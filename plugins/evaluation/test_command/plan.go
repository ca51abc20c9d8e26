package testcommand

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
	"assay/plugins/suite"
	"assay/plugins/suite/reach"
)

// plan selects the tests for a patch. In any doubt, that is the whole suite.
func (p *project) plan(ctx context.Context, log io.Writer) (*sdk.Plan, error) {
	if p.opts.Select == nil {
		return &sdk.Plan{}, nil
	}
	tests := slices.DeleteFunc(slices.Clone(p.files()), func(name string) bool { return !p.opts.Select.Allows(name) })
	if len(tests) == 0 {
		return nil, fmt.Errorf("select.files matches no file of the repository: %s",
			strings.Join(p.opts.Select.Files, ", "))
	}
	chosen, doubt, err := p.choose(ctx, tests)
	if err != nil {
		return nil, fmt.Errorf("read the project: %w", err)
	}
	units := p.opts.Select.units(chosen)
	if doubt == "" && len(units) == len(p.opts.Select.units(tests)) {
		doubt = "every test may reach the change."
	}
	if doubt != "" {
		fmt.Fprintf(log, "[assay: the whole suite runs: %s]\n", doubt)
		return &sdk.Plan{Outputs: map[string]any{"scope": "whole", "scopeFiles": []string{}}}, nil
	}
	fmt.Fprintf(log, "[assay: the tests that reach the change: %s]\n", strings.Join(units, " "))
	return &sdk.Plan{
		Selected: true, Units: units, Together: true,
		Outputs: map[string]any{"scope": "reaching", "scopeFiles": suite.Head(units, maxListed)},
	}, nil
}

// choose returns those of the test files that reach the change, or why that cannot be told.
func (p *project) choose(ctx context.Context, tests []string) (chosen []string, doubt string, err error) {
	if doubt := p.doubtFromPaths(); doubt != "" {
		return nil, doubt, nil
	}
	change, done, err := languages.Open(ctx, p.req)
	if err != nil {
		return nil, "", err
	}
	defer done()
	for _, c := range change.Files {
		if c.After != nil && c.After.Err != nil {
			return nil, fmt.Sprintf("%s cannot be read: %v.", c.Path, c.After.Err), nil
		}
	}
	code, err := reach.Load(change, reach.Layout{
		Languages: languages.All, IsTest: func(name string) bool { return p.role(name) != lang.Source },
	})
	if err != nil {
		return nil, "", err
	}
	chosen, unreached, err := code.Dependents(tests)
	if len(unreached) > 0 || err != nil {
		return nil, "no test is seen to use " + suite.Sample(unreached), err
	}
	s := p.opts.Select
	if s.MaxTests > 0 {
		if best := code.Choose(s.Budget); len(best.Files) > 0 && len(best.Unreached) == 0 {
			chosen = best.Files
		}
	}
	for _, name := range tests {
		edited := slices.ContainsFunc(p.req.Changes, func(c sdk.Change) bool { return c.Path == name })
		if edited || glob.MatchFile(s.Always, name) {
			chosen = append(chosen, name)
		}
	}
	return chosen, "", nil
}

// doubtFromPaths says why the changed paths alone call for the whole suite, if they do.
func (p *project) doubtFromPaths() string {
	doubt := "no source has changed."
	for _, c := range p.req.Changes {
		switch role := p.role(c.Path); {
		case role != lang.Source && role != lang.Test:
			return c.Path + " is not source."
		case languages.Of(c.Path) == nil:
			return c.Path + " is in a language that Assay cannot read."
		case c.Status != sdk.Modified && p.opts.Select.Allows(c.Path):
			// The same units must run on both trees.
			return fmt.Sprintf("%s is %s.", c.Path, c.Status)
		case role == lang.Source:
			doubt = ""
		}
	}
	return doubt
}

// units gives the arguments that run some test files. Each starts with ".", so that none is taken for an option.
func (s *selection) units(files []string) (units []string) {
	for _, name := range files {
		if s.Folders {
			name = path.Dir(name)
		}
		if name != "." {
			name = "./" + name
		}
		units = append(units, name)
	}
	return slices.Compact(slices.Sorted(slices.Values(units)))
}
