package copies

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"assay/plugins/lazy"
	"assay/plugins/textfile"
)

// kind is what a copy is a copy of.
type kind int

const (
	pythonCode kind = iota
	pythonStubs
	pythonProject
	nodePackage
	goModule
	rustCrate
)

// manifest is a folder that declares a package under a name.
type manifest struct {
	kind      kind
	dir, name string
}

var manifestKinds = map[string]kind{
	"pyproject.toml": pythonProject, "setup.cfg": pythonProject, "setup.py": pythonProject,
	"package.json": nodePackage, "go.mod": goModule, "Cargo.toml": rustCrate,
}

var (
	nameInTable = lazy.Regexp(
		`(?m)^\[(?:project|tool\.poetry|metadata|package)\]\s*\n(?:(?:[^\[\n].*)?\n)*?name\s*=\s*["']?([\w.-]+)`)
	nameInSetup = lazy.Regexp(`(?s)\bsetup\(.*?\bname\s*=\s*["']([\w.-]+)["']`)
	moduleLine  = lazy.Regexp(`(?m)^\s*module\s+"?([^\s"]+)`)
	separators  = lazy.Regexp(`[-_.]+`)
)

// normalized is a distribution's name as Python's installers compare it.
func normalized(name string) string { return separators().ReplaceAllString(strings.ToLower(name), "_") }

func readManifest(fsys fs.FS, name string) (manifest, bool) {
	k, ok := manifestKinds[path.Base(name)]
	if !ok {
		return manifest{}, false
	}
	text := textfile.TrimBOM(read(fsys, name))
	m, pattern := manifest{kind: k, dir: path.Dir(name)}, nameInTable
	if path.Ext(name) == ".py" {
		pattern = nameInSetup
	}
	switch k {
	case nodePackage:
		m.name = gjson.GetBytes(text, "name").Str
	case goModule:
		if match := moduleLine().FindSubmatch(text); match != nil {
			m.name = string(match[1])
		}
	default:
		if match := pattern().FindSubmatch(text); match != nil {
			m.name = normalized(string(match[1]))
		}
	}
	return m, m.name != ""
}

// declared returns the project's manifest of a kind and name.
func (p *Project) declared(k kind, name string) (manifest, bool) {
	if i := slices.IndexFunc(p.manifests, func(m manifest) bool { return m.kind == k && m.name == name }); i >= 0 {
		return p.manifests[i], true
	}
	return manifest{}, false
}

// sameManifest returns the project's folder of which a manifest's folder is a version.
func (p *Project) sameManifest(fsys fs.FS, name string) (manifest, bool) {
	k, ok := manifestKinds[path.Base(name)]
	if !ok || !slices.ContainsFunc(p.manifests, func(m manifest) bool { return m.kind == k }) {
		return manifest{}, false
	}
	theirs, _ := readManifest(fsys, name)
	ours, ok := p.declared(k, theirs.name)
	switch {
	// A private package may share its name with an unrelated one in the registry.
	case ok && k == nodePackage && packageField(p.files, ours.dir, "private").Bool():
		ok = packageField(fsys, theirs.dir, "private").Bool()
	case ok && k == rustCrate:
		ok = p.resembles(fsys, theirs.dir, ours.dir, ".rs")
	}
	return ours, ok
}

func packageField(fsys fs.FS, dir, field string) gjson.Result {
	return gjson.GetBytes(read(fsys, path.Join(dir, "package.json")), field)
}
