package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
)

// maxIdle is room for the three kinds of checkout of two repositories.
const maxIdle = 6

// Pool lends checkouts. One that comes back has just its changed paths put back,
// which costs far less than a copy. If its changes could not be followed, or
// would show afterwards, it is removed.
type Pool struct {
	// NewDir makes a folder for one, and Remove takes a path away whatever its modes.
	NewDir func(name string) (string, error)
	Remove func(path string) error
	// Chown makes a path, and all below it, the sandbox user's.
	Chown func(path string) error
	// Fresh writes every checkout in full.
	Fresh bool

	mu sync.Mutex
	// idle is oldest first.
	idle    []*Checkout
	watches int
}

// The kinds of checkout.
const (
	forAgent   = "agent"
	forStage   = "stage"
	forReading = "reading"
)

// ForAgent lends what [Snapshot.Checkout] makes.
func (p *Pool) ForAgent(ctx context.Context, s *Snapshot, ignore []string) (*Checkout, error) {
	return p.lend(s, forAgent, fmt.Sprintf("%q", ignore), func(c *Checkout) error {
		if err := s.Checkout(ctx, c.Dir, ignore); err != nil || p.Fresh {
			return err
		}
		return copyTree(filepath.Join(c.Dir, ".git"), c.pristine(".git"))
	})
}

// ForStage lends the patched files, without a .git, to code that may change them.
func (p *Pool) ForStage(ctx context.Context, patched *Patched) (*Checkout, error) {
	return p.lendPatched(ctx, patched, forStage)
}

// ForReading is [Pool.ForStage] for files that nothing will write to. Their times
// show what earlier patches touched, so no agent and no project code may see them.
func (p *Pool) ForReading(ctx context.Context, patched *Patched) (*Checkout, error) {
	return p.lendPatched(ctx, patched, forReading)
}

func (p *Pool) lendPatched(ctx context.Context, patched *Patched, kind string) (*Checkout, error) {
	s := patched.snapshot
	c, err := p.lend(s, kind, "", func(c *Checkout) error { return copyTree(s.Files(), c.Dir) })
	if err != nil {
		return nil, err
	}
	touched, err := patched.overlay(ctx, c.Dir)
	for _, name := range touched {
		if c.journal != nil {
			c.journal.mark(name)
		}
		if full := filepath.Join(c.Dir, name); err == nil && kind == forStage && exists(full) {
			err = p.Chown(full)
		}
	}
	if err != nil {
		c.discard()
		return nil, err
	}
	return c, nil
}

func (p *Pool) lend(s *Snapshot, kind, variant string, write func(*Checkout) error) (*Checkout, error) {
	key := kind + s.Tree + variant
	for c := p.take(key); c != nil; c = p.take(key) {
		if c.restamping.Wait() == nil && len(c.journal.roots()) == 0 {
			return c, nil
		}
		c.discard() // something wrote to it while it was idle
	}
	parent, err := p.NewDir(kind)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Dir: filepath.Join(parent, "workspace"), pool: p, snapshot: s, key: key}
	if err = write(c); err == nil && kind != forReading {
		err = p.Chown(c.Dir)
	}
	if err != nil {
		c.discard()
		return nil, err
	}
	if !p.Fresh && (kind == forReading || p.reserve(c)) {
		//nolint:errcheck // past the kernel's limits, or with no hard links, it is used once
		c.prepareReuse(kind != forReading)
	}
	return c, nil
}

// take returns the newest idle checkout with a key, or nil.
func (p *Pool) take(key string) *Checkout {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, c := range slices.Backward(p.idle) {
		if c.key == key {
			p.idle = slices.Delete(p.idle, i, i+1)
			return c
		}
	}
	return nil
}

// reserve finds watches for a checkout, taking them from idle ones if it must.
func (p *Pool) reserve(c *Checkout) bool {
	const forGit = 30
	need := len(c.snapshot.blobs) + len(c.snapshot.dirs) + forGit
	p.trim(func() bool { return need <= watchBudget() && p.watches+need > watchBudget() })
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watches+need > watchBudget() {
		return false
	}
	p.watches, c.watches = p.watches+need, need
	return true
}

// trim removes the oldest idle checkouts for as long as crowded says.
func (p *Pool) trim(overLimit func() bool) {
	for {
		p.mu.Lock()
		if len(p.idle) == 0 || !overLimit() {
			p.mu.Unlock()
			return
		}
		oldest := p.idle[0]
		p.idle = slices.Delete(p.idle, 0, 1)
		p.mu.Unlock()
		oldest.discard()
	}
}

// Close removes the idle checkouts.
func (p *Pool) Close() { p.trim(func() bool { return true }) }
