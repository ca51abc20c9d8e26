package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kernel holds each call that can change an existing file until this process
// has copied the file: see seccomp_unotify(2). Watching with inotify would tell
// of a change only when the old content is gone.

// call is a system call that can change a file.
type call struct {
	number uint32
	// flags is the argument with open's flags, or 0 if the call always changes a file.
	flags int
	paths []operand
}

// operand has the positions of a folder's descriptor and of a path from there. -1 is none.
type operand struct{ dir, path int }

var calls = append([]call{
	{unix.SYS_OPENAT, 2, []operand{{0, 1}}},
	{unix.SYS_OPENAT2, 0, []operand{{0, 1}}},
	{unix.SYS_UNLINKAT, 0, []operand{{0, 1}}},
	{unix.SYS_LINKAT, 0, []operand{{0, 1}}},
	{unix.SYS_RENAMEAT, 0, []operand{{0, 1}, {2, 3}}},
	{unix.SYS_RENAMEAT2, 0, []operand{{0, 1}, {2, 3}}},
	{unix.SYS_TRUNCATE, 0, []operand{{-1, 0}}},
	{unix.SYS_FTRUNCATE, 0, []operand{{0, -1}}},
}, olderCalls...)

// notification and answer are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id           uint64
	thread, _    uint32
	number, arch uint32
	_            uint64
	args         [6]uint64
}

type answer struct {
	id    uint64
	_     int64
	_     int32
	flags uint32
}

// filter passes the calls to the listener. It lets through an open that only reads.
func filter() []unix.SockFilter {
	const (
		load  = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		equal = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		anyOf = unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K
	)
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	hold := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF}
	program := []unix.SockFilter{{Code: load, K: 4}, {Code: equal, K: auditArch, Jt: 1}, allow, {Code: load, K: 0}}
	for _, c := range calls {
		body := []unix.SockFilter{hold}
		if c.flags > 0 {
			body = []unix.SockFilter{
				{Code: load, K: uint32(16 + 8*c.flags)},
				{Code: anyOf, K: unix.O_WRONLY | unix.O_RDWR | unix.O_TRUNC, Jf: 1},
				hold, allow,
			}
		}
		program = append(append(program, unix.SockFilter{Code: equal, K: c.number, Jf: uint8(len(body))}), body...)
	}
	return append(program, allow)
}

// start starts cmd, and keeps versions until all its processes have ended. It
// searches home if it cannot tell which file a call is about.
func (v *Versions) start(cmd *exec.Cmd, home []string) error {
	started := make(chan error)
	go func() {
		// A filter stays on its thread for good, so the thread is never unlocked, and ends here.
		runtime.LockOSThread()
		if listener, err := listen(); err != nil {
			v.lose(fmt.Sprintf("this machine does not let Assay see a report being rewritten (seccomp: %v).", err))
		} else {
			go v.serve(listener, home)
		}
		started <- cmd.Start()
	}()
	return <-started
}

func listen() (int, error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	program := filter()
	const always = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	var err error
	// Since Linux 5.19, a signal need not interrupt a call that is being held.
	for _, flags := range []uintptr{always | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, always} {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
			uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})))
		err = errno
		if errno == 0 {
			return int(fd), nil
		}
	}
	return 0, err
}

func (v *Versions) serve(listener int, home []string) {
	defer unix.Close(listener)
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || ready[0].Revents&unix.POLLIN == 0 {
			return
		}
		var n notification
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV,
			uintptr(unsafe.Pointer(&n))); errno != 0 {
			continue // the caller has died
		}
		if err := v.before(n); errors.Is(err, os.ErrPermission) {
			for _, dir := range home {
				v.keepUnder(dir)
			}
		}
		//nolint:errcheck // it fails if the caller has died
		unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND,
			uintptr(unsafe.Pointer(&answer{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})))
	}
}

// before keeps the files that a call is about to change.
func (v *Versions) before(n notification) error {
	for _, c := range calls {
		if c.number != n.number {
			continue
		}
		for _, o := range c.paths {
			path, err := o.resolve(n)
			if errors.Is(err, os.ErrPermission) {
				return err
			}
			// Only a rename takes a whole folder away.
			if err == nil && (len(c.paths) == 2 || v.Match(path)) {
				v.keepUnder(path)
			}
		}
	}
	return nil
}

// resolve finds the file as the caller would, and returns its own path.
func (o operand) resolve(n notification) (string, error) {
	proc := fmt.Sprintf("/proc/%d/", n.thread)
	path := proc + "cwd"
	if o.dir >= 0 && int32(n.args[o.dir]) != unix.AT_FDCWD {
		path = fmt.Sprintf("%sfd/%d", proc, int32(n.args[o.dir]))
	}
	if o.path >= 0 {
		memory, err := os.Open(proc + "mem")
		if err != nil {
			return "", err
		}
		defer memory.Close()
		text := make([]byte, unix.PathMax)
		memory.ReadAt(text, int64(n.args[o.path])) //nolint:errcheck // the read ends early at the end of a mapping
		name, _, _ := bytes.Cut(text, []byte{0})
		if rest, own := bytes.CutPrefix(name, []byte("/proc/self/")); own {
			path = proc + string(rest)
		} else if bytes.HasPrefix(name, []byte("/")) {
			path = string(name)
		} else {
			path += "/" + string(name)
		}
	}
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	return os.Readlink(fmt.Sprintf("/proc/self/fd/%d", fd))
}
