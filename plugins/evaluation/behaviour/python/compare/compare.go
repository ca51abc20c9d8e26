// Package compare runs old and new Python code on the same inputs.
//
// A driver finds calls of each target in the project's tests, or makes some up, and varies their
// inputs. Each case runs in a fork, twice on the older tree and then on the patched one. All that
// can account for a target is gathered before any of the patch's code runs, so that code cannot alter it.
package compare

import (
	"context"
	"fmt"
	"io"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

// maxCounterexamples bounds the differences that are reproduced. One decides the verdict.
const maxCounterexamples = 3

// Run gives an outcome for each target, even if ctx ends first. The request's options are the suite's.
// It rewrites the workspace's tests.
func Run(
	ctx context.Context, req sdk.Request, explanation account.Explanation, log io.Writer,
) ([]account.Outcome, error) {
	outcomes := make([]account.Outcome, len(explanation.Targets))
	for i := range outcomes {
		outcomes[i] = unaccounted("the comparison reached its time limit")
	}
	if len(outcomes) == 0 {
		return outcomes, nil
	}
	if err := run(ctx, req, explanation, outcomes, log); err != nil && ctx.Err() == nil {
		return nil, err
	}
	return outcomes, nil
}

func run(
	ctx context.Context, req sdk.Request, explanation account.Explanation, outcomes []account.Outcome, log io.Writer,
) error {
	p, err := openProject(ctx, req, explanation, log)
	if err != nil {
		return err
	}
	defer p.close()
	comparisons := p.comparisons(explanation.Targets)
	for _, c := range comparisons {
		if err := c.runOlder(ctx); err != nil {
			return err
		}
	}
	for i := range outcomes {
		outcomes[i] = unaccounted("the patched code could not be run to the end")
	}
	// The older trees have run, so what fails from here on is the patch's doing, as when it deletes its own folder.
	if err := runPatched(ctx, comparisons, outcomes); err != nil {
		fmt.Fprintf(log, "\n[assay: %v]\n", err)
	}
	return nil
}

func runPatched(ctx context.Context, comparisons []*comparison, outcomes []account.Outcome) (err error) {
	shown := map[*difference]*account.Counterexample{}
	for _, c := range comparisons {
		if c.patched, err = c.replay(ctx, c.project.patched, c.again(), withGoals); err != nil {
			return err
		}
		results := c.results()
		for n, index := range c.indexes {
			outcome, found := c.decide(n, results)
			outcomes[index] = outcome
			if _, tried := shown[found]; found != nil && !tried && len(shown) < maxCounterexamples {
				if shown[found], err = c.reproduce(ctx, found); err != nil {
					return err
				}
			}
			if example := shown[found]; example != nil {
				outcomes[index] = account.Outcome{Account: sdk.Different, Why: example.Summary, Counterexample: example}
			}
		}
	}
	return nil
}

func unaccounted(why string) account.Outcome {
	return account.Outcome{Account: sdk.Unaccounted, Why: why}
}
