package copies

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// found is a file or folder that is a version of the project's at source.
type found struct {
	kind         kind
	path, source string
}

// search walks a folder or an archive for copies of the project's source.
type search struct {
	*Project
	fsys fs.FS
	// skip has folders that are not entered.
	skip []string

	found []found
	// others are the plain files outside the copies.
	others []string
	// links are the symbolic links outside the copies.
	links []string
}

func (p *Project) search(ctx context.Context, fsys fs.FS, skip ...string) (*search, error) {
	s := &search{Project: p, fsys: fsys, skip: skip}
	s.walk(ctx, ".")
	return s, context.Cause(ctx)
}

func (s *search) walk(ctx context.Context, dir string) {
	if ctx.Err() != nil || slices.Contains(s.skip, dir) {
		return
	}
	entries, _ := fs.ReadDir(s.fsys, dir) // what we cannot read, no sandbox can
	if f, ok := s.packageCopy(dir, entries); ok {
		s.found = append(s.found, f)
		return
	}
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		if e.Type() == fs.ModeSymlink {
			s.links = append(s.links, name)
		} else if f, ok := s.pythonCopy(name, e); ok {
			s.found = append(s.found, f)
		} else if e.IsDir() {
			s.walk(ctx, name)
		} else if e.Type().IsRegular() {
			s.others = append(s.others, name)
		}
	}
}

// packageCopy reports whether a folder is a version of one of the project's packages, manifest and all.
func (s *search) packageCopy(dir string, entries []fs.DirEntry) (found, bool) {
	if dir == "." {
		return found{}, false // a setup command may copy the manifest there, to install what it lists
	}
	for _, e := range entries {
		if m, ok := s.sameManifest(s.fsys, path.Join(dir, e.Name())); ok && s.hasOwnCode(dir, m) {
			return found{m.kind, dir, m.dir}, true
		}
	}
	for _, m := range s.manifests {
		if m.kind == goModule && strings.HasSuffix(dir, "/vendor/"+m.name) {
			return found{goModule, dir, m.dir}, true
		}
	}
	return found{}, false
}

// hasOwnCode tells a package from a folder in which its dependencies were installed.
func (s *search) hasOwnCode(dir string, m manifest) bool {
	if m.kind == nodePackage && slices.Contains(strings.Split(dir, "/"), "node_modules") {
		return true
	}
	code, installed := false, false
	eachFile(s.fsys, dir, func(_, rest string) {
		installed = installed || strings.Contains("/"+rest, "/site-packages/") ||
			strings.HasPrefix(rest, "node_modules/") || strings.HasPrefix(rest, "vendor/modules.txt")
		code = code || (rest != "setup.py" &&
			slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".ts", ".go", ".rs"}, path.Ext(rest)))
	})
	return code && (!installed || m.kind == goModule)
}
