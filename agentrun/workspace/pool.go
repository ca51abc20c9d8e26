package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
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
	// GiveAway makes a path, and all below it, the sandbox user's.
	GiveAway func(path string) error
	// Fresh writes every checkout in full.
	Fresh bool

	mu sync.Mutex
	// idle is oldest first.
	idle    []*Checkout
	watches int
}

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
			err = p.GiveAway(full)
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
		err = p.GiveAway(c.Dir)
	}
	if err != nil {
		c.discard()
		return nil, err
	}
	if !p.Fresh && (kind == forReading || p.reserve(c)) {
		//nolint:errcheck // past the kernel's limits, or with no hard links, it is used once
		c.follow(kind != forReading)
	}
	return c, nil
}

// follow makes a new checkout ready to be reused.
func (c *Checkout) follow(writable bool) (err error) {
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
func (p *Pool) trim(crowded func() bool) {
	for {
		p.mu.Lock()
		if len(p.idle) == 0 || !crowded() {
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
	return c.journal.settle()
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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// copyTree copies a file, a link or a folder with its modes.
func copyTree(from, to string) error {
	return filepath.Walk(from, func(source string, info fs.FileInfo, err error) error {
		target := to + source[len(from):]
		switch {
		case err != nil:
			return err
		case info.IsDir():
			return os.Mkdir(target, info.Mode().Perm())
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(source)
			return errors.Join(err, os.Symlink(link, target))
		}
		in, err := openUnseen(source)
		if err != nil {
			return err
		}
		defer in.Close()
		out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(out, in)
		return errors.Join(err, out.Close())
	})
}
