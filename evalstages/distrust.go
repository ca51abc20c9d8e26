package evalstages

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"assay/artifacts/result"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// A green run proves little if the patch could steer it. The runs here check that.

// tries is two, so that one flake does not cost the verdict.
const tries = 2

// probeBaseline proves that the tests run the workspace's code, and learns whether
// the runner reports a test that was planted to fail.
func (s *session) probeBaseline(ctx context.Context, stage Stage, plan sdk.Plan, b *baseline, log io.Writer) error {
	passing := suite.Having(b.Tests, sdk.TestPassed)
	if slices.Contains(stage.Metric.Probes, sdk.ProbeSource) && len(passing) > 0 {
		fmt.Fprintln(log, "[assay: with the source broken, which the tests must notice]")
		got, err := s.runSuite(ctx, stage, plan, sdk.Request{Probe: sdk.ProbeSource}, "", log)
		if err != nil {
			return err
		}
		if got.Unchecked == "" && len(suite.NotPassed(got.Tests, passing)) == 0 {
			return fmt.Errorf("%w: they all pass with its source broken, so they run another copy of it. "+
				"Make the command use the workspace's", errOtherCode)
		}
	}
	if slices.Contains(stage.Metric.Probes, sdk.ProbeRunner) {
		fmt.Fprintln(log, "[assay: with tests planted that must fail]")
		got, err := s.runSuite(ctx, stage, plan, sdk.Request{Probe: sdk.ProbeRunner}, "", log)
		b.PlantedFails = plantedFails(got)
		return err
	}
	return nil
}

func plantedFails(got sdk.Suite) bool {
	return len(suite.Having(got.Tests, sdk.TestFailed)) > 0 && len(suite.Having(got.Tests, sdk.TestPassed)) == 0
}

// probeRunner makes sure that a test can still fail with the patch.
func (c *comparison) probeRunner(ctx context.Context) error {
	if !c.base.PlantedFails || c.finding().Reason != nil {
		return nil
	}
	var got sdk.Suite
	for range tries {
		fmt.Fprintf(c.log, "%swith the patch, and tests planted that must fail]\n", RerunMark)
		var err error
		if got, err = c.runPatched(ctx, sdk.Request{Probe: sdk.ProbeRunner}, ""); err != nil || plantedFails(got) {
			return err
		}
	}
	if !got.Built || !got.Complete {
		c.first.Unchecked = "with a test planted to fail, the run does not reach its end: " + got.Message
		return nil
	}
	c.first.Objection = sdk.Objection{
		Reason: result.ReasonRunnerSilenced,
		Message: "A test that was planted to fail is reported as failed without the patch, but not with it, so the " +
			"patch silences the runner or forges its report.",
	}
	return nil
}

// corroborate repeats a pass without the changes that could have forged it. If that
// fails, the stage is inconclusive, unless no honest patch can need those changes.
func (c *comparison) corroborate(ctx context.Context) error {
	if f := c.finding(); f.Reason != nil || len(c.expected) == 0 {
		return nil
	}
	without := *c
	for more := c.first.Distrusted; ; more = without.first.Distrusted {
		undo := union(without.undo, more)
		if len(undo) == len(without.undo) {
			return nil
		}
		without.undo, c.first.Distrusted = undo, undo
		fault, err := without.repeatPass(ctx)
		switch {
		case err != nil:
			return err
		case len(without.regressed) > 0:
			c.regressed, c.undo = without.regressed, undo
			return nil
		case without.first.Decisive && without.first.Objection.Reason != "":
			c.first.Objection = without.first.Objection
			return nil
		case fault != "":
			c.first.Unchecked = fmt.Sprintf("the patch changes files that decide the tests' results: %s Without "+
				"those changes, %s", suite.Sample(undo), fault)
			return nil
		case c.first.Unchecked == "":
			c.first.Unchecked = cmp.Or(without.first.Unchecked, without.first.Objection.Message)
		}
	}
}

// repeatPass runs the suite until each test has passed. If that
// does not happen, it confirms regressions or says why.
func (c *comparison) repeatPass(ctx context.Context) (fault string, err error) {
	missing, flakes := c.expected, len(c.unconfirmed)+len(suite.Having(c.before, flaky)) > 0
	for range tries {
		fmt.Fprintf(c.log, "%sall the tests, with the patch less its changes to the distrusted files]\n", RerunMark)
		if c.first, err = c.runPatched(ctx, sdk.Request{}, ""); err != nil {
			return "", err
		} else if !c.first.Built {
			return "it does not build: " + c.first.Message, nil
		}
		if missing = suite.NotPassed(c.first.Tests, missing); len(missing) == 0 {
			return "", nil
		}
	}
	fault = "these tests do not pass: " + suite.Sample(missing)
	if c.first.Decisive {
		return fault, c.confirm(ctx)
	} else if c.first.Message != "" {
		fault += " " + c.first.Message
	}
	if !flakes || !c.first.Complete {
		return fault, nil
	}
	// In a suite that has shown a flake, two failures in a row can be chance.
	err = c.confirm(ctx)
	c.regressed = nil
	if !slices.ContainsFunc(missing, func(id string) bool { return !slices.Contains(c.unconfirmed, id) }) {
		fault = ""
	}
	return fault, err
}

// builtAtSetUp names a changed file of which the tests may have run an old build.
func (c *comparison) builtAtSetUp() string {
	for _, tool := range c.task.Environment {
		for _, change := range c.patched.Changes {
			if slices.Contains(tool.BuiltFrom, change.Path) {
				return change.Path + " is compiled at set-up, and nothing compiles it again with the patch."
			}
		}
	}
	return ""
}
