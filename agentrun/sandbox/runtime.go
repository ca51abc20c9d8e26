// Package sandbox runs untrusted programs.
//
// A [Runtime] belongs to one process and owns its scratch folder. A [Box] is
// one view of the file system, with a private HOME and /tmp. Each [Box.Run]
// starts fresh namespaces under bubblewrap, whose first process is a small
// init from this same binary: it starts the program, bridges loopback ports
// to the worker's sockets, and by exiting ends everything inside.
//
// The binary is handed over as a descriptor and never mounted, because it
// embeds reference solutions.
package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/gofrs/flock"

	"assay/agentrun/workspace"
	"assay/deploy/toolchain"
)

// Isolation is how programs are kept apart from the host.
type Isolation string

// The values of [Isolation].
const (
	Bubblewrap Isolation = "bubblewrap"
	// None runs programs as the current user, with the host's files and network.
	None Isolation = "none"
)

// sandboxID is the user and group inside. Under root it is the id on the host too.
const sandboxID = 65534

// Options configure a [Runtime].
type Options struct {
	Isolation Isolation
	Tools     toolchain.Store
	// Dir holds the scratch folders of all processes.
	Dir string
	// Hide lists host folders and files that must stay unseen even if they lie
	// under a system folder.
	Hide   []string
	Limits Limits
	// FreshWorkspaces writes every checkout in full.
	FreshWorkspaces bool
}

// Runtime makes boxes.
type Runtime struct {
	// Workspaces lends trees that a box can mount.
	Workspaces *workspace.Pool

	opts    Options
	scratch string
	lock    *flock.Flock
	self    *os.File
	// dropRoot is true if programs run as another host user than we do.
	dropRoot bool
	// bwrap is set once a sandbox has started under it.
	bwrap atomic.Pointer[bubblewrap]
}

// NewRuntime claims a scratch folder, and clears those of dead processes. The
// calling program must pass control to [MaybeInit] first thing in main.
func NewRuntime(opts Options) (*Runtime, error) {
	if err := os.MkdirAll(opts.Dir, 0o700); err != nil {
		return nil, err
	}
	r := &Runtime{opts: opts, dropRoot: os.Geteuid() == 0 && opts.Isolation != None}
	if err := r.claimScratch(); err != nil {
		return nil, fmt.Errorf("make a scratch folder: %w", err)
	}
	r.Workspaces = &workspace.Pool{
		NewDir: r.TempDir, Remove: RemoveAll, Chown: r.chownToSandbox, Fresh: opts.FreshWorkspaces || !canFilter(),
	}
	err := errors.Join(r.openSelf(), writeEtc(filepath.Join(r.scratch, "etc")))
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// openSelf opens the running binary, which stays valid if an upgrade replaces the file.
func (r *Runtime) openSelf() (err error) {
	if r.self, err = os.Open("/proc/self/exe"); err != nil {
		return err
	}
	info, err := r.self.Stat()
	if err != nil || !r.dropRoot || info.Mode()&0o001 != 0 {
		return err
	}
	// Built under a strict umask: the sandbox's user could not run it.
	path := filepath.Join(r.scratch, "assay")
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, r.self)
	if err := errors.Join(err, out.Close(), r.self.Close()); err != nil {
		return err
	}
	r.self, err = os.Open(path)
	return err
}

// Isolation is the runtime's kind of isolation.
func (r *Runtime) Isolation() Isolation { return r.opts.Isolation }

// Close removes the scratch folder.
func (r *Runtime) Close() error {
	r.Workspaces.Close()
	return errors.Join(RemoveAll(r.scratch), r.lock.Close(), r.self.Close())
}

// chownToSandbox makes a path, and all below it, the sandbox user's.
func (r *Runtime) chownToSandbox(root string) error {
	if !r.dropRoot {
		return nil
	}
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, sandboxID, sandboxID))
	})
}
