package copies

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

var (
	notImported = []string{
		"setup.py", "conftest.py", "noxfile.py", "__init__.py", "__main__.py", "sitecustomize.py", "test.py",
		"tests.py",
	}
	sourceFolders   = []string{"src", "lib", "python"}
	sharedNamespace = lazy.Regexp(`extend_path\(|declare_namespace\(`)
	standardLibrary = lazy.Regexp(`(^|/)(python|pypy)\d\.\d+t?$`)
	vendorFolder    = lazy.Regexp(`(^|/)(_?vendor(ed)?|third_party|extern(als?)?)$`)
)

// isRoot reports whether a folder's modules are imported without its name.
func (p *Project) isRoot(dir string) bool {
	if dir == "." || p.tracked[dir+"/pyproject.toml"] || p.tracked[dir+"/setup.py"] {
		return true
	}
	return slices.Contains(sourceFolders, path.Base(dir)) && p.isRoot(path.Dir(dir))
}

// indexPython notes the outermost package that a file is in, or else the file.
func (p *Project) indexPython(name string) {
	if path.Ext(name) != ".py" {
		return
	}
	unit := ""
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if p.tracked[dir+"/__init__.py"] && !p.isRoot(dir) {
			if slices.Contains(p.python[path.Base(dir)], dir) {
				return
			} else if !sharedNamespace().Match(read(p.files, dir+"/__init__.py")) {
				unit = dir
			}
		}
	}
	switch dir := path.Dir(name); {
	case unit != "":
	case slices.Contains(notImported, path.Base(name)):
		return
	case p.isRoot(dir) || p.tracked[dir+"/__init__.py"]:
		unit = name
	default:
		unit = dir // a package without an __init__.py
	}
	if base := path.Base(unit); !slices.Contains(p.python[base], unit) {
		p.python[base] = append(p.python[base], unit)
	}
}

func (s *search) pythonCopy(name string, e fs.DirEntry) (found, bool) {
	base := strings.TrimSuffix(strings.TrimSuffix(e.Name(), "-stubs"), "i")
	if !strings.HasSuffix(base, ".py") {
		base = strings.TrimSuffix(e.Name(), "-stubs")
	}
	sources := s.python[base]
	if sources == nil {
		sources = s.python[strings.TrimPrefix(base, "_")]
	}
	if sources == nil || standardLibrary().MatchString(path.Dir(name)) {
		return found{}, false
	}
	for _, source := range sources {
		if s.resembles(s.fsys, name, source, ".py") {
			return found{pythonCode, name, source}, true
		}
	}
	for _, source := range sources {
		if s.isStubsOf(name, source) {
			return found{pythonStubs, name, source}, true
		}
		if _, listed := s.distribution(path.Dir(name), base); listed && base == e.Name() && s.isRoot(path.Dir(source)) {
			return found{pythonCode, name, source}, true
		}
	}
	return found{}, false
}

var definition = lazy.Regexp(`(?m)^\s*(?:async )?(?:def|class) ([A-Za-z]\w*)`)

// isStubsOf reports whether a path holds type stubs of the project's code, and nothing else.
func (s *search) isStubsOf(name, source string) bool {
	all, known, code := 0, 0, false
	eachFile(s.fsys, name, func(name, rest string) {
		code = code || path.Ext(name) == ".py"
		if code || path.Ext(name) != ".pyi" {
			return
		}
		ours := read(s.files, strings.TrimSuffix(path.Join(source, rest), "i"))
		for _, match := range definition().FindAllSubmatch(read(s.fsys, name), -1) {
			all++
			if bytes.Contains(ours, append([]byte(" "), match[1]...)) {
				known++
			}
		}
	})
	return !code && known > 0 && 2*known >= all
}

// distribution finds, in a folder of installed packages, the metadata of a
// distribution of the project's that has the given package or module.
func (s *search) distribution(site, top string) (dir string, ok bool) {
	entries, _ := fs.ReadDir(s.fsys, site) // the walk has read it
	for _, e := range entries {
		name, _, _ := strings.Cut(strings.TrimSuffix(e.Name(), ".egg-info"), "-")
		if ext := path.Ext(e.Name()); ext != ".dist-info" && ext != ".egg-info" {
			continue
		}
		if _, ours := s.declared(pythonProject, normalized(name)); !ours && normalized(name) != normalized(s.name) {
			continue
		}
		dir = path.Join(site, e.Name())
		record := "\n" + string(read(s.fsys, dir+"/RECORD"))
		if normalized(name) == normalized(strings.TrimSuffix(top, ".py")) ||
			strings.Contains(record, "\n"+top+"/") || strings.Contains(record, "\n"+top+",") {
			return dir, true
		}
	}
	return "", false
}

