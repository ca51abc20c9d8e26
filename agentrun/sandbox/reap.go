package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// reapUntil collects orphans until pid exits, and returns its exit code.
func reapUntil(pid int) int {
	for {
		var status syscall.WaitStatus
		reaped, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return 128 + int(syscall.SIGKILL) // killDescendants reaped it
		case reaped == pid && status.Signaled():
			return 128 + int(status.Signal())
		case reaped == pid:
			return status.ExitStatus()
		}
	}
}

// killDescendants ends what the program left running, when there is no PID namespace to do that. It repeats, because
// the children of each process that it kills become ours.
func killDescendants() {
	parent := strconv.Itoa(os.Getpid())
	for {
		stats, _ := fs.Glob(os.DirFS("/proc"), "[0-9]*/stat") // the pattern is well formed
		for _, name := range stats {
			data, _ := os.ReadFile("/proc/" + name) // it may have exited
			// The fields after the command's name are the state and the parent.
			fields := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
			if pid, err := strconv.Atoi(strings.TrimSuffix(name, "/stat")); err == nil && len(fields) > 1 &&
				fields[1] == parent {
				syscall.Kill(pid, syscall.SIGKILL) //nolint:errcheck // it may have exited
			}
		}
		for {
			pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
			if errors.Is(err, syscall.ECHILD) {
				return
			}
			if pid <= 0 {
				break
			}
		}
		time.Sleep(2 * time.Millisecond)
	}
}
