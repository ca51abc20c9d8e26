package workspace

import (
	"bufio"
	"context"
	"crypto/sha1" //nolint:gosec // git's object ids
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// file is a regular file or a link, found on disk.
type file struct {
	path, mode string
	size       int64
	// link is a link's target.
	link string
}

// folder reads a tree that an agent wrote. It follows no link out of the tree
// and opens nothing that could block.
type folder struct {
	root *os.Root
	// fixModes lets it restore the read permission that an agent took away.
	fixModes bool
}

// walk calls visit for every entry, and enters a folder if visit returns true.
func (f folder) walk(dir string, visit func(name string, info fs.FileInfo) (bool, error)) error {
	if info, err := f.root.Lstat(dir); err == nil && f.fixModes && info.Mode()&0o500 != 0o500 {
		if err := f.root.Chmod(dir, 0o700); err != nil {
			return err
		}
	}
	d, err := f.root.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer d.Close()
	for {
		// In batches, as one folder may hold millions of names.
		infos, err := d.Readdir(1024)
		for _, info := range infos {
			name := path.Join(dir, info.Name())
			enter, err := visit(name, info)
			if err == nil && enter && info.IsDir() {
				err = f.walk(name, visit)
			}
			if err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// storable reports whether a git tree can hold the entry.
func storable(name string, info fs.FileInfo) bool {
	link := info.Mode()&fs.ModeSymlink != 0
	if strings.EqualFold(info.Name(), ".git") ||
		(link && strings.Contains(strings.ToLower("/"+name+"/"), "/.gitmodules/")) {
		return false
	}
	return link || info.IsDir() || info.Mode().IsRegular()
}

func (f folder) describe(name string, info fs.FileInfo) (file, error) {
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := f.root.Readlink(name)
		return file{path: name, mode: modeSymlink, size: int64(len(link)), link: link}, err
	case f.fixModes && info.Mode()&0o400 == 0:
		if err := f.root.Chmod(name, info.Mode().Perm()|0o400); err != nil {
			return file{}, err
		}
	}
	if info.Mode()&0o100 != 0 {
		return file{path: name, mode: modeExecutable, size: info.Size()}, nil
	}
	return file{path: name, mode: modeFile, size: info.Size()}, nil
}

func (f folder) copy(dst io.Writer, src file) error {
	if src.mode == modeSymlink {
		_, err := io.WriteString(dst, src.link)
		return err
	}
	in, err := f.root.OpenFile(src.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	if _, err := io.CopyN(dst, in, src.size); err != nil {
		return fmt.Errorf("read %s: %w", src.path, err)
	}
	return nil
}

// same compares content, since an agent can set a file's times.
func (f folder) same(src file, old blob) (bool, error) {
	if src.mode != old.mode || src.size != old.size {
		return false, nil
	}
	hash := sha1.New() //nolint:gosec // git's object ids
	fmt.Fprintf(hash, "blob %d\x00", src.size)
	err := f.copy(hash, src)
	return fmt.Sprintf("%x", hash.Sum(nil)) == old.id, err
}

// commit makes the branch main of r: parent's tree, less deleted, plus files.
// Git gets the bytes as a stream and never looks at the folder.
func (f folder) commit(ctx context.Context, r repo, parent string, deleted []string, files []file) error {
	pr, pw := io.Pipe()
	written := make(chan error, 1)
	go func() {
		w := bufio.NewWriterSize(pw, 64<<10)
		// A fixed date gives the same commit id everywhere.
		fmt.Fprint(w, "commit refs/heads/main\ncommitter Assay <assay@localhost> 946684800 +0000\ndata 9\nBaseline\n")
		if parent != "" {
			fmt.Fprintf(w, "from %s\n", parent)
		}
		for _, name := range deleted {
			fmt.Fprintf(w, "D %s\n", quote(name))
		}
		var err error
		for _, src := range files {
			fmt.Fprintf(w, "M %s inline %s\ndata %d\n", src.mode, quote(src.path), src.size)
			if err = f.copy(w, src); err != nil {
				break
			}
			fmt.Fprint(w, "\n")
		}
		if err == nil {
			fmt.Fprint(w, "done\n")
			err = w.Flush()
		}
		pw.Close()
		written <- err
	}()
	err := r.run(ctx, pr, nil, "fast-import", "--quiet", "--done", "--force", "--depth=0")
	pr.Close()
	if readErr := <-written; readErr != nil && !errors.Is(readErr, io.ErrClosedPipe) {
		return readErr
	}
	return err
}
