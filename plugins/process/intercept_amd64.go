package process

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// olderCalls take no folder's descriptor. Newer architectures lack them.
var olderCalls = []call{
	{unix.SYS_OPEN, 1, []operand{{-1, 0}}},
	{unix.SYS_CREAT, 0, []operand{{-1, 0}}},
	{unix.SYS_UNLINK, 0, []operand{{-1, 0}}},
	{unix.SYS_LINK, 0, []operand{{-1, 0}}},
	{unix.SYS_RENAME, 0, []operand{{-1, 0}, {-1, 1}}},
}
