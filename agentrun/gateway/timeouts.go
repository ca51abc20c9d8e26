package gateway

import (
	"cmp"
	"time"
)

// Timeouts bound the gateway's waiting. A zero field takes its default.
type Timeouts struct {
	// Backoff is the least wait after a failure. It doubles with each, up to 120 times itself. The default is 500 ms.
	Backoff time.Duration
	// Wait is the longest wait that a provider may ask for. The default is 1 hour.
	Wait time.Duration
	// TotalWait limits a trial's waits together. The default is 6 hours.
	TotalWait time.Duration
	// Probe is how long a provider may take to begin a reply before it is asked for
	// any sign of life, and how long it then has to give one. The default is 15 s.
	Probe time.Duration
	// Silence is how long a live provider may send nothing of a stream. An answer
	// that is not streamed gets three times as long. The default is 4 minutes.
	Silence time.Duration
	// Grace is how long an agent that was refused for its budget may still
	// spend on the tool calls that it has been given. The default is 1 minute.
	Grace time.Duration
}

func (t Timeouts) withDefaults() Timeouts {
	return Timeouts{
		Backoff: cmp.Or(t.Backoff, 500*time.Millisecond), Wait: cmp.Or(t.Wait, time.Hour),
		TotalWait: cmp.Or(t.TotalWait, 6*time.Hour),
		Probe:     cmp.Or(t.Probe, 15*time.Second), Silence: cmp.Or(t.Silence, 4*time.Minute),
		Grace: cmp.Or(t.Grace, time.Minute),
	}
}

// A Wait is a time for which a call is kept from the provider.
type Wait struct {
	Length time.Duration
	Cause  Cause
	// Error is what the provider said.
	Error string
}
