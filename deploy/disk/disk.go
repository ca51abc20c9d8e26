// Package disk detects a full disk by measuring it. Error messages cannot be trusted for that, since an agent or a test
// can print any.
package disk

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

const leastFree = 32 << 20

// Full returns an error that wraps [syscall.ENOSPC] if the disk of one of the
// folders has next to no room, or no inode, left. Folders that are missing or
// read-only are passed over.
func Full(dirs ...string) error {
	for _, dir := range dirs {
		var disk unix.Statfs_t
		if unix.Statfs(dir, &disk) != nil || disk.Flags&unix.ST_RDONLY != 0 {
			continue
		}
		// Some file systems give no count of blocks or inodes at all.
		if disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < leastFree {
			return fmt.Errorf("under %d MiB are free: %w", leastFree>>20, syscall.ENOSPC)
		} else if disk.Files > 0 && disk.Ffree == 0 {
			return fmt.Errorf("no inode is free: %w", syscall.ENOSPC)
		}
	}
	return nil
}
