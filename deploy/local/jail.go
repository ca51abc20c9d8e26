package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"assay/deploy/toolchain"
)

const nobody = 65534

// stopSignal is PostgreSQL's fast shutdown, and a clean one for MinIO.
const stopSignal = syscall.SIGINT

// jail says how a service's programs are run. An ordinary user runs them in
// place. Root runs them as nobody, since PostgreSQL refuses root; and nobody
// cannot reach into a home such as /root, so they get a root folder of their
// own, made in the keeper's private mount namespace.
type jail struct {
	// hostData and data are the data folder, for the keeper and for the service.
	hostData, data string
	prefix         string
	root           string
	// files are inherited, from descriptor 3 on.
	files []*os.File
}

func newJail(dir string, tool toolchain.Tool, serverLock *os.File) (*jail, error) {
	data := filepath.Join(dir, "data")
	if err := os.MkdirAll(data, 0o700); err != nil {
		return nil, err
	}
	prefix, err := os.Open(tool.Dir)
	if err != nil {
		return nil, err
	}
	files := []*os.File{0: serverLock, toolchain.PostgresFD - 3: prefix}
	if os.Geteuid() != 0 {
		return &jail{hostData: data, data: data, prefix: tool.Dir, files: files}, nil
	}

	j := &jail{hostData: data, data: "/data", prefix: "/tool", root: filepath.Join(dir, "root"), files: files}
	if err := errors.Join(os.Chown(data, nobody, nobody), os.MkdirAll(j.root, 0o755)); err != nil {
		return nil, err
	}
	if err := syscall.Mount("tmpfs", j.root, "tmpfs", 0, "mode=1777"); err != nil {
		return nil, fmt.Errorf("mount %s: %w", j.root, err)
	}
	binds := map[string]string{j.data: data, j.prefix: tool.Dir}
	for _, path := range []string{"/usr", "/bin", "/lib", "/lib64", "/etc", "/dev", "/proc", "/sys"} {
		binds[path] = path
	}
	for target, source := range binds {
		if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		target = filepath.Join(j.root, target)
		if err := os.MkdirAll(target, 0o755); err != nil {
			return nil, err
		}
		if err := syscall.Mount(source, target, "", syscall.MS_BIND|syscall.MS_REC, ""); err != nil {
			return nil, fmt.Errorf("mount %s: %w", source, err)
		}
	}
	return j, nil
}

func (j *jail) command(program string, args ...string) *exec.Cmd {
	path := filepath.Join(j.prefix, "bin", program)
	cmd := &exec.Cmd{
		Path:        path,
		Args:        append([]string{path}, args...),
		Dir:         j.data,
		Env:         []string{"PATH=/usr/bin:/bin", "HOME=" + j.data, "LC_ALL=C", "TZ=GMT"},
		ExtraFiles:  j.files,
		SysProcAttr: &syscall.SysProcAttr{Pdeathsig: stopSignal},
	}
	if j.root != "" {
		cmd.SysProcAttr.Chroot = j.root
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// writeFile puts a private file into the data folder.
func (j *jail) writeFile(name, content string) error {
	path := filepath.Join(j.hostData, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil || j.root == "" {
		return err
	}
	return os.Chown(path, nobody, nobody)
}
