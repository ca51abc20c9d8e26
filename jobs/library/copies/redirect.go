package copies

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"assay/deploy/toolchain"
	"assay/plugins/lazy"
)

// workspace is where a sandbox sees the project, and workspaceVariable says so without isolation.
const workspace, workspaceVariable = "/workspace", "ASSAY_WORKSPACE"

var (
	workspacePath = lazy.Regexp(`^(?:.*/box-\d+)?/workspace(/.*)?$`)
	scriptPath    = lazy.Regexp(`"([^"*]+\.[cm]?js)"\s*(?:[,}\]]|$)`)
)

// Redirected is what came of [Project.Redirect].
type Redirected struct {
	toolchain.Redirect
	// MavenModules is true if Maven must build the modules that were installed.
	MavenModules bool `json:"mavenModules,omitempty"`
}

// redirection changes one folder. Its files may be hard links that other
// folders share, so each is replaced and never written to.
type redirection struct {
	*search
	root *os.Root
	Redirected
	err error
}

func (p *Project) open(ctx context.Context, dir string) (*redirection, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	s, err := p.search(ctx, os.DirFS(dir), toolchain.BuiltFolder, trash)
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return &redirection{search: s, root: root}, nil
}

// Installed reports whether a tool has a copy that the project's tests would import.
func (p *Project) Installed(ctx context.Context, dir string) (bool, error) {
	s, err := p.search(ctx, os.DirFS(dir))
	return slices.ContainsFunc(s.found, func(f found) bool {
		site, _ := s.placement(f)
		return s.imported(f) && (f.kind == nodePackage || path.Base(site) == "site-packages")
	}), err
}

// imported reports whether a copy is found under the project's own name.
func (s *search) imported(f found) bool {
	switch f.kind {
	case pythonCode:
		return !s.vendored(f)
	case nodePackage:
		own := packageField(s.fsys, f.path, "version").Str == packageField(s.files, f.source, "version").Str
		// A release that other packages run stays if the workspace has to be built first.
		return (strings.Count(f.path, "node_modules/") == 1 || (own && strings.Contains(f.path, "/.pnpm/"))) &&
			(own || s.runsWithoutBuild(f))
	}
	return f.kind == pythonProject
}

// Redirect makes the copies of the project that are installed in dir lead to the
// workspace, as after an editable install. The install knew dir as seen. After an
// interruption it can run again.
func (p *Project) Redirect(ctx context.Context, dir, seen string) (Redirected, error) {
	r, err := p.open(ctx, dir)
	if err != nil {
		return Redirected{}, err
	}
	defer r.root.Close()
	for _, f := range r.found {
		switch {
		case !r.imported(f):
		case f.kind == pythonCode:
			r.redirectPython(f)
		default:
			r.redirectFolder(f)
		}
	}
	for _, name := range r.others {
		if site, root, ok := r.editable(name); ok {
			r.addToPath(site, root)
		}
		r.redirectEntryPoints(name)
		r.redirectProgram(name)
		r.redirectJar(name)
	}
	r.fail(r.root.RemoveAll(trash))
	if r.search, err = p.search(ctx, r.fsys, toolchain.BuiltFolder); err == nil {
		r.relink(seen)
		r.listBuilt()
	}
	if err := errors.Join(err, r.err); err != nil {
		return Redirected{}, fmt.Errorf("make the installed project lead to the workspace: %w", err)
	}
	return r.Redirected, nil
}

func (r *redirection) fail(errs ...error) { r.err = errors.Join(r.err, errors.Join(errs...)) }

const trash = ".assay-trash"

func (r *redirection) write(name string, data []byte, mode fs.FileMode) {
	next := name + ".assay-new"
	r.fail(r.root.MkdirAll(path.Dir(name), 0o755), r.root.RemoveAll(next), r.root.WriteFile(next, data, mode),
		r.root.Rename(next, name))
}

// remove takes a copy out in one step, and only if all that replaces it is in place.
func (r *redirection) remove(name string) {
	if r.err == nil {
		r.fail(r.root.RemoveAll(trash), r.root.Rename(name, trash))
	}
}

// saveBuilt saves the files of a copy that the project lacks, if wanted says so.
func (r *redirection) saveBuilt(fsys fs.FS, f found, wanted func(source string) bool) {
	eachFile(fsys, f.path, func(name, rest string) {
		if source := path.Join(f.source, rest); !r.tracked[source] && !r.isCompiledModule(source) && wanted(source) {
			r.write(path.Join(toolchain.BuiltFolder, source), read(fsys, name), 0o755)
		}
	})
}

