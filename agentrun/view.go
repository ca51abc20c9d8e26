package agentrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"assay/artifacts/result"
)

// ErrNoWorkspace means that the agent has not started, or has ended.
var ErrNoWorkspace = errors.New("no agent is at work")

// View looks at an agent's workspace without changing it. The zero value is ready.
type View struct {
	mu      sync.RWMutex
	attempt *attempt
}

func (a *attempt) showWorkspace() (end func()) {
	show := func(shown *attempt) {
		if v := a.View; v != nil {
			v.mu.Lock()
			defer v.mu.Unlock()
			v.attempt = shown
		}
	}
	show(a)
	return func() { show(nil) }
}

// Files calls read with the workspace's folder, which stays the agent's until it returns.
func (v *View) Files(read func(dir string) error) error {
	return v.with(func(a *attempt) error { return read(a.tree.Dir) })
}

// Diff returns the change so far, of at most limit bytes, and whether that is all of it.
func (v *View) Diff(ctx context.Context, limit int64) (patch []byte, whole bool, err error) {
	err = v.with(func(a *attempt) error {
		scratch, err := os.MkdirTemp(a.scratch, "view-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		file := filepath.Join(scratch, result.PatchFile)
		captured, err := a.tree.Capture(ctx, file, a.captureOptions(limit, scratch, true))
		if whole = captured.TooLarge == ""; err == nil {
			patch, err = os.ReadFile(file)
		}
		return err
	})
	return patch, whole, err
}

func (v *View) with(f func(*attempt) error) error {
	v.mu.RLock()
	defer v.mu.RUnlock()
	if v.attempt == nil {
		return ErrNoWorkspace
	}
	return f(v.attempt)
}
