package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"assay/plugins/sdk"
)

// Place writes a file into a patched tree, in place of whatever the patch put
// there or in its way.
func Place(root *os.Root, name string, content []byte, mode os.FileMode) error {
	for i, c := range name {
		if c != '/' {
			continue
		}
		if info, err := root.Lstat(name[:i]); err == nil && !info.IsDir() {
			if err := root.Remove(name[:i]); err != nil {
				return err
			}
		}
	}
	return errors.Join(root.RemoveAll(name), root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, content, mode))
}

// Undo puts some of a patched tree's changes back as they are in the folder baseline.
func Undo(root *os.Root, baseline string, changes []sdk.Change) error {
	// Additions go first, while their paths still lead where the patch put them.
	for _, c := range changes {
		if c.Status != sdk.Added {
			continue
		}
		if err := root.RemoveAll(c.Path); err != nil {
			return fmt.Errorf("restore %s: %w", c.Path, err)
		}
		// An empty folder still means something, such as a namespace package to Python.
		for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
			if _, absent := os.Lstat(filepath.Join(baseline, dir)); absent == nil || root.Remove(dir) != nil {
				break
			}
		}
	}
	for _, c := range changes {
		if c.Status != sdk.Added {
			if err := putBack(root, c.Path, filepath.Join(baseline, c.Path)); err != nil {
				return fmt.Errorf("restore %s: %w", c.Path, err)
			}
		}
	}
	return nil
}

func putBack(root *os.Root, name, before string) error {
	info, err := os.Lstat(before)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(before)
		return errors.Join(err, Place(root, name, nil, 0o644), root.Remove(name), root.Symlink(target, name))
	}
	content, err := os.ReadFile(before)
	if err != nil {
		return err
	}
	return Place(root, name, content, info.Mode().Perm()|0o200)
}
