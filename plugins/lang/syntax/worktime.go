package syntax

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// tick is how often the time that a parse has worked is looked at.
const tick = 100 * time.Millisecond

// WithWorkLimit returns a context that is cancelled once the calling goroutine
// has worked for limit. That goroutine must call the function that it returns.
// tree-sitter's own limit is on the wall clock, by which a busy or suspended
// machine would refuse a sound file.
func WithWorkLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	runtime.LockOSThread()
	thread := unix.Gettid()
	start := cpuTime(thread)
	go func() {
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for w := (work{last: start}); w.total < limit; w.advance(cpuTime(thread)) {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
		cancel()
	}()
	return ctx, func() { cancel(); runtime.UnlockOSThread() }
}

// work adds up readings of the processor time, taken a tick apart.
type work struct{ last, total time.Duration }

// advance counts at most a tick: the rest is the pause of a
// virtual machine, which its kernel may charge to whatever was running.
func (w *work) advance(now time.Duration) {
	w.last, w.total = now, w.total+min(now-w.last, tick)
}

// cpuTime reads one thread's clock, whose id is made as pthread_getcpuclockid makes it.
func cpuTime(thread int) time.Duration {
	const ofOneThread, timeOnProcessor = 4, 2
	var used unix.Timespec
	// It fails only once the thread has gone.
	_ = unix.ClockGettime(int32(^thread<<3|ofOneThread|timeOnProcessor), &used)
	return time.Duration(used.Nano())
}
