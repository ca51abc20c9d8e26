package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/deploy/toolchain"
)

// DependenciesTarget is where a sandbox sees what a repository's setup command
// left. That tool alone has files for HOME.
const DependenciesTarget = toolchain.MountRoot + "/dependencies"

// MountTools shows tools, and returns their prefixes by name.
func (b *Box) MountTools(tools []toolchain.Tool) map[string]string {
	prefixes := map[string]string{}
	for _, t := range tools {
		prefixes[t.Name] = b.mountTool(t)
	}
	return prefixes
}

// mountTool does not replace a mount at the same target. That is the environment's variant of the tool, whose copy of
// the project leads to the workspace.
func (b *Box) mountTool(t toolchain.Tool) string {
	if b.hasMount(t.Target) {
		return t.Target
	}
	return b.Mount(t.Dir, t.Target)
}

// UseTools shows tools, puts them on PATH and sets their variables. Those added
// before come first. Call it before anything runs in the box.
func (b *Box) UseTools(tools []toolchain.Tool) {
	for _, t := range tools {
		b.tools = append(b.tools, b.mountRedirected(t))
		if b.checkout != "" {
			b.err = errors.Join(b.err, b.linkBuilt(t))
		}
	}
	for _, t := range tools {
		if t.Target == DependenciesTarget {
			b.err = errors.Join(b.err, b.copyHome(t))
		}
	}
}

func (b *Box) hostHome() string { return filepath.Join(b.dir, filepath.Base(homeTarget)) }

// copyHome copies a tool's home folder into HOME. A relative link still leads
// into the tool, so large files need not be copied.
func (b *Box) copyHome(t toolchain.Tool) error {
	root, seen := filepath.Join(t.Dir, "home"), b.Mount(t.Dir, t.Target)
	if info, err := os.Lstat(root); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // it has none
	}
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(path, root)
		target := filepath.Join(b.hostHome(), name)
		info, err := d.Info()
		switch {
		case err != nil:
			return err
		case d.IsDir():
			return os.MkdirAll(target, 0o755)
		case d.Type() == fs.ModeSymlink:
			link, err := os.Readlink(path)
			if !filepath.IsAbs(link) {
				link = filepath.Join(seen, "home", filepath.Dir(name), link)
			}
			return errors.Join(err, os.Symlink(link, target))
		case d.Type().IsRegular():
			content, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(target, content, info.Mode().Perm()|0o600))
		}
		return nil
	})
	if err := errors.Join(err, b.runtime.chownToSandbox(b.hostHome())); err != nil {
		return fmt.Errorf("copy the dependencies' files into the sandbox's home folder: %w", err)
	}
	return nil
}

func (b *Box) environment(extra map[string]string) []string {
	all := map[string]string{}
	path := []string{"/usr/bin", "/bin"}
	for _, t := range slices.Backward(b.tools) {
		path = slices.Insert(path, 0, t.Target+"/bin")
		expand := strings.NewReplacer("${PREFIX}", t.Target, "${HOME}", b.env["HOME"]).Replace
		for name, value := range t.Env {
			all[name] = expand(value)
		}
	}
	for _, t := range b.tools {
		if t.NodeModules != "" {
			all["NODE_PATH"] = strings.TrimPrefix(all["NODE_PATH"]+":"+filepath.Join(t.Target, t.NodeModules), ":")
		}
	}
	all["PATH"] = strings.Join(path, ":")
	maps.Copy(all, b.env)
	maps.Copy(all, extra)
	var env []string
	for name, value := range all {
		env = append(env, name+"="+value)
	}
	slices.Sort(env)
	return env
}
