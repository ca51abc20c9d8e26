package gateway

import (
	"context"
	"sync"
	"time"
)

// A clock adds up the time that waits and failed tries took, which the agent is not charged. Overlaps count once.
type clock struct {
	pause func() (resume func())

	mu      sync.Mutex
	waiting int
	resume  func()
	// refunded are the periods that the agent is not charged, in order and apart. While a call waits, the last is
	// growing.
	refunded []period
}

type period struct{ from, to time.Time }

func (c *clock) waited() (total time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.extendLastWait(time.Now())
	for _, p := range c.refunded {
		total += p.to.Sub(p.from)
	}
	return total
}

func (c *clock) extendLastWait(now time.Time) {
	if c.waiting > 0 {
		c.refunded[len(c.refunded)-1].to = now
	}
}

// refund takes the time from then to now off the agent's, and returns the part of it that had been charged.
func (c *clock) refund(then time.Time) (charged time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	c.extendLastWait(now)
	var already time.Duration
	for n := len(c.refunded); n > 0 && c.refunded[n-1].to.After(then); n-- {
		last := c.refunded[n-1]
		if last.from.Before(then) {
			then = last.from
		}
		already, c.refunded = already+last.to.Sub(last.from), c.refunded[:n-1]
	}
	c.refunded = append(c.refunded, period{then, now})
	return now.Sub(then) - already
}

// sleep waits with the agent's clock stopped, and returns for how long it did.
func (c *clock) sleep(ctx context.Context, d time.Duration) time.Duration {
	c.mu.Lock()
	start := time.Now()
	c.waiting++
	if c.waiting == 1 {
		c.refunded = append(c.refunded, period{start, start})
		if c.pause != nil {
			c.resume = c.pause()
		}
	}
	c.mu.Unlock()

	select {
	case <-time.After(d):
	case <-ctx.Done():
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	end := time.Now()
	c.extendLastWait(end)
	c.waiting--
	if c.waiting == 0 && c.resume != nil {
		c.resume()
	}
	return end.Sub(start)
}
