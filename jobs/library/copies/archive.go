package copies

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxUnpacked is how much of an archive inside another, or of a tar file, is read.
const maxUnpacked = 256 << 20

// archives hides the project in one folder's jars, wheels and other archives.
type archives struct {
	*Project
	folder  Folder
	names   []string
	compile Compiler
	// users has what the folder's other classes use of a copy, by the copy's packages.
	users    map[string][]reference
	readable []string
}

func (a *archives) mayHold(name string) bool {
	switch path.Ext(name) {
	case ".jar", ".war", ".aar":
		return len(a.classes) > 0
	case ".whl", ".egg":
		return len(a.python) > 0
	case ".zip", ".tgz", ".crate":
		return true
	case "", ".body":
		return a.folder.Caches // pip and npm name a download by a hash
	}
	return strings.HasSuffix(name, ".tar.gz")
}

// standIn returns what takes the place of an archive, if it holds a copy.
func (a *archives) standIn(ctx context.Context, name string) (data []byte, changed bool, err error) {
	f, err := os.Open(filepath.Join(a.folder.Dir, name))
	if err != nil {
		return nil, false, nil //nolint:nilerr // what we cannot read, no sandbox can
	}
	defer f.Close()
	if sources, first, ok := openTar(f); ok {
		holdsCopy, err := a.searchTar(ctx, sources, first)
		return nil, holdsCopy, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, false, err
	}
	archive, ok := openZip(f, info.Size())
	if !ok {
		return nil, false, nil
	}
	return a.rewrite(ctx, name, archive)
}

func openZip(r io.ReaderAt, size int64) (*zip.Reader, bool) {
	archive, err := zip.NewReader(r, size)
	return archive, err == nil
}

// openTar opens a gzipped tar file at its first regular file. An older pip stores it after a short header.
func openTar(f *os.File) (*tar.Reader, *tar.Header, bool) {
	head := make([]byte, 64)
	n, _ := f.ReadAt(head, 0) // it may be shorter
	start := bytes.Index(head[:n], []byte{0x1f, 0x8b, 8})
	if start < 0 {
		return nil, nil, false
	}
	unzipped, err := gzip.NewReader(io.NewSectionReader(f, int64(start), maxUnpacked))
	if err != nil {
		return nil, nil, false
	}
	in := tar.NewReader(io.LimitReader(unzipped, maxUnpacked))
	first := nextFile(in)
	return in, first, first != nil
}

// nextFile returns nil at the end, or where the rest is damaged.
func nextFile(in *tar.Reader) *tar.Header {
	for header, err := in.Next(); err == nil; header, err = in.Next() {
		if header.Typeflag == tar.TypeReg {
			return header
		}
	}
	return nil
}

// searchTar reports whether a tar file holds a copy. A search jumps between files, so they go into a ZIP first.
// That is on disk, since it would take up to maxUnpacked of the server's memory.
func (a *archives) searchTar(ctx context.Context, in *tar.Reader, header *tar.Header) (bool, error) {
	scratch, err := os.CreateTemp("", "assay-tar-")
	if err != nil {
		return false, err
	}
	defer scratch.Close()
	// At once, so that a kill leaves nothing behind.
	if err := os.Remove(scratch.Name()); err != nil {
		return false, err
	}
	w := zip.NewWriter(scratch)
	for ; header != nil; header = nextFile(in) {
		// Under a folder, since a manifest at the top is not taken for a package's.
		name := path.Join("tar", path.Clean("/"+header.Name))
		if entry, err := w.CreateHeader(&zip.FileHeader{Name: name}); err == nil {
			io.Copy(entry, in) //nolint:errcheck // a failed read fails the next header too, and a failed write Close
		}
	}
	if err := w.Close(); err != nil {
		return false, err
	}
	size, _ := scratch.Seek(0, io.SeekCurrent) // a file of ours can seek
	archive, err := zip.NewReader(scratch, size)
	if err != nil {
		return false, err
	}
	s, err := a.search(ctx, archive)
	return len(s.found) > 0, err
}

func content(f *zip.File) []byte {
	r, err := f.Open()
	if err != nil {
		return nil
	}
	defer r.Close()
	data, _ := io.ReadAll(io.LimitReader(r, maxUnpacked)) // a damaged entry is no use to anyone
	return data
}

// nested opens an archive inside another.
func (a *archives) nested(f *zip.File) (*zip.Reader, bool) {
	if ext := path.Ext(f.Name); (ext != ".jar" && ext != ".whl") || !a.mayHold(f.Name) {
		return nil, false
	}
	data := content(f)
	return openZip(bytes.NewReader(data), int64(len(data)))
}

// rewrite returns an archive with stand-ins for the copies in it.
func (a *archives) rewrite(
	ctx context.Context, name string, archive *zip.Reader,
) (data []byte, changed bool, err error) {
	// An entry that is nil here is left out.
	entries := map[string][]byte{}
	if path.Ext(name) != ".jar" {
		s, err := a.search(ctx, archive)
		if err != nil ||
			slices.ContainsFunc(s.found, func(f found) bool { return f.kind != pythonCode && f.kind != pythonStubs }) {
			return nil, err == nil, err // a whole release, which only an installer reads
		}
		replacements, readable := s.standIns(a.folder.Unused)
		for _, inner := range readable {
			a.readable = append(a.readable, name+"!"+inner)
		}
		for target, files := range replacements {
			eachFile(archive, target, func(old, _ string) { entries[old] = nil })
			for rest, f := range files {
				entries[path.Join(target, rest)] = append([]byte{}, f.data...)
			}
		}
	}
	for _, r := range a.relocations(archive.File) {
		if a.folder.Unused {
			return nil, true, nil
		}
		if err := a.replaceClasses(ctx, name, archive, r, entries); err != nil {
			return nil, false, err
		}
	}
	for _, f := range archive.File {
		if inner, ok := a.nested(f); ok {
			if data, changed, err := a.rewrite(ctx, name+"!"+f.Name, inner); err != nil {
				return nil, false, err
			} else if changed && a.folder.Unused {
				return nil, true, nil
			} else if changed {
				entries[f.Name] = data
			}
		}
	}
	if len(entries) == 0 {
		return nil, false, nil
	}
	data, err = repack(archive, entries)
	return data, true, err
}

func repack(archive *zip.Reader, entries map[string][]byte) ([]byte, error) {
	var out bytes.Buffer
	var err error
	w := zip.NewWriter(&out)
	for _, f := range archive.File {
		// Signatures go, since Java refuses a changed jar that is still signed. Folders go, since the name of a later
		// release's package could give the answer away.
		signature := path.Dir(f.Name) == "META-INF" &&
			slices.Contains([]string{".SF", ".RSA", ".DSA", ".EC"}, path.Ext(f.Name))
		if _, replaced := entries[f.Name]; !replaced && !signature && !f.FileInfo().IsDir() {
			err = errors.Join(err, w.Copy(f))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if entries[name] == nil {
			continue
		}
		entry, failed := w.Create(name)
		if failed == nil {
			_, failed = entry.Write(entries[name])
		}
		err = errors.Join(err, failed)
	}
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}
