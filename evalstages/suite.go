package evalstages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

const maxNamed = 100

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
	req.Op, req.Plan = sdk.OpTest, &sdk.Plan{Selected: plan.Selected, Units: plan.Units, Altered: plan.Altered}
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
	if c.first.Built && !c.first.Complete && len(suite.NotPassed(c.first.Tests, c.expected)) == 0 {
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
	got, err := c.runSuite(ctx, c.stage, c.scope, req, keepDir, c.log)
	if req.Probe == "" {
		// A failure stands, even if a second report has the same test as passed.
		for _, id := range suite.Having(got.Tests, sdk.TestFailed) {
			if first := suite.Unnumbered(id); req.BaselineTests[id] == "" &&
				req.BaselineTests[first] == sdk.TestPassed {
				got.Tests[first] = sdk.TestFailed
			}
		}
		got.Tests = c.families.number(got.Tests, c.base.Tests)
	}
	return got, err
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
