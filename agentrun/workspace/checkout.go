package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Checkout is a tree on loan. Release it when nothing runs in it any more.
type Checkout struct {
	Dir      string
	pool     *Pool
	snapshot *Snapshot
	// key is the same for checkouts that can stand in for one another.
	key string
	// journal is nil if it will not be reused.
	journal *journal
	watches int
	// originals is set if it will be reused, and untrusted code runs in it.
	originals *originals
	// restamping ends when it may be lent again.
	restamping errgroup.Group
}

// prepareReuse makes a new checkout ready to be reused.
func (c *Checkout) prepareReuse(writable bool) (err error) {
	if writable {
		if c.originals, err = keepOriginals(c.Dir, filepath.Join(filepath.Dir(c.Dir), "originals")); err == nil {
			err = c.originals.restamp()
		}
	}
	if err == nil {
		c.journal, err = newJournal(c.Dir, writable)
	}
	return err
}

// Capture is [Snapshot.Capture] for an agent's checkout.
func (c *Checkout) Capture(ctx context.Context, patch string, opts CaptureOptions) (Captured, error) {
	if c.journal == nil {
		return c.snapshot.Capture(ctx, c.Dir, patch, opts)
	}
	return c.snapshot.capture(ctx, c.Dir, c.journal.roots(), patch, opts)
}

// Release gives the checkout back.
func (c *Checkout) Release() {
	if c.journal == nil || c.reset() != nil {
		c.discard()
		return
	}
	if c.originals != nil {
		// It takes time for every file, so the trial goes on meanwhile.
		c.restamping.Go(c.originals.restamp)
	}
	p := c.pool
	p.mu.Lock()
	p.idle = append(p.idle, c)
	p.mu.Unlock()
	p.trim(func() bool { return len(p.idle) > maxIdle })
}

// pristine is where a path is kept as it should be.
func (c *Checkout) pristine(name string) string {
	if within(name, ".git") {
		return filepath.Join(filepath.Dir(c.Dir), name)
	}
	return filepath.Join(c.snapshot.Files(), name)
}

func (c *Checkout) reset() error {
	roots := c.journal.roots()
	if slices.Equal(roots, []string{"."}) {
		return errOverflow
	}
	if c.originals != nil {
		if err := c.originals.restore(roots, c.pristine, c.pool.Remove); err != nil {
			return err
		}
	}
	for _, name := range roots {
		var err error
		full := filepath.Join(c.Dir, name)
		if c.originals == nil {
			if err = c.pool.Remove(full); err == nil && exists(c.pristine(name)) {
				err = copyTree(c.pristine(name), full)
			}
		} else if exists(full) {
			err = c.journal.watch(name)
		}
		if err != nil {
			return err
		}
	}
	return c.journal.markClean()
}

func (c *Checkout) discard() {
	c.restamping.Wait() //nolint:errcheck // it goes either way
	if c.journal != nil {
		c.journal.close()
	}
	c.pool.Remove(filepath.Dir(c.Dir)) //nolint:errcheck // the folder's owner sweeps what is left
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	c.pool.watches -= c.watches
}
