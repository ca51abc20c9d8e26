package gateway

import (
	"context"
	"sync"
	"time"
)

// A clock keeps the time that the provider cost out of the agent's, and counts it once however many calls lost it.
type clock struct {
	pause func() (resume func())

	mu      sync.Mutex
	waiting int
	resume  func()
	// excused are the times that the agent is not charged, in order and apart. While a call waits, the last is growing.
	excused []period
}

type period struct{ from, to time.Time }

func (c *clock) waited() (total time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catchUp(time.Now())
	for _, p := range c.excused {
		total += p.to.Sub(p.from)
	}
	return total
}

func (c *clock) catchUp(now time.Time) {
	if c.waiting > 0 {
		c.excused[len(c.excused)-1].to = now
	}
}

// excuse takes the time from then to now off the agent's, and returns the part of it that had been charged.
func (c *clock) excuse(then time.Time) (charged time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	c.catchUp(now)
	var already time.Duration
	for n := len(c.excused); n > 0 && c.excused[n-1].to.After(then); n-- {
		last := c.excused[n-1]
		if last.from.Before(then) {
			then = last.from
		}
		already, c.excused = already+last.to.Sub(last.from), c.excused[:n-1]
	}
	c.excused = append(c.excused, period{then, now})
	return now.Sub(then) - already
}

// stand waits with the agent's clock stopped, and returns for how long it did.
func (c *clock) stand(ctx context.Context, d time.Duration) time.Duration {
	c.mu.Lock()
	start := time.Now()
	c.waiting++
	if c.waiting == 1 {
		c.excused = append(c.excused, period{start, start})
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
	c.catchUp(end)
	c.waiting--
	if c.waiting == 0 && c.resume != nil {
		c.resume()
	}
	return end.Sub(start)
}
