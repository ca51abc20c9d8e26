package evalstages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

const maxNamed = 100

// repeatMark ends the id of a test whose name an earlier one has.
var repeatMark = regexp.MustCompile(` #\d+$`)

// plan asks which tests the patch needs. The default is all of them.
func (s *session) plan(ctx context.Context, stage Stage, log io.Writer) (sdk.Plan, error) {
	if !stage.Metric.Plans {
		return sdk.Plan{}, nil
	}
	resp, err := s.call(ctx, stage, sdk.Request{Op: sdk.OpPlan, TaskKey: s.task.Key}, "", log)
	if err != nil {
		return sdk.Plan{}, err
	}
	plan := *resp.Plan
	plan.Units = slices.Compact(slices.Sorted(slices.Values(plan.Units)))
	if slices.Contains(plan.Units, "") {
		return plan, errors.New("the plan has a unit with no name")
	}
	return plan, nil
}

func (s *session) runSuite(
	ctx context.Context, stage Stage, plan sdk.Plan, req sdk.Request, keepDir string, log io.Writer,
) (sdk.Suite, error) {
	req.Op, req.Plan = sdk.OpTest, &sdk.Plan{Selected: plan.Selected, Units: plan.Units}
	if len(s.patched.Changes) > 0 {
		req.TaskKey = s.task.Key
	}
	resp, err := s.call(ctx, stage, req, keepDir, log)
	if errors.Is(err, sandbox.ErrAborted) {
		// The project's code can kill its runner. That is a run in which no test passed.
		return sdk.Suite{Built: true, Message: err.Error()}, nil
	} else if err != nil {
		return sdk.Suite{}, err
	}
	return *resp.Suite, nil
}

// judgeSuite compares the patched tree with the baseline, test by test.
func (s *session) judgeSuite(ctx context.Context, stage Stage, keepDir string, log io.Writer) (finding, error) {
	plan, err := s.plan(ctx, stage, log)
	if err != nil {
		return finding{}, err
	}
	base, err := s.baseline(ctx, stage, plan)
	if err != nil {
		return finding{}, err
	}
	c := &comparison{session: s, stage: stage, scope: plan, log: log, base: base, families: base.families()}
	c.expect()
	if len(s.patched.Changes) == 0 {
		fmt.Fprintln(log, "[assay: the patch is empty, so the baseline stands for it]")
		c.first = sdk.Suite{Built: true, Complete: true, Selected: base.Selected, Tests: c.before}
	} else if err := c.compare(ctx, keepDir); err != nil {
		return finding{}, err
	}
	tests, err := json.MarshalIndent(map[string]any{
		"formatVersion": result.FormatVersion, "units": plan.Units, "baseline": c.before, "patched": c.first.Tests,
		"regressed": c.regressed,
	}, "", " ")
	return c.finding(), errors.Join(err, keep(keepDir, "tests.json", tests),
		keep(keepDir, "baseline.log", []byte(base.Log)))
}

type comparison struct {
	*session
	stage Stage
	scope sdk.Plan
	log   io.Writer
	base  baseline
	// undo has the changes that are put back for every run with the patch.
	undo []string

	families families
	// before is the baseline's tests, and expected those that passed in every run of it.
	before   map[string]sdk.Outcome
	expected []string
	// first is the first run with the patch, and whole the last that reached its end.
	first sdk.Suite
	whole *sdk.Suite
	// Of the tests that did not pass in first, regressed were confirmed.
	regressed, unconfirmed []string
}

func (c *comparison) compare(ctx context.Context, keepDir string) (err error) {
	if c.first, err = c.runPatched(ctx, sdk.Request{}, keepDir); err != nil {
		return err
	}
	// With no test missing, nothing else would run it again.
	if c.first.Built && !c.first.Complete && len(filter(c.expected, c.first, false)) == 0 {
		fmt.Fprintf(c.log, "%sall the tests, with the patch]\n", RerunMark)
		if c.first, err = c.runPatched(ctx, sdk.Request{}, keepDir); err != nil {
			return err
		}
	}
	for _, step := range []func(context.Context) error{c.confirm, c.probeRunner, c.corroborate} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	c.first.Unchecked = cmp.Or(c.first.Unchecked, c.builtAtSetUp())
	return nil
}

func (c *comparison) runPatched(ctx context.Context, req sdk.Request, keepDir string) (sdk.Suite, error) {
	req.BaselineTests, req.BaselineNotLoaded, req.Undo = c.base.outcomes(), c.base.NotLoaded, c.undo
	suite, err := c.runSuite(ctx, c.stage, c.scope, req, keepDir, c.log)
	if req.Probe == "" {
		// A failure stands, even if a second report has the same test as passed.
		for _, id := range having(suite.Tests, sdk.TestFailed) {
			if first := repeatMark.ReplaceAllString(id, ""); req.BaselineTests[id] == "" &&
				req.BaselineTests[first] == sdk.TestPassed {
				suite.Tests[first] = sdk.TestFailed
			}
		}
		suite.Tests = c.families.number(suite.Tests, c.base.Tests)
	}
	return suite, err
}

// sample ends a sentence with a few ids.
func sample(ids []string) string {
	const most = 3
	if len(ids) > most {
		return strings.Join(ids[:most], ", ") + ", and others."
	}
	return strings.Join(ids, ", ") + "."
}

// covered returns the ids that are in starts, or begin with one of them at a boundary.
func covered(ids, starts []string) []string {
	set := map[string]bool{}
	for _, start := range starts {
		set[start] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		for i := range len(id) {
			if (i == 0 || strings.IndexByte(":[/", id[i]) >= 0) && set[id[:i]] {
				return false
			}
		}
		return !set[id]
	})
}

// having returns the ids of the tests with an outcome, sorted.
func having(tests map[string]sdk.Outcome, outcome sdk.Outcome) []string {
	var ids []string
	for id, o := range tests {
		if o == outcome {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// filter returns the ids that passed in suite, or those that did not: failed,
// skipped and missing alike.
func filter(ids []string, suite sdk.Suite, passed bool) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return (suite.Tests[id] == sdk.TestPassed) != passed
	})
}

// head is never nil, so that an empty list is not shown as unmeasured.
func head(ids []string, n int) []string { return append([]string{}, ids[:min(n, len(ids))]...) }

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
