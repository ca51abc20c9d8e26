package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// systemPaths are the host's shell, core programs and their libraries.
// /usr/local and /usr/src are left out: people keep checkouts and keys there.
var systemPaths = []string{
	"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/include",
	"/bin", "/sbin", "/lib", "/lib32", "/lib64",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/protocols", "/etc/services", "/etc/mime.types", "/etc/terminfo",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates",
}

var etcFiles = map[string]string{
	"passwd":        fmt.Sprintf("root:x:0:0::/root:/bin/sh\nagent:x:%d:%[1]d::%s:/bin/bash\n", sandboxID, homeTarget),
	"group":         fmt.Sprintf("root:x:0:\nagent:x:%d:\n", sandboxID),
	"hosts":         "127.0.0.1 localhost sandbox\n::1 localhost\n",
	"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}

func writeEtc(dir string) error {
	err := os.Mkdir(dir, 0o755)
	for name, content := range etcFiles {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return err
}

func (b *Box) bwrapArgs() []string {
	r := b.runtime
	args := []string{
		"--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
		"--hostname", "sandbox", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL",
		"--info-fd", strconv.Itoa(infoFD),
	}
	if !b.online {
		args = append(args, "--unshare-net")
	}
	if r.dropRoot {
		// A user namespace would map the sandbox's user to the host's root. So
		// there is none, and the init uses these two once, to become nobody.
		args = append(args, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID")
	} else {
		args = append(args, "--unshare-user", "--uid", strconv.Itoa(sandboxID), "--gid", strconv.Itoa(sandboxID))
	}

	// Folders that bubblewrap makes on its own are closed to other users.
	made := map[string]bool{"/": true}
	var parents func(target string)
	parents = func(target string) {
		if dir := filepath.Dir(target); !made[dir] {
			made[dir] = true
			parents(dir)
			args = append(args, "--perms", "0755", "--dir", dir)
		}
	}
	bind := func(flag, host, target string) {
		parents(target)
		args = append(args, flag, host, target)
	}

	for _, path := range systemPaths {
		if link, err := os.Readlink(path); err == nil {
			bind("--symlink", link, path)
			continue
		}
		bind("--ro-bind-try", path, path)
		for _, hidden := range r.opts.Hide {
			if strings.HasPrefix(hidden, path+"/") {
				args = append(args, hidingArgs(hidden)...)
			}
		}
	}
	for name := range etcFiles {
		bind("--ro-bind", filepath.Join(r.scratch, "etc", name), "/etc/"+name)
	}
	args = append(args, "--proc", "/proc", "--dev", "/dev",
		"--perms", "1777", "--size", strconv.Itoa(1<<30), "--tmpfs", "/dev/shm")
	for _, m := range b.mounts {
		if m.writable {
			bind("--bind", m.host, m.target)
		} else {
			bind("--ro-bind", m.host, m.target)
		}
	}
	for _, c := range b.mountableCovers() {
		args = append(args, "--ro-bind", c.Host, c.Target)
	}
	// Both are tmpfs, and owned by the sandbox's user. Left writable, they could be used to fill the machine's memory.
	return append(args, "--remount-ro", "/dev", "--remount-ro", "/", "--")
}

// hidingArgs put an empty folder over a folder, and /dev/null over a file.
func hidingArgs(path string) []string {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && !info.IsDir():
		return []string{"--ro-bind", os.DevNull, path}
	}
	return []string{"--tmpfs", path, "--remount-ro", path}
}
