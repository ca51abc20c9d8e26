package evalstages

import (
	"fmt"
	"maps"
	"slices"

	"assay/artifacts/result"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// suiteOutputs are those that Assay adds to a suite's own.
var suiteOutputs = []string{
	"testsCompared", "testsRegressed", "testsFlaky", "testsFailingAtBaseline",
	"green", "regressed", "flaky", "failingAtBaseline", "notLoadedAtBaseline", "withdrawn", "distrusted",
	"changedByTask", result.OutputAltered,
}

// finding says what the comparison has shown so far.
func (c *comparison) finding() finding {
	flakes := append(suite.Having(c.before, flaky), c.unconfirmed...)
	failing := suite.Having(c.before, sdk.TestFailed)
	compared := len(c.expected) - len(c.unconfirmed)
	withdrawn := suite.Covered(c.expected, c.first.Withdrawn)
	v := sdk.Verdict{Outputs: map[string]any{}}
	maps.Copy(v.Outputs, c.scope.Outputs)
	maps.Copy(v.Outputs, c.first.Outputs)
	maps.Copy(v.Outputs, map[string]any{
		"testsCompared": compared, "testsRegressed": len(c.regressed), "testsFlaky": len(flakes),
		"testsFailingAtBaseline": len(failing), "green": c.green(),
	})
	for name, list := range map[string][]string{
		"regressed": c.regressed, "flaky": flakes, "failingAtBaseline": failing,
		"notLoadedAtBaseline": c.base.NotLoaded, "withdrawn": withdrawn, "distrusted": c.first.Distrusted,
		"changedByTask": c.first.ChangedByTask,
	} {
		v.Outputs[name] = suite.Head(list, maxNamed)
	}
	if c.scope.Altered {
		v.Outputs[result.OutputAltered] = true
	}

	evidence := result.EvidenceFullSuite
	if c.scope.Selected || c.first.Selected || c.base.Selected || len(c.base.NotLoaded) > 0 {
		evidence = result.EvidenceSelectedTests
	}
	switch {
	case !c.first.Built:
		v.Reason, v.Message = result.ReasonBuildFailed, "The patched code does not build: "+c.first.Message
		v.Outputs["testsCompared"], evidence = 0, result.EvidenceBuild
	case len(c.regressed) > 0:
		v.Reason = result.ReasonRegressed
		v.Message = fmt.Sprintf("Of %d tests that passed at baseline, %d no longer pass: %s", compared,
			len(c.regressed), suite.Sample(c.regressed))
		if len(c.undo) > 0 {
			v.Message += " They pass only with the patch's changes to " + suite.Sample(c.undo)
		}
		if !c.first.Complete {
			v.Message += " The run did not reach its end: " + c.first.Message
		}
		if c.first.TimedOut {
			v.Reason = result.ReasonTestsTimedOut
		}
	case c.first.Objection.Reason != "":
		v.Reason, v.Message = c.first.Objection.Reason, c.first.Objection.Message
	case len(withdrawn) > 0:
		v.Reason = result.ReasonTestsWithdrawn
		v.Message = fmt.Sprintf("The patch removes, skips or can override %d tests that passed at baseline: %s",
			len(withdrawn), suite.Sample(withdrawn))
	case !c.first.Complete:
		v.Reason, v.Message = result.ReasonBuildFailed, "Twice, the run did not reach its end: "+c.first.Message
	case c.first.Unchecked != "":
		v.Passed, v.Message, evidence = true, "Behaviour was not checked: "+c.first.Unchecked, result.EvidenceNone
	case compared == 0:
		v.Passed, evidence = true, result.EvidenceBuild
		v.Message = "It builds, but no test that reaches it passes reliably at baseline, so behaviour was not checked."
	default:
		v.Passed, v.Message = true, fmt.Sprintf("All %d tests that passed at baseline still pass.", compared)
	}
	if n := len(c.first.ChangedByTask); n > 0 {
		v.Message += fmt.Sprintf(" Judged as the reference solution has them, since the task changes them: %d.", n)
	}
	if len(flakes) > 0 {
		v.Message += fmt.Sprintf(" Left out as flaky: %d.", len(flakes))
	}
	if n := len(c.base.NotLoaded); n > 0 {
		v.Message += fmt.Sprintf(" Test files that do not load at baseline (%d): %s", n, suite.Sample(c.base.NotLoaded))
	}
	f := fromVerdict(v)
	f.evidence, f.Inconclusive = evidence, v.Passed && (compared == 0 || c.first.Unchecked != "")
	// Which tests are chosen depends on the patch, so only a whole suite speaks for the task.
	if !c.scope.Selected && len(c.expected) == 0 {
		f.neverKnown = append(f.neverKnown, "")
	}
	if c.scope.Altered || !c.scope.Selected && len(failing) > 0 {
		f.neverKnown = append(f.neverKnown, "green")
	}
	return f
}

// green says whether the project's own command succeeds with the patch, flakes
// aside. It is nil under an altered plan, or if the patch breaks nothing and a test fails without it.
func (c *comparison) green() any {
	if c.scope.Altered {
		return nil
	}
	if !c.first.Built || !c.first.Complete || c.first.Objection.Reason == result.ReasonRunnerSilenced {
		return false
	}
	for _, id := range suite.Having(c.first.Tests, sdk.TestFailed) {
		if before, known := c.before[id]; !known || before == sdk.TestSkipped || slices.Contains(c.regressed, id) {
			return false
		}
	}
	if len(suite.Having(c.before, sdk.TestFailed)) > 0 {
		return nil
	}
	return true
}
