package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

const (
	// maxAttempts bounds the differences that are shrunk and reproduced, after each search.
	maxAttempts = 3
	maxShrinks  = 16
	// confirmations is how often each version must do the same. An order that rests on identity hashes does not.
	confirmations = 6
)

// show tries to make a counterexample of the differences so far. If it does, the error is errDiffers.
func (c *comparison) show(ctx context.Context) error {
	for range maxAttempts {
		certain := slices.DeleteFunc(slices.Clone(c.results), func(r *result) bool { return r.tried || !r.certain() })
		if len(certain) == 0 || c.Doubt != "" {
			return nil
		}
		r := slices.MinFunc(certain, simplestFirst)
		r.tried = true
		small, example, err := r, (*account.Counterexample)(nil), c.askWitness(ctx, r)
		if err == nil {
			small, err = c.shrink(ctx, r)
		}
		if err == nil {
			example, err = c.reproduce(ctx, small)
		}
		if errors.Is(err, errNotShown) {
			fmt.Fprintf(c.log, "[assay: %s%s, but %v]\n", c.brief(ctx, small), small.says(), err)
			continue
		} else if err != nil {
			return err
		}
		for _, target := range c.targets {
			if small.bearsOn(target) {
				c.outcomes[target] = account.Outcome{
					Account: sdk.Different, Why: example.Summary, Counterexample: example,
				}
			}
		}
		return errDiffers
	}
	return nil
}

func (r *result) certain() bool { return !r.agrees() && r.doubt() == "" }

func (c *comparison) shrink(ctx context.Context, r *result) (*result, error) {
	for range maxShrinks {
		answer, err := c.base.ask(ctx, "shrink", []row{{"case", r.call}})
		if err != nil {
			return nil, err
		}
		results, err := c.compare(ctx, named(answer, "case"))
		results = slices.DeleteFunc(results, func(smaller *result) bool {
			// A result is the plainest thing to show.
			return !smaller.certain() || !slices.ContainsFunc(c.targets, smaller.bearsOn) ||
				r.key() == "outcome" && smaller.key() != "outcome"
		})
		if errors.Is(err, errEnded) || err == nil && len(results) == 0 {
			break
		} else if err != nil {
			return nil, err
		}
		r = slices.MinFunc(results, simplestFirst)
	}
	return r, nil
}

var errNotShown = errors.New("that is not shown")

func (c *comparison) reproduce(ctx context.Context, r *result) (*account.Counterexample, error) {
	key, alone := r.key(), []row{{"case", r.call}}
	for range confirmations {
		for d, want := range map[*driver]seen{c.base: r.old, c.patched: r.now} {
			got, err := d.run(ctx, alone)
			if err != nil {
				return nil, err
			} else if got[0].values[key] != want.values[key] {
				return nil, fmt.Errorf("%w by another run", errNotShown)
			}
		}
	}
	if err := c.askWitness(ctx, r); err != nil {
		return nil, err
	}
	example := &account.Counterexample{Summary: c.brief(ctx, r) + r.says()}
	// The two versions need a program each only where the case names something that was renamed.
	programs := map[string]string{}
	for _, d := range []*driver{c.base, c.patched} {
		answer, err := d.ask(ctx, "program", append(alone, row{"key", key}))
		if err != nil {
			return nil, err
		}
		text := program(answer, example.Summary, key, r.old.values[key])
		// The compiler copies a constant into its user.
		if programs[text] == "" || !strings.HasSuffix(field(answer, "call", 1), ")") {
			if programs[text], err = c.compile(ctx, d, text); err != nil {
				return nil, err
			}
		}
		if err := c.check(ctx, d, programs[text]); err != nil {
			return nil, err
		}
		example.Script = []byte(text)
	}
	return example, nil
}

// askWitness fails if the reference solution does not itself behave as the old code in a case.
func (c *comparison) askWitness(ctx context.Context, r *result) (err error) {
	if c.Reference == nil {
		return nil
	}
	other := reference
	if c.fromReference {
		other = old
	}
	if c.witness == nil {
		if c.witness, err = c.newDriver(other); err != nil {
			return err
		}
	}
	got, err := c.witness.run(ctx, []row{{"case", r.call}})
	if err != nil {
		return err
	}
	// What the reference has moved away is still the old code's to say. What only the reference has is not.
	if key := r.key(); got[0].values[key] == r.old.values[key] || got[0].ended == absent && !c.fromReference {
		return nil
	}
	return fmt.Errorf("%w, since the reference solution changes that too", errNotShown)
}
