package evalstages

import (
	"context"
	"fmt"
	"slices"

	"assay/artifacts/result"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// rerun is one way of running suspects again.
type rerun struct {
	name  string
	alone bool
	// A suspect that fails in each of the first sure runs needs no more. One that
	// comes and goes gets most runs, and must fail in two of them.
	sure, most int
}

// Running the suspects alone is quick. Running all finds a test that the patch breaks through an earlier one.
var reruns = []rerun{{"the suspect tests alone", true, 3, 6}, {"all the tests", false, 2, 2}}

// Past manySuspects, three that are all confirmed stand for the rest. One settles the
// verdict, and hundreds of failing tests can take a quarter of an hour to run again.
const manySuspects = 10

// RerunMark ends the first run in a suite's log.
const RerunMark = "\n[assay: again: "

// confirm runs the apparent regressions again on both trees, each time in a
// fresh sandbox.
func (c *comparison) confirm(ctx context.Context) error {
	// A test that the patch withdrew will not come back for being run again.
	withdrawn := suite.Covered(c.expected, c.first.Withdrawn)
	suspects := slices.DeleteFunc(suite.NotPassed(c.first.Tests, c.expected), func(id string) bool {
		_, gone := slices.BinarySearch(withdrawn, id)
		return gone && c.first.Complete && c.first.Tests[id] != sdk.TestFailed
	})
	c.regressed, c.unconfirmed, c.whole = nil, nil, nil
	if len(suspects) == 0 || !c.first.Built || c.first.Objection.Reason == result.ReasonRunnerSilenced {
		return nil
	}
	for _, r := range reruns {
		// No module can be asked for a test whose next id is unknown.
		if r.alone && (!c.first.Complete || slices.ContainsFunc(suspects, c.varies)) {
			continue
		}
		var err error
		if c.regressed, err = c.regressions(ctx, r, suspects); err != nil {
			return err
		} else if len(c.regressed) > 0 {
			break
		}
	}
	if len(c.regressed) == 0 && !c.first.Complete && c.whole != nil {
		// The runner was killed by chance. That says nothing of the tests that it did
		// not reach, and that run lacks what the module would have found.
		c.first = *c.whole
		return c.confirm(ctx)
	}
	c.unconfirmed = slices.DeleteFunc(suspects, func(id string) bool {
		_, found := slices.BinarySearch(c.regressed, id)
		return found
	})
	if len(c.regressed) == 0 && c.first.Complete && c.learnFamilies() {
		return c.confirm(ctx)
	}
	return nil
}

// regressions returns the suspects that fail again with the patch, and pass without it.
func (c *comparison) regressions(ctx context.Context, r rerun, suspects []string) ([]string, error) {
	if n := len(suspects); r.alone && n > manySuspects {
		sample := []string{suspects[0], suspects[n/2], suspects[n-1]}
		confirmed, err := c.regressions(ctx, r, sample)
		if err != nil || len(confirmed) == len(sample) {
			return slices.Clone(suspects), err
		}
	}
	failing, runs, err := c.failWithPatch(ctx, r, suspects)
	if err != nil {
		return nil, err
	}
	return c.passWithout(ctx, r, failing, runs)
}

func (r rerun) only(ids []string) []string {
	if r.alone {
		return ids
	}
	return nil
}

// failWithPatch returns the suspects that fail again, and how many runs that took.
func (c *comparison) failWithPatch(
	ctx context.Context, r rerun, suspects []string,
) (failing []string, runs int, err error) {
	failures := map[string]int{}
	for decided := false; !decided && runs < r.most; {
		fmt.Fprintf(c.log, "%s%s, with the patch]\n", RerunMark, r.name)
		got, err := c.runPatched(ctx, sdk.Request{Only: r.only(suspects)}, "")
		if err != nil {
			return nil, 0, err
		}
		runs++
		if got.Complete && !r.alone {
			c.whole = &got
		}
		for _, id := range suite.NotPassed(got.Tests, suspects) {
			failures[id]++
			// A second hang costs its whole time limit again, and is not a matter of chance.
			decided = decided || (failures[id] == runs && (runs >= r.sure || got.TimedOut))
		}
	}
	return slices.DeleteFunc(slices.Clone(suspects), func(id string) bool {
		return failures[id] < min(2, runs)
	}), runs, nil
}

// passWithout returns the tests that pass in as many runs of the untouched tree.
func (c *comparison) passWithout(ctx context.Context, r rerun, ids []string, runs int) ([]string, error) {
	err := c.onBaseline(ctx, func(base *session) error {
		for ; runs > 0 && len(ids) > 0; runs-- {
			fmt.Fprintf(c.log, "%s%s, without the patch]\n", RerunMark, r.name)
			got, err := base.runSuite(ctx, c.stage.forBaseline(), c.scope, sdk.Request{Only: r.only(ids)}, "", c.log)
			if err != nil {
				return err
			}
			// A machine that can no longer run the tests must not clear the patch.
			if !r.alone && (!got.Built || !got.Complete) {
				return fmt.Errorf("%w any more: %s", errUntouched, got.Message)
			}
			got.Tests = c.families.number(got.Tests, c.base.Tests)
			ids = suite.Passed(got.Tests, ids)
		}
		return nil
	})
	return ids, err
}
