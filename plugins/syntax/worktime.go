package syntax

import (
	"context"
	"syscall"
	"time"
)

// tick is how often the time that a parse has worked is looked at.
const tick = 100 * time.Millisecond

// WithWorkLimit returns a context that is cancelled once the process has
// worked for limit. tree-sitter's own limit is on the wall clock, by which a
// busy or suspended machine would refuse a sound file.
func WithWorkLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for w := (work{last: cpuTime()}); w.total < limit; w.advance(cpuTime()) {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
		cancel()
	}()
	return ctx, cancel
}

// work adds up readings of the processor time, taken a tick apart.
type work struct{ last, total time.Duration }

// advance counts at most a tick: the rest is other threads', or the pause of a
// virtual machine, which its kernel may charge to whatever was running.
func (w *work) advance(now time.Duration) {
	w.last, w.total = now, w.total+min(now-w.last, tick)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
