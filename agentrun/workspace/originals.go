package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// errTrace means that a checkout would show the next trial what the last one touched.
var errTrace = errors.New("it cannot be put back without a trace")

// originals restores a checkout so that nothing shows which paths were touched. A new copy of a file would stand out by
// its inode number and birth time. So each file has a hard link outside the checkout, which keeps its inode alive, and
// that inode is refilled and linked in again. Folders cannot have hard links: once one is gone, the checkout cannot be
// reused.
type originals struct {
	dir, links string
	// entries has each folder before what is in it.
	entries []*original
	byName  map[string]*original
}

type original struct {
	name, link  string
	mode        fs.FileMode
	modified    unix.Timespec
	children    []string
	fingerprint [sha256.Size]byte
}

// keepOriginals records the unchanged tree in dir, and puts the hard links into the new folder links.
func keepOriginals(dir, links string) (*originals, error) {
	if err := os.Mkdir(links, 0o700); err != nil {
		return nil, err
	}
	o := &originals{dir: dir, links: links, byName: map[string]*original{}}
	return o, filepath.Walk(dir, func(full string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		e := &original{name: ".", mode: info.Mode(), modified: unix.NsecToTimespec(info.ModTime().UnixNano())}
		if full != dir {
			e.name = full[len(dir)+1:]
			parent := o.byName[path.Dir(e.name)]
			parent.children = append(parent.children, e.name)
		}
		if !info.IsDir() {
			e.link = strconv.Itoa(len(o.entries))
			if err := os.Link(full, filepath.Join(links, e.link)); err != nil {
				return err
			}
		}
		o.entries, o.byName[e.name] = append(o.entries, e), e
		e.fingerprint, err = fingerprint(full)
		return err
	})
}

// fingerprint sums up what the kernel tells of a path, but for a file's content
// and the two times that [originals.restamp] sets.
func fingerprint(full string) (sum [sha256.Size]byte, err error) {
	var s unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, full, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BASIC_STATS|unix.STATX_BTIME,
		&s); err != nil {
		return sum, err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, s.Ino, s.Btime, s.Mtime, s.Mode, s.Uid, s.Gid, s.Nlink, s.Size, s.Blocks, s.Attributes)
	var buffer [4 << 10]byte
	n, err := unix.Llistxattr(full, buffer[:])
	if err != nil && !errors.Is(err, unix.ENOTSUP) {
		return sum, err
	}
	for name := range strings.FieldsFuncSeq(string(buffer[:max(n, 0)]), func(r rune) bool { return r == 0 }) {
		if n, err = unix.Lgetxattr(full, name, buffer[:]); err != nil {
			return sum, err
		}
		fmt.Fprintf(hash, "%q %q\n", name, buffer[:n])
	}
	if s.Mode&unix.S_IFMT == unix.S_IFDIR {
		fd, err := unix.Open(full, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return sum, err
		}
		defer unix.Close(fd) //nolint:errcheck // nothing was written
		// The raw listing, since some file systems order and number names by when they were added.
		for n = 1; n > 0; hash.Write(buffer[:n]) {
			clear(buffer[:])
			if n, err = unix.Getdents(fd, buffer[:]); err != nil {
				return sum, err
			}
		}
	}
	return [sha256.Size]byte(hash.Sum(nil)), nil
}

// restore undoes all changes at and below roots, and then checks that none shows.
// pristine tells where a file's content is, and remove takes a path away.
func (o *originals) restore(roots []string, pristine func(name string) string, remove func(path string) error) error {
	touched := map[*original]bool{}
	var restorePath func(name string) error
	restorePath = func(name string) error {
		full, e := filepath.Join(o.dir, name), o.byName[name]
		if e == nil {
			return remove(full)
		}
		touched[e] = true
		if !e.mode.IsDir() {
			return o.relink(e, pristine(name), remove)
		}
		names, err := o.reopen(e)
		for _, name := range names {
			if err == nil {
				err = restorePath(name)
			}
		}
		return err
	}
	for _, name := range roots {
		if err := restorePath(name); err != nil {
			return err
		}
		touched[o.byName[path.Dir(name)]] = true
	}
	for e := range touched {
		full := filepath.Join(o.dir, e.name)
		if err := setTimes(unix.AT_FDCWD, full, e.modified, e.modified); err != nil {
			return err
		}
		if now, err := fingerprint(full); err != nil || now != e.fingerprint {
			return errors.Join(errTrace, err)
		}
	}
	return nil
}

// reopen gives a folder its mode back, and lists what is or should be in it.
func (o *originals) reopen(e *original) ([]string, error) {
	full := filepath.Join(o.dir, e.name)
	if info, err := os.Lstat(full); err != nil || !info.IsDir() {
		return nil, errTrace
	}
	if err := os.Chmod(full, e.mode); err != nil {
		return nil, err
	}
	found, err := os.ReadDir(full)
	names := slices.Clone(e.children)
	for _, entry := range found {
		if name := path.Join(e.name, entry.Name()); o.byName[name] == nil {
			names = append(names, name)
		}
	}
	return names, err
}

// relink gives a file's first inode its content and its place back.
func (o *originals) relink(e *original, pristine string, remove func(path string) error) error {
	full, link := filepath.Join(o.dir, e.name), filepath.Join(o.links, e.link)
	if e.mode.IsRegular() {
		if err := errors.Join(os.Chmod(link, 0o600), overwrite(link, pristine), os.Chmod(link, e.mode)); err != nil {
			return err
		}
	}
	first, err := os.Lstat(link)
	if now, _ := os.Lstat(full); err != nil || os.SameFile(first, now) {
		return err
	}
	return errors.Join(remove(full), os.Link(link, full))
}

// restamp gives every inode a new change time, always in the same order, and its first access time. A change time
// cannot be set back, so the restored files would otherwise be the only ones with a recent one.
func (o *originals) restamp() error {
	awaitClockTick()
	root, err := unix.Open(o.dir, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(root) //nolint:errcheck // nothing was written
	// Setting one time alone is an event that the journal does not ask for, so its watches stay.
	leave := unix.Timespec{Nsec: unix.UTIME_OMIT}
	for _, e := range o.entries {
		// For the same reason the journal misses a touch -m of a folder.
		var now unix.Stat_t
		if e.mode.IsDir() &&
			(unix.Fstatat(root, e.name, &now, unix.AT_SYMLINK_NOFOLLOW) != nil || now.Mtim != e.modified) {
			err = setTimes(root, e.name, leave, e.modified)
		}
		if err := errors.Join(err, setTimes(root, e.name, e.modified, leave)); err != nil {
			return err
		}
	}
	return nil
}

func setTimes(dir int, name string, accessed, modified unix.Timespec) error {
	return unix.UtimesNanoAt(dir, name, []unix.Timespec{accessed, modified}, unix.AT_SYMLINK_NOFOLLOW)
}

// awaitClockTick waits a few milliseconds. Since Linux 6.13, a file that changes
// twice within one tick gets a finer time than its neighbours, and would stand out.
func awaitClockTick() {
	start := time.Now()
	for coarse := (unix.Timespec{}); coarse.Nano() <= start.UnixNano() && time.Since(start) < time.Second; {
		time.Sleep(time.Millisecond)
		unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &coarse) //nolint:errcheck // then it waits the whole second
	}
}
