package sandbox

import (
	"os"
	"slices"
	"strings"
)

// Cover shows a file or folder of the host in place of the one at Target.
type Cover struct{ Host, Target string }

// Cover adds covers over parts of the system's folders and of tools. One over a
// tool that the box does not have is left out. Without isolation they do nothing.
func (b *Box) Cover(covers []Cover) {
	b.covers = append(b.covers, covers...)
	for _, c := range covers {
		if name, copied := strings.CutPrefix(c.Target, DependenciesTarget+"/home/"); copied {
			b.covers = append(b.covers, Cover{c.Host, homeTarget + "/" + name})
		}
	}
}

// mountableCovers leaves out those whose target does not exist, which bubblewrap would refuse.
func (b *Box) mountableCovers() []Cover {
	mounts := slices.Clone(b.mounts)
	for _, path := range systemPaths {
		mounts = append(mounts, mount{host: path, target: path})
	}
	return slices.DeleteFunc(slices.Clone(b.covers), func(c Cover) bool {
		return !slices.ContainsFunc(mounts, func(m mount) bool {
			name, inside := strings.CutPrefix(c.Target, m.target+"/")
			return inside && m.has(name)
		})
	})
}

func (m mount) has(name string) bool {
	if !m.writable {
		_, err := os.Lstat(m.host + "/" + name)
		return err == nil
	}
	// An earlier command may have left a link here. Before 0.12, bubblewrap follows one onto the host.
	root, err := os.OpenRoot(m.host)
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Stat(name)
	return err == nil
}

// SystemFolders returns the host's folders that every sandbox sees under their
// own paths, and the folders in them that it does not.
func (r *Runtime) SystemFolders() (seen, hidden []string) {
	for _, path := range systemPaths {
		if info, err := os.Lstat(path); err == nil && info.IsDir() && !strings.HasPrefix(path, "/etc/") {
			seen = append(seen, path)
		}
	}
	return seen, r.opts.Hide
}
