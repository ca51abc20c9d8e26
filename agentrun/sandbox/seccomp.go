package sandbox

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ioctlCalls has the number of ioctl in each ABI that amd64 and arm64 can run.
var ioctlCalls = []struct{ arch, number uint32 }{
	{unix.AUDIT_ARCH_X86_64, 16},
	{unix.AUDIT_ARCH_X86_64, x32Call | 514},
	{unix.AUDIT_ARCH_I386, 54},
	{unix.AUDIT_ARCH_AARCH64, 29},
	{unix.AUDIT_ARCH_ARM, 54},
}

const (
	x32Call = 1 << 30
	// Before Linux 5.16, a filter without SPEC_ALLOW slows down all of a program's code.
	filterFlags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
)

// canFilter reports whether the kernel supports seccomp filters; emulators do not. It passes a null filter, which a
// kernel with support refuses with EFAULT.
func canFilter() bool {
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, filterFlags, 0)
	return errno == unix.EFAULT
}

// hideDiskLayout keeps this process and its children from asking where a file
// lies on the disk and whether it is written out yet, and from using its flags.
// In a reused checkout, the answers would show which files were put back. They
// get the errors of a file system or a kernel that lacks those features.
func hideDiskLayout() error {
	// Without bubblewrap nothing is hidden, and without filters no checkout is reused.
	if os.Getpid() != 1 || !canFilter() {
		return nil
	}
	// Where seccomp keeps the call's number, its ABI, and ioctl's request.
	const number, arch, request = 0, 4, 24
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	mask := func(bits uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}
	}
	skipUnless := func(value uint32, steps int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(steps)}
	}
	answer := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}

	// These system calls have the same number on every architecture.
	program := []unix.SockFilter{load(number), mask(^uint32(x32Call))}
	for _, call := range []uint32{unix.SYS_CACHESTAT, unix.SYS_FILE_GETATTR, unix.SYS_FILE_SETATTR} {
		program = append(program, skipUnless(call, 1), answer(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS)))
	}
	// A request's second byte is its family: FIEMAP, flags and ext4's own; generations; XFS's own.
	ioctl := []unix.SockFilter{load(request), mask(0xff00)}
	for _, family := range "fvX" {
		ioctl = append(ioctl, skipUnless(uint32(family)<<8, 1), answer(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOTTY)))
	}
	for _, call := range ioctlCalls {
		program = append(program, load(arch), skipUnless(call.arch, 2+len(ioctl)), load(number),
			skipUnless(call.number, len(ioctl)))
		program = append(program, ioctl...)
	}
	program = append(program, answer(unix.SECCOMP_RET_ALLOW))

	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	//nolint:gosec // the call takes a pointer
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, filterFlags,
		uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return fmt.Errorf("install the seccomp filter: %w", errno)
	} else if thread != 0 {
		return fmt.Errorf("install the seccomp filter: thread %d did not take it", thread)
	}
	return nil
}
