package workspace

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"assay/plugins/glob"
)

// Limits of one source archive.
const (
	maxUnpackedBytes = 8 << 30
	maxUnpackedFiles = 1_000_000
)

// ErrNotArchive is the refusal of a file that [Unpack] does not know.
var ErrNotArchive = errors.New("it is not a tar, tar.gz or zip file")

// Unpack extracts a tar, tar.gz or zip file into the new folder dir. It
// returns dir, or the one folder in it that holds everything. If only has
// patterns, it takes just the files that match one.
func Unpack(archive, dir string, only ...string) (string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := (&unpacker{root: root, only: only}).archive(archive); err != nil {
		return "", fmt.Errorf("unpack %s: %w", filepath.Base(archive), err)
	}
	if top, err := os.ReadDir(dir); err == nil && len(top) == 1 && top[0].IsDir() {
		return filepath.Join(dir, top[0].Name()), nil
	}
	return dir, nil
}

type unpacker struct {
	root         *os.Root
	only         []string
	bytes, files int64
}

func (u *unpacker) wants(name string) bool { return len(u.only) == 0 || glob.MatchFile(u.only, name) }

func (u *unpacker) archive(name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	in := bufio.NewReader(f)
	magic, _ := in.Peek(262) // a shorter file is refused below
	switch {
	case bytes.HasPrefix(magic, []byte("PK")):
		return u.zip(name)
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		gz, err := gzip.NewReader(in)
		if err != nil {
			return err
		}
		return u.tar(gz)
	case bytes.HasSuffix(magic, []byte("ustar")):
		return u.tar(in)
	}
	return ErrNotArchive
}

func (u *unpacker) tar(in io.Reader) error {
	r := tar.NewReader(in)
	for {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !u.wants(h.Name) {
			continue
		}
		switch h.Typeflag {
		case tar.TypeReg:
			err = u.entry(h.Name, h.FileInfo(), r)
		case tar.TypeSymlink:
			err = u.entry(h.Name, h.FileInfo(), strings.NewReader(h.Linkname))
		case tar.TypeLink:
			err = errors.Join(u.root.MkdirAll(path.Dir(h.Name), 0o755), u.root.Link(h.Linkname, h.Name))
		}
		if err != nil {
			return err
		}
	}
}

func (u *unpacker) zip(name string) error {
	r, err := zip.OpenReader(name)
	if err != nil {
		return err
	}
	defer r.Close()
	for _, f := range r.File {
		// macOS adds a folder of its own to what it compresses.
		if f.FileInfo().IsDir() || strings.HasPrefix(f.Name, "__MACOSX/") || !u.wants(f.Name) {
			continue
		}
		content, err := f.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(u.entry(f.Name, f.FileInfo(), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) entry(name string, info fs.FileInfo, content io.Reader) error {
	u.files++
	u.bytes += info.Size()
	if info.Size() < 0 || u.bytes < 0 || u.bytes > maxUnpackedBytes || u.files > maxUnpackedFiles {
		return fmt.Errorf("it is over the limit of %d GiB in %d files", maxUnpackedBytes>>30, maxUnpackedFiles)
	}
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the path %q leads outside the archive", name)
	}
	if err := u.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		return errors.Join(err, u.root.Symlink(string(target), name))
	}
	out, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close())
}
