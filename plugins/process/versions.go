package process

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// maxVersionBytes limits all the earlier versions of one [Versions] together.
const maxVersionBytes = 512 << 20

// Versions keeps what some files held before a script rewrote, replaced or
// removed them. Code under test can write wherever its runner can, so a report's
// last version alone proves nothing.
type Versions struct {
	// Match takes a file's absolute path, with links resolved.
	Match func(path string) bool

	mu      sync.Mutex
	earlier []Version
	seen    map[[sha256.Size]byte]bool
	size    int64
	gap     string
}

// Version is one content of a file. It may have been half written, or no report at all.
type Version struct {
	Path string
	Data []byte
}

// Earlier returns the versions, oldest first. If some may be missing, gap says
// why, and the results prove nothing.
func (v *Versions) Earlier() (earlier []Version, gap string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.earlier, v.gap
}

func (v *Versions) lose(why string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.gap = why
}

// keepUnder keeps the files that match, in a folder or as the path itself.
func (v *Versions) keepUnder(top string) {
	//nolint:errcheck // the function returns none
	filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && v.Match(path) {
			v.keep(path)
		}
		return nil
	})
}

func (v *Versions) keep(path string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var data []byte
	f, err := os.Open(path)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(f, maxVersionBytes-v.size+1))
		f.Close()
	}
	sum := sha256.Sum256(append([]byte(path+"\x00"), data...))
	switch {
	case os.IsNotExist(err):
	case err != nil:
		v.gap = "a report could not be read before it was replaced: " + err.Error() + "."
	case len(data) == 0 || v.seen[sum]:
	case v.size+int64(len(data)) > maxVersionBytes:
		v.gap = "the reports were rewritten too often to keep each version."
	default:
		if v.seen == nil {
			v.seen = map[[sha256.Size]byte]bool{}
		}
		v.earlier, v.seen[sum], v.size = append(v.earlier, Version{path, data}), true, v.size+int64(len(data))
	}
}
