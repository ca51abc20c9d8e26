package jobs

import (
	"context"
	"time"

	"assay/agentrun"
	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/jobs/store"
)

// relayEvents passes an agent's events to whoever follows the run, and what it
// spends to the run's account, without ever making the agent wait.
// events.jsonl has the events whole, and the phase's commit has the whole sum.
func (j *job) relayEvents(ctx context.Context) (send func(agentrun.Event), stop func()) {
	const most = 5000
	queue, done := make(chan agentrun.Event, most), make(chan struct{})
	go func() {
		defer close(done)
		var seen store.Spend
		var batch []store.Event
		relayed := 0
		for e := range queue {
			if call, ok := e.Data.(gateway.Call); ok {
				seen.Add(spendOf(result.Usage{TokensInput: call.TokensInput, TokensOutput: call.TokensOutput, CostUSD: call.CostUSD}))
			}
			batch = append(batch, store.Event{Type: store.EventAgent, Kind: e.Type, Message: e.Summary()})
			if len(queue) > 0 {
				continue
			}
			j.book(ctx, seen)
			if relayed += len(batch); relayed <= most {
				j.report(ctx, batch...)
			}
			batch = nil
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
func (j *job) book(ctx context.Context, spent store.Spend) {
	if spent == j.booked {
		return
	}
	// An update that is cut short may still have happened, and would count twice.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if j.Store.AddSpend(ctx, j.run.ID, spent.Beyond(j.booked)) == nil {
		j.booked = spent
	}
}
