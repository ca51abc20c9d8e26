package toolchain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const maxLocalBytes = 4 << 30

// Adopt makes a tool of a local prefix, or of one program, which becomes its
// bin/<name>. The files are copied under their hash, so a trial runs what it
// records even if the original changes.
func (s Store) Adopt(ctx context.Context, name, path string) (Tool, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Tool{}, fmt.Errorf("read the tool %s: %w", name, err)
	}
	sum, err := copyLocal(ctx, name, path, "")
	if err != nil {
		return Tool{}, err
	}
	folder := fmt.Sprintf("%s-local-%.12s", name, sum)
	tool := Tool{
		Name: name, Dir: filepath.Join(s.Dir, folder), Target: filepath.Join(MountRoot, folder),
		Version: "sha256:" + sum,
	}
	if _, err := os.Stat(tool.Dir); err == nil {
		return tool, nil
	}
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return Tool{}, err
	}
	staging, err := os.MkdirTemp(s.Dir, ".local-")
	if err != nil {
		return Tool{}, err
	}
	defer os.RemoveAll(staging)
	if copied, err := copyLocal(ctx, name, path, staging); err != nil {
		return Tool{}, err
	} else if copied != sum {
		return Tool{}, fmt.Errorf("the tool %s changed while it was read", name)
	}
	if err := errors.Join(os.Chmod(staging, 0o755), os.Rename(staging, tool.Dir)); err != nil &&
		!errors.Is(err, fs.ErrExist) {
		return Tool{}, err
	}
	return tool, nil
}

// copyLocal hashes the files at root, and copies them into dst unless that is empty.
func copyLocal(ctx context.Context, name, root, dst string) (string, error) {
	hash := sha256.New()
	var total int64
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		// A checkout's keys and history are not part of the program.
		if path != root && (d.Name() == ".git" || d.Name() == ".env") {
			if d.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		info, err := d.Info()
		if err != nil || (!info.Mode().IsRegular() && d.Type() != fs.ModeSymlink) {
			return err
		}
		total += info.Size()
		if total > maxLocalBytes {
			return fmt.Errorf("it is over the limit of %d GiB", maxLocalBytes>>30)
		}
		rel, mode := strings.TrimPrefix(path, root+"/"), fs.FileMode(0o644)
		if path == root {
			rel = "bin/" + name
		}
		if path == root || info.Mode()&0o100 != 0 {
			mode = 0o755
		}
		link, _ := os.Readlink(path) // empty for a file
		fmt.Fprintf(hash, "%q %o %q %d\n", rel, mode, link, info.Size())
		target := ""
		if dst != "" {
			target = filepath.Join(dst, rel)
			if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
				return err
			}
		}
		switch {
		case link == "":
			return copyFile(hash, path, target, mode)
		case dst != "":
			return os.Symlink(link, target)
		}
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("read the tool %s: %w", name, err)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func copyFile(hash io.Writer, from, to string, mode fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	if to == "" {
		_, err = io.Copy(hash, in)
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.MultiWriter(hash, out), in)
	return errors.Join(err, out.Close())
}
