package copies

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func (r *redirection) redirectPython(f found) {
	site, root := r.placement(f)
	top, _ := below(f.path, site)
	// Files that a release has and the project lacks may contain the answer, so they go. Those that the project's own
	// install has were generated, so they stay.
	own, _ := r.unchanged(f)
	if metadata, ok := r.distribution(site, top); ok && !own {
		_, own = r.installedFrom(metadata + "/direct_url.json")
	}
	r.saveBuilt(r.fsys, f, func(source string) bool { return own || r.neededToImport(source) })
	r.addToPath(site, root)
	if !own {
		for name, data := range r.trimmedMetadata(f) {
			r.write(name, data, 0o644)
		}
	}
	for _, name := range r.compiledForms(f) {
		r.remove(name)
	}
	r.remove(f.path)
}

// compiledForms lists the bytecode, and the compiled code, beside a copy that is one module.
func (s *search) compiledForms(f found) (names []string) {
	stem, isModule := strings.CutSuffix(path.Base(f.path), ".py")
	for _, dir := range []string{path.Dir(f.path), path.Join(path.Dir(f.path), "__pycache__")} {
		entries, _ := fs.ReadDir(s.fsys, dir) // there need be no bytecode
		for _, e := range entries {
			if isModule && strings.HasPrefix(e.Name(), stem+".") &&
				(path.Ext(e.Name()) == ".pyc" || isNative(e.Name())) {
				names = append(names, path.Join(dir, e.Name()))
			}
		}
	}
	return names
}

// addToPath has Python import from a folder of the workspace wherever it would from site.
func (r *redirection) addToPath(site, root string) {
	r.runAtStart(site,
		fmt.Sprintf("import os, sys; sys.path.append(os.path.normpath(os.path.join(os.environ.get(%q, %q), %s)))\n",
			workspaceVariable, workspace, strconv.QuoteToASCII(root)))
}

// runAtStart has each Python that imports from site run a line when it starts.
func (r *redirection) runAtStart(site, line string) {
	names := []string{path.Join(site, "assay-workspace.pth")}
	// Python reads no .pth file in a folder that is only on PYTHONPATH.
	if !has(r.fsys, path.Join(site, "../../../bin/python")) {
		names = append(names, path.Join(site, "sitecustomize.py"))
	}
	for _, name := range names {
		if before := read(r.fsys, name); !bytes.Contains(before, []byte(line)) {
			r.write(name, slices.Concat(before, []byte("\n"+line)), 0o644)
		}
	}
}

// installedFrom returns the folder of the workspace that a direct_url.json names.
func (s *search) installedFrom(name string) (string, bool) {
	address, err := url.Parse(gjson.GetBytes(read(s.fsys, name), "url").Str)
	if err != nil || address.Scheme != "file" {
		return "", false
	}
	return inWorkspace(address.Path)
}

// editable reports whether a file records an editable install of the project. Such an install points at the setup
// command's workspace, which is gone, and often lists only the modules that existed then.
func (s *search) editable(name string) (site, root string, ok bool) {
	if path.Ext(name) == ".egg-link" {
		first, _, _ := strings.Cut(string(read(s.fsys, name)), "\n")
		root, ok = inWorkspace(first)
		return path.Dir(name), root, ok
	} else if path.Base(name) != "direct_url.json" || !gjson.GetBytes(read(s.fsys, name), "dir_info.editable").Bool() {
		return "", "", false
	}
	root, ok = s.installedFrom(name)
	for _, inner := range sourceFolders {
		for _, units := range s.python {
			if slices.ContainsFunc(units,
				func(unit string) bool { return strings.HasPrefix(unit, path.Join(root, inner)+"/") }) {
				return path.Dir(path.Dir(name)), path.Join(root, inner), ok
			}
		}
	}
	return path.Dir(path.Dir(name)), root, ok
}

// KeepBuilt saves in dir what an editable install there has generated in the
// setup command's own workspace, tree.
func (p *Project) KeepBuilt(ctx context.Context, dir, tree string) error {
	if len(p.python) == 0 {
		return nil
	}
	r, err := p.open(ctx, dir)
	if err != nil {
		return err
	}
	defer r.root.Close()
	for _, name := range r.others {
		if _, root, ok := r.editable(name); ok && has(os.DirFS(tree), root) {
			r.saveBuilt(os.DirFS(tree), found{path: root, source: root}, func(source string) bool {
				rest, _ := below(source, root)
				top, _, nested := strings.Cut(rest, "/")
				// An old-style install keeps its metadata there too.
				return slices.Contains(p.python[top], path.Join(root, top)) || (!nested && r.neededToImport(source)) ||
					(path.Ext(top) == ".egg-info" && path.Ext(name) == ".egg-link")
			})
		}
	}
	return r.err
}