// redirectFolder makes a link of a package that was copied with its manifest.
func (r *redirection) redirectFolder(f found) {
	if f.kind == pythonProject {
		r.saveBuilt(r.fsys, f, func(source string) bool {
			return r.neededToImport(source) || strings.HasSuffix(source, ".egg-info/entry_points.txt")
		})
	} else {
		// Compiled JavaScript would be the old code, so only a build of the workspace may supply it.
		own := packageField(r.fsys, f.path, "version").Str == packageField(r.files, f.source, "version").Str &&
			r.runsWithoutBuild(f)
		r.saveBuilt(r.fsys, f, func(source string) bool {
			return (own || isNative(source)) && !strings.Contains("/"+source, "/node_modules/")
		})
		if private := f.path + "/node_modules"; has(r.fsys, private) && r.err == nil {
			r.fail(r.root.MkdirAll(path.Dir(ownModules), 0o755))
			if !has(r.fsys, ownModules) {
				r.fail(r.root.Rename(private, ownModules))
			}
		}
	}
	r.remove(f.path)
	if r.err == nil {
		r.fail(r.root.Symlink(path.Join(workspace, f.source), f.path))
	}
}

// ownModules holds the packages that were installed inside the project's copy.
const ownModules = ".assay-node/node_modules"

// runsWithoutBuild reports whether the project has the files that a copy is entered by.
func (s *search) runsWithoutBuild(f found) bool {
	entries := []string{packageField(s.fsys, f.path, "main").Str}
	for _, field := range []string{"exports", "bin"} {
		for _, match := range scriptPath().FindAllStringSubmatch(packageField(s.fsys, f.path, field).Raw, -1) {
			entries = append(entries, match[1])
		}
	}
	return !slices.ContainsFunc(entries, func(entry string) bool {
		entry = path.Join(f.source, entry)
		return !s.tracked[entry] && !s.tracked[entry+".js"]
	})
}

// relink finds the links that lead into the workspace, at once or through another.
func (r *redirection) relink(seen string) {
	r.Links = map[string]string{}
	targets := map[string]string{}
	for _, name := range r.links {
		target, _ := r.root.Readlink(name) // the walk has just seen it
		if !path.IsAbs(target) {
			targets[name] = path.Join(path.Dir(name), target)
			target = path.Join(seen, targets[name])
		}
		// A setup command without isolation had its workspace somewhere else, and it is gone.
		if inside, ok := inWorkspace(target); ok && r.tracked[inside] && !fs.ValidPath(targets[name]) {
			r.Links[name] = inside
		} else if inside, ok := r.siblingPackage(name, targets[name]); ok {
			r.Links[name] = inside
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Links)) {
		r.fail(r.root.Remove(name), r.root.Symlink(path.Join(workspace, r.Links[name]), name))
		if at := strings.LastIndex(name, "node_modules/"); at >= 0 && r.NodeModules == "" &&
			!strings.Contains(name, ".bin/") {
			r.NodeModules = name[:at] + "node_modules"
		}
	}
	if has(r.fsys, ownModules) {
		r.NodeModules = ownModules
	}
	for link, inside := range maps.Clone(r.Links) {
		for name, target := range targets {
			if rest, ok := below(target, link); ok && target != "" {
				r.Links[name] = path.Join(inside, rest)
			}
		}
	}
}

// siblingPackage finds where a monorepo's link led before its node_modules was moved here.
func (r *redirection) siblingPackage(link, target string) (string, bool) {
	at := strings.LastIndex(link, "node_modules/")
	if at < 0 || target == "" || has(r.fsys, target) {
		return "", false
	}
	m, ok := r.declared(nodePackage, link[at+len("node_modules/"):])
	return m.dir, ok
}

// inWorkspace returns the rest of a path into the workspace that the setup command had.
func inWorkspace(name string) (string, bool) {
	match := workspacePath().FindStringSubmatch(name)
	if match == nil {
		return "", false
	}
	return path.Clean("./" + match[1]), true
}

// listBuilt lists what was kept, by the outermost path that the project lacks.
func (r *redirection) listBuilt() {
	var stems []string
	native := slices.ContainsFunc(r.others, r.hasNativeModules)
	eachFile(r.fsys, toolchain.BuiltFolder, func(_, name string) {
		native = native || isNative(name)
		stem, _, _ := strings.Cut(path.Base(name), ".")
		stems = append(stems, stem, strings.TrimSuffix(stem, "_pb2"))
		for !r.tracked[path.Dir(name)] {
			name = path.Dir(name)
		}
		if !slices.Contains(r.Built, name) {
			r.Built = append(r.Built, name)
		}
	})
	for _, name := range r.paths {
		stem, _, _ := strings.Cut(path.Base(name), ".")
		switch ext := path.Ext(name); {
		case notProduct().MatchString(path.Dir(name)):
		case native && slices.Contains(nativeSources, ext), slices.Contains(stems, stem) &&
			!slices.Contains([]string{".py", ".pyi", ".js", ".md", ".rst"}, ext):
			r.BuiltFrom = append(r.BuiltFrom, name)
		}
	}
}

var nativeSources = strings.Fields(".c .cc .cpp .cxx .h .hh .hpp .pyx .pxd .pxi .rs .f .f90 .cu")

// hasNativeModules reports whether a file is the list of a distribution of the project's that has compiled code.
func (r *redirection) hasNativeModules(name string) bool {
	if path.Base(name) != "RECORD" {
		return false
	}
	distribution, _, _ := strings.Cut(path.Base(path.Dir(name)), "-")
	_, ours := r.declared(pythonProject, normalized(distribution))
	return ours && bytes.Contains(read(r.fsys, name), []byte(".so,"))
}
