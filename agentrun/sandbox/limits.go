package sandbox

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Limits bound one sandbox. A zero is no limit. None needs root or a cgroup:
// the kernel counts the processes, and the init looks at the other two.
type Limits struct {
	// Processes counts threads too. Past it, a fork fails.
	Processes uint64
	// Past MemoryBytes, the largest process is killed.
	MemoryBytes int64
	// When its folders have grown by DiskBytes, the sandbox ends.
	DiskBytes int64
}

const pollInterval = 250 * time.Millisecond

// Limits returns those that are applied. Without isolation there are none.
func (r *Runtime) Limits() Limits {
	if r.opts.Isolation == None {
		return Limits{}
	}
	return r.opts.Limits
}

// ProcessLimitHolds starts a sandbox, and reports whether the kernel refuses
// it more processes than its limit.
func (r *Runtime) ProcessLimitHolds(ctx context.Context) (bool, error) {
	box, err := r.NewBox()
	if err != nil {
		return false, err
	}
	defer box.Close()
	var out strings.Builder
	// The script lowers its own limit to 1, so that the check need not start thousands of processes.
	_, err = box.Run(ctx, Command{
		Argv:   []string{"bash", "-c", `ulimit -Su; ulimit -u 1; exec timeout 5 echo forked`},
		Stdout: &out, Stderr: io.Discard,
	})
	limit, parseErr := strconv.ParseUint(strings.TrimSpace(out.String()), 10, 64)
	return parseErr == nil && limit <= r.Limits().Processes, err
}

// limitChild calls start under the process limit, and leaves the init free of
// it: a Go program dies if it cannot make a thread.
func limitChild(limit uint64, start func() (int, error)) (int, error) {
	var own unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NPROC, &own); err != nil || limit == 0 || limit >= own.Max {
		return start()
	}
	if err := unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{Cur: limit, Max: own.Max}); err != nil {
		return 0, err
	}
	defer unix.Setrlimit(unix.RLIMIT_NPROC, &own) //nolint:errcheck // a soft limit can always go back
	pid, err := start()
	if err == nil {
		//nolint:errcheck // it may have exited
		unix.Prlimit(pid, unix.RLIMIT_NPROC, &unix.Rlimit{Cur: limit, Max: limit}, nil)
	}
	return pid, err
}

// enforce enforces the other limits from inside the sandbox, and returns when the disk's is passed.
func (l Limits) enforce(writable []string) {
	disk := diskUse{folders: writable, free: freeBytes(writable)}
	for range time.Tick(pollInterval) {
		if l.MemoryBytes > 0 {
			if total, largest := memoryUse(l.MemoryBytes); total > l.MemoryBytes {
				fmt.Fprintf(os.Stderr,
					"\n[assay: over the memory limit of %d MiB, so the largest process is killed]\n", l.MemoryBytes>>20)
				syscall.Kill(largest, syscall.SIGKILL) //nolint:errcheck // it may have exited
			}
		}
		if l.DiskBytes > 0 && disk.over(l.DiskBytes) {
			fmt.Fprintf(os.Stderr, "\n[assay: over the disk limit of %d MiB, so the sandbox ends]\n", l.DiskBytes>>20)
			return
		}
	}
}

// memoryUse sums the memory that the kernel cannot reclaim. RSS is cheap to read, but counts pages that forks share
// more than once. So a sum over the limit is checked again with PSS.
func memoryUse(limit int64) (total int64, largest int) {
	entries, _ := os.ReadDir("/proc") // then nothing is counted
	for _, exact := range []bool{false, true} {
		var most int64
		total = 0
		for _, e := range entries {
			pid, err := strconv.Atoi(e.Name())
			if err != nil || pid == os.Getpid() {
				continue
			}
			held, known := int64(0), false
			if exact {
				held, known = sumFields("/proc/"+e.Name()+"/smaps_rollup", "Pss_Anon:", "Pss_Shmem:")
			}
			if !known {
				held, _ = sumFields("/proc/"+e.Name()+"/status", "RssAnon:", "RssShmem:")
			}
			total += held
			if held > most {
				most, largest = held, pid
			}
		}
		if total <= limit {
			break
		}
	}
	return total, largest
}

func sumFields(file string, names ...string) (bytes int64, found bool) {
	text, _ := os.ReadFile(file) // it may have exited
	for _, name := range names {
		var kB int64
		if _, rest, ok := strings.Cut(string(text), "\n"+name); ok {
			fmt.Sscan(rest, &kB) //nolint:errcheck // then it counts as none
			bytes, found = bytes+kB<<10, true
		}
	}
	return bytes, found
}

// diskUse measures the folders only when the disk has filled enough for them to be over the limit.
type diskUse struct {
	folders []string
	// written is the growth at the last measurement, and free the most free space seen since.
	written, free int64
}

// initStarted is set back a little, since file times come from a clock that lags by up to a tick.
var initStarted = time.Now().Add(-10 * time.Millisecond)

func (d *diskUse) over(limit int64) bool {
	free := freeBytes(d.folders)
	// Other programs may free space as fast as the sandbox fills it, so measure after a tenth of what is left of the
	// limit.
	d.free = max(d.free, free)
	if d.free-free < max(limit-d.written, 0)/10 {
		return false
	}
	d.written, d.free = 0, free
	for _, folder := range d.folders {
		//nolint:errcheck // what cannot be read is passed over
		filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
			if err == nil {
				stat := info.Sys().(*syscall.Stat_t)
				if time.Unix(stat.Ctim.Unix()).After(initStarted) {
					d.written += stat.Blocks * 512
				}
			}
			return nil
		})
	}
	return d.written > limit
}

func freeBytes(folders []string) int64 {
	var disk syscall.Statfs_t
	if len(folders) == 0 || syscall.Statfs(folders[0], &disk) != nil {
		return 0
	}
	return int64(disk.Bfree) * disk.Bsize
}
