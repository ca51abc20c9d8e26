package agentrun

import (
	"sync"
	"time"
)

// clock counts an agent's own time. It is paused while the agent waits for the platform or for a provider.
type clock struct {
	mu     sync.Mutex
	limit  time.Duration
	expire func()
	spent  time.Duration
	since  time.Time
	timer  *time.Timer
	// pauses counts the pauses in force. The clock runs while it is 0.
	pauses int
}

// newClock returns a paused clock, and the function that starts it.
func newClock(limit time.Duration, expire func()) (c *clock, start func()) {
	c = &clock{limit: limit, expire: expire, pauses: 1}
	return c, sync.OnceFunc(c.resume)
}

func (c *clock) pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses++
	if c.pauses == 1 {
		c.timer.Stop()
		c.spent += time.Since(c.since)
	}
	return sync.OnceFunc(c.resume)
}

func (c *clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses--
	if c.pauses == 0 {
		c.since, c.timer = time.Now(), time.AfterFunc(c.limit-c.spent, c.expire)
	}
}

// refund gives back time that was charged and turned out not to be the agent's.
func (c *clock) refund(d time.Duration) {
	defer c.pause()()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spent = max(0, c.spent-d)
}

// stop ends the count, and returns it.
func (c *clock) stop() time.Duration {
	c.pause()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spent
}
