package workspace

import (
	"context"
	"errors"
	"os"
)

// Write puts the patched files into the new folder dir, without a .git.
func (p *Patched) Write(ctx context.Context, dir string) error {
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.Remove(dir), copyTree(p.snapshot.Files(), dir)); err != nil {
		return err
	}
	_, err := p.overlay(ctx, dir)
	return err
}
