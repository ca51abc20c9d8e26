package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"assay/deploy/disk"

	"github.com/gofrs/flock"
)

func (r *Runtime) claimScratch() (err error) {
	// Without this lock, another process could take our new folder for a dead one's and remove it before we have locked
	// it.
	dirLock := flock.New(filepath.Join(r.opts.Dir, ".lock"))
	if err := dirLock.Lock(); err != nil {
		return err
	}
	defer dirLock.Close()
	entries, err := os.ReadDir(r.opts.Dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.IsDir() {
			dir := filepath.Join(r.opts.Dir, e.Name())
			owner := flock.New(filepath.Join(dir, ".lock"))
			if dead, _ := owner.TryLock(); dead {
				RemoveAll(dir) //nolint:errcheck // the next start tries again
			}
			owner.Close()
		}
	}
	if r.scratch, err = os.MkdirTemp(r.opts.Dir, "p"); err != nil {
		return err
	}
	r.lock = flock.New(filepath.Join(r.scratch, ".lock"))
	return r.lock.Lock()
}

// TempDir makes a folder that lasts at most as long as the runtime.
func (r *Runtime) TempDir(name string) (string, error) {
	dir, err := os.MkdirTemp(r.scratch, name+"-")
	if err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o755)
}

// RemoveAll removes a folder that a sandbox wrote, whatever modes it left.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	//nolint:errcheck // RemoveAll reports what is left
	filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			os.Chmod(path, 0o700) //nolint:errcheck // the same
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// CheckSpace fails on a disk so full that an agent's work could not be kept.
func (r *Runtime) CheckSpace() error {
	if err := disk.Full(r.scratch); err != nil {
		return fmt.Errorf("no room for workspaces: %w", err)
	}
	return nil
}
