package agentrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"assay/agentrun/workspace"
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

// Browse reads one path of the workspace, without the agent's secrets.
func (v *View) Browse(path string) (node workspace.Node, err error) {
	err = v.with(func(a *attempt) (err error) {
		node, err = workspace.Browse(a.tree.Dir, path)
		// A file that is cut may end in the middle of a secret.
		content, _ := a.secrets.hide([]byte(node.Content), node.Truncated)
		node.Name, node.Content = a.secrets.Replace(node.Name), string(content)
		for i := range node.Entries {
			node.Entries[i].Name = a.secrets.Replace(node.Entries[i].Name)
		}
		return err
	})
	return node, err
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
		whole = captured.TooLarge == ""
		if err == nil {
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
	return v.attempt.secrets.Err(f(v.attempt))
}
