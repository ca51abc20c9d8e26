package compare

import (
	"context"
	"maps"
	"slices"

	pytestsuite "assay/plugins/evaluation/pytest_suite"
)

// explore finds the cases: in the tests, then in the calls that it passed over but needs, and last by making calls up.
func (c *comparison) explore(ctx context.Context) error {
	c.first = newReport()
	run := func(t task, files, tests []string) error {
		t.Targets, t.Modules = c.sides(c.base, c.project.patched), c.modules
		t.Reached = slices.Collect(maps.Keys(c.first.hits()))
		// The seed differs from that of the replays, so that what depends on it shows as unstable.
		return c.drive(ctx, c.base, pytestsuite.Guest{Input: t, Files: files, Tests: tests}, 1, c.first)
	}
	if err := run(task{}, c.testFiles, nil); err != nil {
		return err
	}
	if leads, tests := c.first.openLeads(); leads != nil {
		if err := run(task{Leads: leads}, nil, tests); err != nil {
			return err
		}
	}
	if imports := c.first.uncalled(); imports != nil {
		return run(task{Imports: imports}, nil, nil)
	}
	return nil
}

// openLeads lists the calls that reach a goal which no case does, and their tests.
func (r *report) openLeads() (leads []site, tests []string) {
	hit := r.hits()
	for at, goals := range r.leads {
		if slices.ContainsFunc(goals, func(id string) bool { return !hit[id] }) {
			leads, tests = append(leads, at), append(tests, at.Test)
		}
	}
	return leads, tests
}

// uncalled lists the entries that no test calls, of the targets that are not covered yet.
func (r *report) uncalled() (keys []string) {
	hit, called, wanting := r.hits(), map[string]bool{}, map[int]bool{}
	for at := range r.calls {
		called[at.Entry] = true
	}
	for _, g := range r.goals {
		wanting[g.Target] = wanting[g.Target] || !hit[g.ID]
	}
	for _, e := range r.entries {
		wanting[e.Target] = wanting[e.Target] || !called[e.Key]
	}
	for _, e := range r.entries {
		if !called[e.Key] && slices.ContainsFunc(e.Serves, func(target int) bool { return wanting[target] }) {
			keys = append(keys, e.Key)
		}
	}
	return keys
}
