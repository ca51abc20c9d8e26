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

// A hold is a wait for a rate limit, which all of a trial's calls keep. Without it, an agent that tires of waiting
// and asks again, or one with sub-agents, would run into the limit anew.
type hold struct {
	period
	// refused is the try that met the limit, and waits the number of waits up to it.
	refused try
	waits   int
}

// run tries until there is an answer, or no reason to expect one.
func (f *flight) run(ctx context.Context) {
	defer func() { f.Cause = f.last.cause }()
	f.relay = f.request.Relay()
	waits := 0
	for adaptations := 0; f.keepHold(ctx, &waits); f.Retries++ {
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
			f.liftHold()
			return
		}
		cause := f.reconsider(t)
		f.last.cause = cause
		if !cause.Judged() {
			f.excuse(start)
		}
		if !f.streaming && cause.adaptable() && adaptations < maxAdaptations && f.adapt() {
			f.last = try{}
			adaptations++
			continue
		}
		wait, worthIt := f.nextWait(waits)
		waits++
		if worthIt && cause == CauseRateLimit {
			f.setHold(hold{period{time.Now(), time.Now().Add(wait)}, f.last, waits})
		}
		// Once the agent has a part of the answer, only the agent can ask again.
		if !worthIt || f.streaming || !f.wait(ctx, wait) {
			return
		}
	}
}

// nextWait says how long to wait after the last try, if another may do better.
func (f *flight) nextWait(waits int) (wait time.Duration, worthIt bool) {
	t, p := &f.last, f.opts.Patience
	if !t.cause.passing() || t.silent {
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
	// Trials that were refused together should not come back together.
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
func (f *flight) wait(ctx context.Context, d time.Duration) bool {
	if f.opts.OnWait != nil {
		f.opts.OnWait(Wait{Length: d, Cause: f.last.cause, Error: f.hide(f.last.String())})
	}
	f.WaitedSeconds += f.clock.stand(ctx, d).Seconds()
	f.Abandoned = ctx.Err() != nil
	return !f.Abandoned
}

// excuse gives the agent back the time since then.
func (f *flight) excuse(then time.Time) {
	if charged := f.clock.excuse(then); f.opts.Refund != nil {
		f.opts.Refund(charged)
	}
}

// keepHold waits out a limit that another call met, and goes on with that call's count of waits.
func (f *flight) keepHold(ctx context.Context, waits *int) bool {
	for {
		f.mu.Lock()
		h := f.ledger.hold
		f.mu.Unlock()
		*waits = max(*waits, h.waits)
		left := time.Until(h.to)
		if left <= 0 {
			return true
		}
		f.excuse(h.from)
		f.last = h.refused
		if !f.wait(ctx, left) {
			return false
		}
	}
}

func (f *flight) setHold(h hold) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if h.to.After(f.ledger.hold.to) {
		f.ledger.hold = h
	}
}

// liftHold starts the count of waits anew. The hold's time stays, as the answer may have begun before the limit.
func (f *flight) liftHold() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ledger.hold.waits = 0
}
