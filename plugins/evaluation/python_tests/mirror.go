package pythontests

import (
	"io/fs"
	"os"
	"path/filepath"
)

// workingDir returns an empty folder whose parent has the workspace's files.
// The workspace is read-only, and any folder of its own may hold the agent's
// files, so the parent is a mirror: real folders, and a link for each file.
func workingDir(workspace, mirror string) (string, error) {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return "", err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() {
			return os.Mkdir(filepath.Join(mirror, name), 0o755)
		}
		if d.Type()&fs.ModeSymlink != 0 {
			if _, err := root.Stat(name); err != nil {
				return nil //nolint:nilerr // a link that dangles or leaves the tree is not one of its files
			}
		}
		return os.Symlink(filepath.Join(workspace, name), filepath.Join(mirror, name))
	})
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(mirror, "hidden-")
}
