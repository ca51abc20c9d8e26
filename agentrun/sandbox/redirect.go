package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"assay/deploy/toolchain"
	"assay/plugins/sdk"
)

// The methods here let a tool whose copy of the project was taken out reach the
// workspace. A box may get its tools and its workspace in either order.

func (b *Box) workspaceLink() string { return filepath.Join(b.dir, "workspace-link") }

func (b *Box) useWorkspace(host, seen string) error {
	if b.checkout != "" {
		return nil
	}
	b.checkout, b.env[sdk.VarWorkspace] = host, seen
	err := os.Symlink(host, b.workspaceLink())
	for _, t := range b.tools {
		err = errors.Join(err, b.linkBuilt(t))
	}
	return err
}

// linkBuilt puts what the project's install generated into the workspace, as an
// editable install does. They are links, so that a search of the code passes them
// over, and lead to copies, so that a build can write them again.
func (b *Box) linkBuilt(t toolchain.Tool) error {
	if len(t.Built) == 0 {
		return nil
	}
	host, err := os.MkdirTemp(b.dir, "built-")
	if err == nil {
		err = errors.Join(os.Chmod(host, 0o755), os.CopyFS(host, os.DirFS(filepath.Join(t.Dir, toolchain.BuiltFolder))))
	}
	if err != nil {
		return fmt.Errorf("copy the project's generated files: %w", err)
	}
	// Older than any source, or a build would take them to be up to date.
	old := time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)
	err = filepath.WalkDir(host, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		return os.Chtimes(path, old, old)
	})
	seen, mountErr := b.MountWritable(host, "/assay/built/"+t.Name)
	tree, openErr := os.OpenRoot(b.checkout)
	if err := errors.Join(err, mountErr, openErr); err != nil {
		return err
	}
	defer tree.Close()
	for _, name := range t.Built {
		// The patch may have removed the folder, or added the file.
		folder, folderErr := tree.Lstat(path.Dir(name))
		_, fileErr := tree.Lstat(name)
		if folderErr == nil && folder.IsDir() && fileErr != nil {
			err = errors.Join(err, tree.Symlink(seen+"/"+name, name))
		}
	}
	return err
}

// mountRedirected shows a tool, and returns it with the Target that the box sees.
func (b *Box) mountRedirected(t toolchain.Tool) toolchain.Tool {
	t.Target = b.mountTool(t)
	if b.runtime.opts.Isolation != None {
		// Node.js looks for a package in each folder above the one that imports it.
		if t.NodeModules != "" && !b.hasMount("/node_modules") {
			b.Mount(filepath.Join(t.Dir, t.NodeModules), "/node_modules")
		}
	} else if len(t.Links) > 0 {
		t.Target = filepath.Join(b.dir, "tools", t.Name)
		b.err = errors.Join(b.err, b.mirror(t))
	}
	return t
}

// mirror makes, at a tool's Target, a view of it whose links lead to this box's
// workspace. Without isolation each workspace has a path of its own.
func (b *Box) mirror(t toolchain.Tool) error {
	folders := map[string]bool{".": true}
	for name := range t.Links {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for dir := range folders {
		entries, err := os.ReadDir(filepath.Join(t.Dir, dir))
		err = errors.Join(err, os.MkdirAll(filepath.Join(t.Target, dir), 0o755))
		for _, e := range entries {
			name := path.Join(dir, e.Name())
			to := filepath.Join(t.Dir, name)
			if inside, ok := t.Links[name]; ok {
				to = filepath.Join(b.workspaceLink(), inside)
			}
			if !folders[name] {
				link := filepath.Join(t.Target, name)
				err = errors.Join(err, os.RemoveAll(link), os.Symlink(to, link))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
