package python

import (
	"io/fs"
	"path"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lazy"
	"assay/plugins/textfile"
)

// Resolver is a [project.SearchPath]. If no roots are known, a file that edits sys.path, or is
// below a conftest.py that does, may also import from any other folder that is not a package.
func (l Language) Resolver(repository fs.FS, files []string, roots ...string) lang.Resolver {
	r := resolver{
		repository: repository, present: map[string]bool{}, anywhere: map[string][]string{},
		found: map[[2]string]string{}, edits: map[string]bool{},
	}
	for _, file := range files {
		r.present[file] = true
	}
	r.search = project.SearchPath{Has: func(file string) bool { return r.present[file] }, Roots: roots}
	if len(roots) == 0 {
		for _, file := range files {
			r.addNames(l.Module(file), file)
		}
	}
	return r.resolve
}

type resolver struct {
	repository fs.FS
	present    map[string]bool
	search     project.SearchPath
	// anywhere has the files that a dotted name would mean if the right folder were on sys.path.
	anywhere map[string][]string
	// found caches the search by folder and name, and edits caches [resolver.editsPath].
	found map[[2]string]string
	edits map[string]bool
}

func (r *resolver) addNames(module, file string) {
	for root := path.Dir(module); root != "."; root = path.Dir(root) {
		if !r.present[root+"/__init__.py"] {
			name := strings.ReplaceAll(module[len(root)+1:], "/", ".")
			r.anywhere[name] = append(r.anywhere[name], file)
		}
	}
}

func (r *resolver) resolve(from, imported string) []string {
	key := [2]string{path.Dir(from), imported}
	if _, known := r.found[key]; !known {
		r.found[key] = r.search.Find(from, imported)
	}
	if file := r.found[key]; file != "" {
		return []string{file}
	}
	if files := r.anywhere[imported]; files != nil && r.hasEditedPath(from) {
		return files
	}
	return nil
}

func (r *resolver) hasEditedPath(file string) bool {
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		if r.editsPath(path.Join(dir, conventions.Fixtures)) {
			return true
		}
	}
	return r.editsPath(file)
}

var pathEdit = lazy.Regexp(`sys\.path\b|syspath_prepend|addsitedir`)

func (r *resolver) editsPath(file string) bool {
	if _, known := r.edits[file]; !known && r.present[file] {
		text, _ := textfile.ReadFS(r.repository, file) // A file that cannot be read edits nothing.
		r.edits[file] = pathEdit().Match(text)
	}
	return r.edits[file]
}
