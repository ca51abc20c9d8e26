package testedits

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"assay/plugins/sdk"
)

// maxFileBytes bounds the files that are analysed, as in follow/syntax.py.
const maxFileBytes = 4 << 20

// restore undoes changes. Additions go first, since one may be in the way.
func restore(req sdk.Request, changes []sdk.Change) error {
	for _, c := range changes {
		if c.Status != sdk.Added || lstat(req.Workspace, c.Path) == nil {
			continue
		}
		if err := os.RemoveAll(filepath.Join(req.Workspace, c.Path)); err != nil {
			return err
		}
		// An empty folder would still import, as a namespace package.
		dir := path.Dir(c.Path)
		for dir != "." && lstat(req.Baseline, dir) == nil && os.Remove(filepath.Join(req.Workspace, dir)) == nil {
			dir = path.Dir(dir)
		}
	}
	for _, c := range changes {
		if c.Status != sdk.Added {
			if err := put(filepath.Join(req.Baseline, c.Path), req.Workspace, c.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

// lstat is nil for a file that is missing or behind a link.
func lstat(root, name string) fs.FileInfo {
	var info fs.FileInfo
	for part := range strings.SplitSeq(name, "/") {
		if info != nil && !info.IsDir() {
			return nil
		}
		root = filepath.Join(root, part)
		if info, _ = os.Lstat(root); info == nil {
			return nil
		}
	}
	return info
}

// isPlainFile reports whether a file can be handed to the analysis.
func isPlainFile(root, name string) bool {
	info := lstat(root, name)
	return info != nil && info.Mode().IsRegular() && info.Size() <= maxFileBytes && utf8.ValidString(name)
}

// clearWay makes real folders down to name, and removes what is at name. The
// patch may have put a file or a link where a folder was.
func clearWay(root, name string) (string, error) {
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", err
	}
	target := root
	for part := range strings.SplitSeq(name, "/") {
		if info, err := os.Lstat(target); target != root && (err != nil || !info.IsDir()) {
			if err := errors.Join(os.RemoveAll(target), os.Mkdir(target, 0o755)); err != nil {
				return "", err
			}
		}
		target = filepath.Join(target, part)
	}
	return target, os.RemoveAll(target)
}

// put copies a file or a link to name under root.
func put(source, root, name string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	target, err := clearWay(root, name)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		link, err := os.Readlink(source)
		return errors.Join(err, os.Symlink(link, target))
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
