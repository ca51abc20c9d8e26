package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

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
		in, err := openNoAtime(source)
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

// openNoAtime opens a file without changing its access time. Stages see the snapshot's own files, where that would show
// what earlier trials touched.
func openNoAtime(name string) (*os.File, error) {
	f, err := os.OpenFile(name, os.O_RDONLY|unix.O_NOATIME, 0)
	if errors.Is(err, unix.EPERM) {
		return os.Open(name) // only a file's owner may ask for that
	}
	return f, err
}

func overwrite(target, source string) error {
	in, err := openNoAtime(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	size, err := io.Copy(out, in)
	return errors.Join(err, out.Truncate(size), out.Close())
}
