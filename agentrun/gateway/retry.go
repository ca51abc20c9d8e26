package gateway

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// How many waits a call may have. With the default backoff, the first two come to 1 and 14 minutes.
const (
	fewWaits   = 7
	manyWaits  = 20
	namedWaits = 60
	// maxAdaptations bounds the tries after a refusal, each of which lacks something that the provider named.
	maxAdaptations = 12
)

// A cooldown is a wait for a rate limit, which all of a trial's calls share. Without it, an agent that times out
// and asks again, or one with sub-agents, would run into the limit anew.
type cooldown struct {
	period
	// refused is the try that met the limit, and waits the number of waits up to it.
	refused try
	waits   int
}

// run tries until there is an answer, or no reason to expect one.
func (f *forwarder) run(ctx context.Context) {
	defer func() { f.Cause = f.last.cause }()
	f.relay = f.request.Relay()
	waits := 0
	for adaptations := 0; f.awaitCooldown(ctx, &waits); f.Retries++ {
		start := time.Now()
		t := f.try(ctx)
		if t.err != nil && ctx.Err() != nil {
			f.Status, f.Abandoned = t.status, true
			if f.streaming {
				f.last = try{}
			}
			return
		}
		f.last, f.Status = t, t.status
		if t.err == nil {
			f.resetWaitCount()
			return
		}
		cause := f.reclassify(t)
		f.last.cause = cause
		if !cause.Judged() {
			f.refund(start)
		}
		if !f.streaming && cause.adaptable() && adaptations < maxAdaptations && f.adapt() {
			f.last = try{}
			adaptations++
			continue
		}
		wait, retry := f.nextWait(waits)
		waits++
		if retry && cause == CauseRateLimit {
			f.startCooldown(cooldown{period{time.Now(), time.Now().Add(wait)}, f.last, waits})
		}
		// Once the agent has a part of the answer, only the agent can ask again.
		if !retry || f.streaming || !f.wait(ctx, wait) {
			return
		}
	}
}

// nextWait says how long to wait after the last try, if another may do better.
func (f *forwarder) nextWait(waits int) (wait time.Duration, retry bool) {
	t, p := &f.last, f.opts.Timeouts
	if !t.cause.transient() || t.silent {
		return 0, false
	}
	named, most := namedWait(t.header, t.err, time.Now()), manyWaits
	switch {
	case named > 0:
		most = namedWaits
	// A reply that broke off may have been paid for, and a provider that never answered may not be there.
	case t.cause == CauseBroken, t.cause == CauseUnreachable && !f.everAnswered():
		most = fewWaits
	}
	// The backoff holds even against a named wait, since a limit that is shared keeps naming milliseconds.
	wait = max(named, min(p.Backoff<<min(waits, 7), 120*p.Backoff))
	// Jitter, so that trials that were refused together do not come back together.
	wait += rand.N(min(wait/4, 10*time.Second) + 1)

	switch {
	case named > p.Wait:
		t.cause = CauseRateLimit
		t.err.Message += fmt.Sprintf(" (it asks to wait until %s, which is over the limit of %s)",
			time.Now().Add(named+time.Minute).UTC().Format("2006-01-02 15:04 UTC"), p.Wait)
	// Gemini may name seconds for it.
	case strings.Contains(t.err.Labels, "perday"):
		t.err.Message += " (a daily limit, which Google resets at midnight Pacific time)"
	case waits >= most:
		t.err.Message += fmt.Sprintf(" (still so after %d tries)", waits+1)
	case f.clock.waited()+wait > p.TotalWait:
		t.err.Message += fmt.Sprintf(" (the trial's waits would pass the limit of %s)", p.TotalWait)
	default:
		return wait, true
	}
	return 0, false
}

// wait reports whether it waited that long.
func (f *forwarder) wait(ctx context.Context, d time.Duration) bool {
	if f.opts.OnWait != nil {
		f.opts.OnWait(Wait{Length: d, Cause: f.last.cause, Error: f.hide(f.last.String())})
	}
	f.WaitedSeconds += f.clock.sleep(ctx, d).Seconds()
	f.Abandoned = ctx.Err() != nil
	return !f.Abandoned
}

// refund gives the agent back the time since then.
func (f *forwarder) refund(then time.Time) {
	charged := f.clock.refund(then)
	if f.opts.Refund != nil {
		f.opts.Refund(charged)
	}
}

// awaitCooldown waits out a limit that another call met, and goes on with that call's count of waits.
func (f *forwarder) awaitCooldown(ctx context.Context, waits *int) bool {
	for {
		f.mu.Lock()
		c := f.ledger.cooldown
		f.mu.Unlock()
		*waits = max(*waits, c.waits)
		left := time.Until(c.to)
		if left <= 0 {
			return true
		}
		f.refund(c.from)
		f.last = c.refused
		if !f.wait(ctx, left) {
			return false
		}
	}
}

func (f *forwarder) startCooldown(c cooldown) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if c.to.After(f.ledger.cooldown.to) {
		f.ledger.cooldown = c
	}
}

// resetWaitCount starts the count of waits anew. The cooldown's end stays, since the answer may have begun
// before the limit was met.
func (f *forwarder) resetWaitCount() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ledger.cooldown.waits = 0
}
