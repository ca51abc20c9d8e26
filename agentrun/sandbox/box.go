package sandbox

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"assay/agentrun/workspace"
	"assay/deploy/toolchain"
)

const (
	homeTarget    = "/home/agent"
	socketsTarget = "/assay/sockets"
	// firstPort lies below the ephemeral range and away from what tests like to bind.
	firstPort = 29170
)

// Box is what a sandboxed program can see. Methods that add a path return the
// path under which the program finds it; without isolation that is the host's.
type Box struct {
	runtime *Runtime
	dir     string
	mounts  []mount
	covers  []Cover
	tools   []toolchain.Tool
	env     map[string]string
	bridges []bridge
	servers []*http.Server
	// err is the first failure to set up the box. Run returns it.
	err error
	// online is true if it has the host's network.
	online bool
	// checkout is the workspace's folder on the host, once it is mounted.
	checkout string
}

type mount struct {
	host, target string
	writable     bool
}

// NewBox returns a box with the system's programs, an empty HOME and an empty /tmp.
func (r *Runtime) NewBox() (*Box, error) {
	dir, err := r.TempDir("box")
	if err != nil {
		return nil, err
	}
	b := &Box{runtime: r, dir: dir}
	_, home, homeErr := b.NewDir(homeTarget)
	_, tmp, tmpErr := b.NewDir("/tmp")
	if err := errors.Join(homeErr, tmpErr); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	b.env = map[string]string{
		"HOME": home, "TMPDIR": tmp, "USER": "agent", "LOGNAME": "agent", "SHELL": "/bin/bash",
		"LANG": "C.UTF-8", "LC_ALL": "C.UTF-8", "TZ": "UTC",
	}
	return b, nil
}

func (b *Box) add(m mount) string {
	if b.runtime.opts.Isolation == None {
		return m.host
	}
	if !slices.Contains(b.mounts, m) {
		b.mounts = append(b.mounts, m)
	}
	return m.target
}

// Mount shows a host file or folder, read-only.
func (b *Box) Mount(host, target string) string { return b.add(mount{host: host, target: target}) }

// MountWritable gives a host folder, and all in it, to the sandbox's user.
func (b *Box) MountWritable(host, target string) (string, error) {
	if err := b.runtime.chownToSandbox(host); err != nil {
		return "", err
	}
	return b.add(mount{host: host, target: target, writable: true}), nil
}

// MountCheckout shows a checkout, writable. It is the sandbox user's already.
func (b *Box) MountCheckout(c *workspace.Checkout, target string) string {
	seen := b.add(mount{host: c.Dir, target: target, writable: true})
	b.err = errors.Join(b.err, b.useWorkspace(c.Dir, seen))
	return seen
}

// NewDir adds an empty writable folder that lasts as long as the box.
func (b *Box) NewDir(target string) (host, seen string, err error) {
	host = filepath.Join(b.dir, filepath.Base(target))
	if err := os.Mkdir(host, 0o755); err != nil {
		return "", "", err
	}
	seen, err = b.MountWritable(host, target)
	return host, seen, err
}

// Close stops the box's handlers and removes its folders.
func (b *Box) Close() error {
	for _, s := range b.servers {
		s.Close()
	}
	return RemoveAll(b.dir)
}

func (b *Box) hasMount(target string) bool {
	return slices.ContainsFunc(b.mounts, func(m mount) bool { return m.target == target })
}
