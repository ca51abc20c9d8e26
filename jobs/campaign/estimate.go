package campaign

import (
	"context"
	"fmt"
	"slices"

	"assay/artifacts/result"
)

// Estimate is a guess from earlier trials, and no measurement.
type Estimate struct {
	Tokens  *float64
	CostUSD *float64
	Seconds *float64
	Basis   string // The trials that it rests on.
}

// DryRun is what a campaign would do.
type DryRun struct {
	Trials       int
	Combinations []Combination
	Estimate     Estimate
	Warnings     []string
}

// Check is a dry run.
func (s *Service) Check(ctx context.Context, req Request) (dry DryRun, err error) {
	if dry.Combinations, err = s.combinations(ctx, req); err != nil {
		return dry, err
	}
	var tokens, cost, seconds []*float64
	for i := range dry.Combinations {
		c := &dry.Combinations[i]
		if c.plan == nil {
			continue
		}
		if c.Estimate, err = s.estimate(ctx, req.Benchmark, *c); err != nil {
			return dry, err
		}
		for _, warning := range c.plan.Warnings() {
			if !slices.Contains(dry.Warnings, warning) {
				dry.Warnings = append(dry.Warnings, warning)
			}
		}
		part := result.OrZero(c.Estimate)
		dry.Trials += c.Trials
		seconds = append(seconds, part.Seconds)
		if !c.Free {
			tokens, cost = append(tokens, part.Tokens), append(cost, part.CostUSD)
		}
	}
	dry.Estimate = Estimate{sum(tokens), sum(cost), sum(seconds), "the sum of the combinations' estimates"}
	return dry, nil
}

// sum is null if there is no part, or a part is null.
func sum(parts []*float64) (total *float64) {
	for _, part := range parts {
		if part == nil {
			return nil
		}
		total = new(result.OrZero(total) + *part)
	}
	return total
}

// estimate takes the earlier trials that are most like a combination's own.
func (s *Service) estimate(ctx context.Context, benchmark string, c Combination) (*Estimate, error) {
	like := map[string]string{"benchmark": benchmark, "agent": c.Agent, "setup": c.Setup}
	bases := [][2]string{{"", "this agent, model and setup"}, {"setup", "this agent and model, under other setups"}}
	if c.Model != nil {
		like["provider"], like["model"] = *c.Provider, *c.Model
		bases = append(bases, [2]string{"agent", "this model, with other agents"})
	}
	for _, basis := range bases {
		delete(like, basis[0])
		t, err := s.Store.Typical(ctx, like)
		if err != nil {
			return nil, err
		} else if t.Trials == 0 {
			continue
		}
		scale := func(mean *float64) *float64 {
			if mean == nil {
				return nil
			}
			return new(*mean * float64(c.Trials))
		}
		return &Estimate{
			scale(t.Tokens), scale(t.CostUSD), scale(t.Seconds),
			fmt.Sprintf("%d earlier trials of %s", t.Trials, basis[1]),
		}, nil
	}
	return nil, nil
}
