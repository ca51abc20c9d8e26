package worker

import (
	"context"

	"assay/agentrun"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/plugins/sdk"
)

// relayEvents passes an agent's events to whoever follows the run, and what it
// spends to the run's account, without ever making the agent wait.
// events.jsonl has the events whole, and the phase's commit has the whole sum.
func (j *job) relayEvents(ctx context.Context) (send func(agentrun.Event), stop func()) {
	const maxRelayed = 5000
	queue, done := make(chan agentrun.Event, maxRelayed), make(chan struct{})
	go func() {
		defer close(done)
		var seen domain.Spend
		relayed := 0
		for e := range queue {
			if call, ok := e.Data.(agentrun.ModelCall); ok {
				seen.Add(spendOf(result.Usage{
					TokensInput: call.TokensInput, TokensOutput: call.TokensOutput, CostUSD: call.CostUSD,
				}))
			}
			// Whoever watches a command should know why nothing happens.
			if e.Type == sdk.EventModelWait {
				j.progress(ctx)(e.Summary())
			}
			relayed++
			if relayed <= maxRelayed {
				j.report(ctx, domain.Event{Type: domain.EventAgent, Kind: e.Type, Message: e.Summary()})
			}
			if len(queue) == 0 {
				j.book(ctx, seen) //nolint:errcheck // the next call books the whole sum
			}
		}
	}()
	send = func(e agentrun.Event) {
		select {
		case queue <- e:
		default:
		}
	}
	return send, func() { close(queue); <-done }
}

// book tells the run what the agent has spent so far, so that a budget counts
// it even if this worker is killed.
func (j *job) book(ctx context.Context, spent domain.Spend) error {
	if spent.Beyond(j.booked) == (domain.Spend{}) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), domain.LeaseTime)
	defer cancel()
	err := j.Store.Book(ctx, j.trial, spent)
	if err == nil {
		j.booked = spent
	}
	return err
}
