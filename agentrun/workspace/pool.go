package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Pool lends checkouts.
type Pool struct {
	// NewDir makes a folder for one, and Remove takes it away whatever its modes.
	NewDir   func(name string) (string, error)
	Remove   func(dir string) error
	GiveAway func(path string) error
}

// Checkout is a tree on loan. Release it when nothing runs in it any more.
type Checkout struct {
	Dir      string
	pool     *Pool
	snapshot *Snapshot
}

func (p *Pool) lend(s *Snapshot, name string, write func(dir string) error) (*Checkout, error) {
	parent, err := p.NewDir(name)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Dir: filepath.Join(parent, "workspace"), pool: p, snapshot: s}
	if err := errors.Join(write(c.Dir), p.GiveAway(c.Dir)); err != nil {
		os.RemoveAll(parent)
		return nil, err
	}
	return c, nil
}

// ForAgent lends what [Snapshot.Checkout] makes.
func (p *Pool) ForAgent(ctx context.Context, s *Snapshot, ignore []string) (*Checkout, error) {
	return p.lend(s, "agent", func(dir string) error { return s.Checkout(ctx, dir, ignore) })
}

// ForStage lends the patched files, without a .git.
func (p *Pool) ForStage(ctx context.Context, patched *Patched) (*Checkout, error) {
	return p.lend(nil, "stage", func(dir string) error { return patched.Write(ctx, dir) })
}

// Capture is [Snapshot.Capture] for an agent's checkout.
func (c *Checkout) Capture(ctx context.Context, patch string, opts CaptureOptions) (Captured, error) {
	return c.snapshot.Capture(ctx, c.Dir, patch, opts)
}

// Release gives the checkout back.
func (c *Checkout) Release() {
	c.pool.Remove(filepath.Dir(c.Dir)) //nolint:errcheck // the folder's owner sweeps what is left
}
