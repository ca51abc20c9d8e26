package workspace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// journal knows which paths of a checkout may have changed. It is safe for concurrent use.
//
// It watches every inode rather than every folder, since a write through a
// hard link tells only the link's own folder. A write through a mapping shows
// when the file is closed.
type journal struct {
	dir string
	// fd is the inotify instance, or -1 for a tree that only we write.
	fd int

	mu sync.Mutex
	// paths has where each watched inode was put.
	paths map[int32]string
	// dirty paths stand for all below them too.
	dirty map[string]bool
}

const (
	fileEvents   = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_ONESHOT | unix.IN_DONT_FOLLOW
	folderEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ATTRIB | unix.IN_DONT_FOLLOW
)

// watchBudget is half of the user's inotify watches, so that their editor does not run out.
var watchBudget = sync.OnceValue(func() int {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches") // then nothing is watched
	limit, _ := strconv.Atoi(string(bytes.TrimSpace(text)))
	return limit / 2
})

func newJournal(dir string, watched bool) (j *journal, err error) {
	j = &journal{dir: dir, fd: -1, paths: map[int32]string{}, dirty: map[string]bool{}}
	if !watched {
		return j, nil
	}
	if j.fd, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err != nil {
		return nil, err
	}
	if err := j.watch("."); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

// watch starts to watch a path and all below it, which must be unchanged now.
func (j *journal) watch(root string) error {
	if j.fd < 0 {
		return nil
	}
	return filepath.WalkDir(filepath.Join(j.dir, root), func(full string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, events := ".", uint32(fileEvents)
		if full != j.dir {
			name = full[len(j.dir)+1:]
		}
		if d.IsDir() {
			events = folderEvents
		}
		wd, err := unix.InotifyAddWatch(j.fd, full, events)
		j.paths[int32(wd)] = name
		return err
	})
}

func (j *journal) mark(name string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.dirty[name] = true
}

// roots returns the paths at or below which anything may differ, none below
// another. The folders above them are as they were. It is "." if nothing is known.
func (j *journal) roots() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.read(); err != nil {
		j.dirty["."] = true
	}
	if j.dirty["."] {
		return []string{"."}
	}
	return outermost(slices.Collect(maps.Keys(j.dirty)))
}

// outermost sorts paths, and drops each that is below another.
func outermost(names []string) []string {
	slices.Sort(names)
	all := slices.Compact(names)
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if _, found := slices.BinarySearch(all, dir); found {
				return true
			}
		}
		return false
	})
}

var errOverflow = errors.New("too many changes to follow")

func (j *journal) read() error {
	var buffer [32 << 10]byte
	for j.fd >= 0 {
		n, err := unix.Read(j.fd, buffer[:])
		if errors.Is(err, unix.EAGAIN) {
			return nil
		} else if err != nil {
			return err
		}
		for events := buffer[:n]; len(events) > 0; {
			wd, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			name := strings.TrimRight(string(events[unix.SizeofInotifyEvent:end]), "\x00")
			events = events[end:]
			at, known := j.paths[wd]
			switch {
			case mask&unix.IN_Q_OVERFLOW != 0:
				return errOverflow
			case mask&unix.IN_IGNORED != 0:
				delete(j.paths, wd)
			case known:
				j.dirty[path.Join(at, name)] = true
			}
		}
	}
	return nil
}

// markClean forgets the changes, our own repairs included. After an error the journal is of no use.
func (j *journal) markClean() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	defer clear(j.dirty)
	return j.read()
}

func (j *journal) close() {
	if j.fd >= 0 {
		unix.Close(j.fd) //nolint:errcheck // nothing was written
	}
}
