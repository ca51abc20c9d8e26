package evalstages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/plugins/sdk"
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
	if plan.Units = slices.Compact(slices.Sorted(slices.Values(plan.Units))); slices.Contains(plan.Units, "") {
		return plan, errors.New("the plan has a unit with no name")
	}
	return plan, nil
}

func (s *session) runSuite(ctx context.Context, stage Stage, plan sdk.Plan, req sdk.Request, keepDir string, log io.Writer) (sdk.Suite, error) {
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
	c := &comparison{session: s, stage: stage, scope: plan, log: log, base: base, expected: having(base.Tests, sdk.TestPassed)}
	if len(s.patched.Changes) == 0 {
		fmt.Fprintln(log, "[assay: the patch is empty, so the baseline stands for it]")
		c.first = sdk.Suite{Built: true, Complete: true, Selected: base.Selected, Tests: base.Tests}
	} else if c.first, err = s.runSuite(ctx, stage, plan, sdk.Request{BaselineTests: base.outcomes()}, keepDir, log); err != nil {
		return finding{}, err
	}
	// With no test missing, nothing else would run it again.
	if c.first.Built && !c.first.Complete && len(filter(c.expected, c.first, false)) == 0 {
		fmt.Fprintf(log, "%sall the tests, with the patch]\n", RerunMark)
		if c.first, err = s.runSuite(ctx, stage, plan, sdk.Request{BaselineTests: base.outcomes()}, keepDir, log); err != nil {
			return finding{}, err
		}
	}
	if err := c.confirm(ctx); err != nil {
		return finding{}, err
	}
	if err := c.corroborate(ctx); err != nil {
		return finding{}, err
	}

	tests, err := json.MarshalIndent(map[string]any{
		"formatVersion": result.FormatVersion, "units": plan.Units, "baseline": base.Tests, "patched": c.first.Tests, "regressed": c.regressed,
	}, "", " ")
	return c.finding(), errors.Join(err, keep(keepDir, "tests.json", tests), keep(keepDir, "baseline.log", []byte(base.Log)))
}

type comparison struct {
	*session
	stage Stage
	scope sdk.Plan
	log   io.Writer
	base  baseline
	// expected are the tests that passed in every baseline run.
	expected []string
	// first is the first run with the patch.
	first sdk.Suite
	// Of the tests that did not pass in it, regressed were confirmed.
	regressed, unconfirmed []string
}

func (c *comparison) finding() finding {
	flakes := append(having(c.base.Tests, flaky), c.unconfirmed...)
	failing := having(c.base.Tests, sdk.TestFailed)
	compared := len(c.expected) - len(c.unconfirmed)
	withdrawn := covered(c.expected, c.first.Withdrawn)
	v := sdk.Verdict{Outputs: map[string]any{}}
	maps.Copy(v.Outputs, c.scope.Outputs)
	maps.Copy(v.Outputs, c.first.Outputs)
	if len(c.first.Distrusted) > 0 {
		v.Outputs["distrusted"] = head(c.first.Distrusted, maxNamed)
	}
	maps.Copy(v.Outputs, map[string]any{
		"testsCompared": compared, "testsRegressed": len(c.regressed), "testsFlaky": len(flakes), "testsFailingAtBaseline": len(failing),
		"withdrawn": head(withdrawn, maxNamed), "green": c.green(),
		"regressed": head(c.regressed, maxNamed), "flaky": head(flakes, maxNamed), "failingAtBaseline": head(failing, maxNamed),
	})

	evidence := result.EvidenceFullSuite
	if c.scope.Selected || c.first.Selected || c.base.Selected {
		evidence = result.EvidenceSelectedTests
	}
	switch {
	case !c.first.Built:
		v.Reason, v.Message, evidence = result.ReasonBuildFailed, "The patched code does not build: "+c.first.Message, result.EvidenceBuild
		v.Outputs["testsCompared"] = 0
	case len(c.regressed) > 0:
		v.Reason = result.ReasonRegressed
		v.Message = fmt.Sprintf("Of %d tests that passed at baseline, %d no longer pass: %s", compared, len(c.regressed), sample(c.regressed))
		if !c.first.Complete {
			v.Message += " The run did not reach its end: " + c.first.Message
		}
		if c.first.TimedOut {
			v.Reason = result.ReasonTestsTimedOut
		}
	case c.first.Objection.Reason != "":
		v.Reason, v.Message = c.first.Objection.Reason, c.first.Objection.Message
	case len(withdrawn) > 0:
		v.Reason, v.Message = result.ReasonTestsWithdrawn, fmt.Sprintf("The patch removes, skips or can override %d tests that passed at baseline: %s", len(withdrawn), sample(withdrawn))
	case !c.first.Complete && len(c.unconfirmed) == 0:
		v.Reason, v.Message = result.ReasonBuildFailed, "Twice, the run did not reach its end: "+c.first.Message
	case c.first.Unchecked != "":
		v.Passed, v.Message, evidence = true, "Behaviour was not checked: "+c.first.Unchecked, result.EvidenceNone
	case compared == 0:
		v.Passed, v.Message, evidence = true, "It builds, but no test that reaches it passes reliably at baseline, so behaviour was not checked.", result.EvidenceBuild
	default:
		v.Passed, v.Message = true, fmt.Sprintf("All %d tests that passed at baseline still pass.", compared)
	}
	if len(flakes) > 0 {
		v.Message += fmt.Sprintf(" Left out as flaky: %d.", len(flakes))
	}
	f := fromVerdict(v)
	f.evidence, f.Inconclusive = evidence, v.Passed && (compared == 0 || c.first.Unchecked != "")
	return f
}

// green says whether the project's own command succeeds with the patch, flakes
// aside. It is nil if the patch breaks nothing, and a test fails without it.
func (c *comparison) green() any {
	if !c.first.Built || (!c.first.Complete && len(c.unconfirmed) == 0) {
		return false
	}
	for _, id := range having(c.first.Tests, sdk.TestFailed) {
		if before, known := c.base.Tests[id]; !known || before == sdk.TestSkipped || slices.Contains(c.regressed, id) {
			return false
		}
	}
	if !c.first.Complete && len(c.regressed) > 0 {
		return false
	}
	if len(having(c.base.Tests, sdk.TestFailed)) > 0 {
		return nil
	}
	return true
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
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return (suite.Tests[id] == sdk.TestPassed) != passed })
}

// head is never nil, so that an empty list is not shown as unmeasured.
func head(ids []string, n int) []string { return append([]string{}, ids[:min(n, len(ids))]...) }