// placement returns the folder from which a copy is imported, and the project's
// folder that matches it. They lie above a namespace that the package is in.
func (s *search) placement(f found) (site, root string) {
	site, root = path.Dir(f.path), path.Dir(f.source)
	for site != "." && path.Base(site) == path.Base(root) && !s.isRoot(root) {
		site, root = path.Dir(site), path.Dir(root)
	}
	return site, root
}

// vendored reports whether a copy is another package's private one.
func (s *search) vendored(f found) bool {
	site, _ := s.placement(f)
	return path.Base(f.path) != path.Base(f.source) || vendorFolder().MatchString(site) ||
		has(s.fsys, site+"/__init__.py") || has(s.fsys, path.Dir(site)+"/__init__.py")
}

// unchanged reports whether every file that a copy shares with the project is
// the same, and whether it has none besides.
func (s *search) unchanged(f found) (shared, all bool) {
	shared, all = true, true
	eachFile(s.fsys, f.path, func(name, rest string) {
		switch source := path.Join(f.source, rest); {
		case path.Ext(name) == ".pyc":
		case !s.tracked[source]:
			all = false
		case !bytes.Equal(read(s.fsys, name), read(s.files, source)):
			shared = false
		}
	})
	return shared, shared && all
}

var versionModule = lazy.Regexp(`^_*version\w*\.py$`)

// neededToImport reports whether a release's file, which the project lacks, is one that
// its code cannot be imported without.
func (s *search) neededToImport(source string) bool {
	return versionModule().MatchString(path.Base(source)) || (isNative(source) && !s.isCompiledModule(source))
}

func isNative(name string) bool { return path.Ext(name) == ".so" || path.Ext(name) == ".node" }

// isCompiledModule reports whether a file is the compiled form of one of the project's
// modules, which Python would load in its place.
func (p *Project) isCompiledModule(source string) bool {
	stem, _, _ := strings.Cut(path.Base(source), ".")
	return path.Ext(source) == ".pyc" || (isNative(source) && p.tracked[path.Join(path.Dir(source), stem+".py")])
}

// trimmedMetadata returns a distribution's metadata files without the description
// and the list of modules, which may tell what changed.
func (s *search) trimmedMetadata(f found) map[string][]byte {
	site, _ := s.placement(f)
	top, _ := below(f.path, site)
	dir, ok := s.distribution(site, top)
	if !ok {
		return nil
	}
	trimmed := map[string][]byte{}
	for _, name := range []string{dir + "/METADATA", dir + "/PKG-INFO"} {
		if headers, _, cut := bytes.Cut(read(s.fsys, name), []byte("\n\n")); cut {
			trimmed[name] = append(headers, '\n')
		}
	}
	for _, name := range []string{dir + "/RECORD", dir + "/SOURCES.txt", dir + "/installed-files.txt"} {
		if has(s.fsys, name) {
			trimmed[name] = nil
		}
		for line := range bytes.Lines(read(s.fsys, name)) {
			if bytes.HasPrefix(line, []byte(path.Base(dir))) {
				trimmed[name] = append(trimmed[name], line...)
			}
		}
	}
	return trimmed
}

// vendoredInit lets the project's code import the packages vendored beside it,
// whose names a vendored copy has rewritten.
const vendoredInit = `import os as _os, sys as _sys
_sys.path.append(_os.path.dirname(_os.path.dirname(__file__)))
exec(compile(__loader__.get_data(_os.path.join(_os.path.dirname(__file__), "__init__.txt")), __file__, "exec"))
`

// pythonStandIn is the project's own code for the place of a copy.
func (s *search) pythonStandIn(f found) (files map[string]file, kept []string) {
	files = s.contents(f.source)
	eachFile(s.fsys, f.path, func(name, rest string) {
		if source := path.Join(f.source, rest); !s.tracked[source] && s.neededToImport(source) {
			files[rest] = file{read(s.fsys, name), true}
			if isNative(name) {
				kept = append(kept, name)
			}
		}
	})
	if init, ok := files["__init__.py"]; ok && s.vendored(f) {
		files["__init__.txt"], files["__init__.py"] = init, file{data: []byte(vendoredInit)}
	}
	return files, kept
}
