package unrecorded

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// maxJars bounds a class path, which must fit into one argument of a command.
const maxJars = 300

var (
	buildFile  = lazy.Regexp(`(^|/)pom\.xml$|\.(gradle|kts|toml)$|(^|/)gradle\.properties$`)
	importLine = lazy.Regexp(`(?m)^\s*import\s+(?:static\s+)?((?:[a-z_]\w*\.)+)`)
	jarName    = lazy.Regexp(`^(.*?)-(\d.*)\.jar$`)
)

// findJars lists the jars that the setup or the project has. The build's own plugins are among them, so those come
// first that the sources import from, in the versions that the build files name. Releases of the project are left out.
func findJars(dependencies, baseline string, sources map[string][]byte, buildFiles []byte) []string {
	imported, own := map[string]bool{}, map[string]bool{}
	for name, text := range sources {
		own[strings.TrimSuffix(strings.TrimPrefix(name, rootOf(name, text)+"/"), ".java")+".class"] = true
		for _, m := range importLine().FindAllSubmatch(text, -1) {
			imported[path.Clean(strings.ReplaceAll(string(m[1]), ".", "/"))] = true
		}
	}
	scores := map[string]int{}
	visit := func(file string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && slices.Contains([]string{"wrapper", "jdks", "test", "resources"}, d.Name()) &&
			!strings.Contains(file, "/org/") && !strings.Contains(file, "/com/") {
			return fs.SkipDir
		} else if err != nil || path.Ext(file) != ".jar" {
			return nil //nolint:nilerr // javac could not read it either
		}
		archive, err := zip.OpenReader(file)
		if err != nil {
			return nil //nolint:nilerr // nor this
		}
		defer archive.Close()
		if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return own[f.Name] }) {
			return nil
		}
		scores[file] = 0
		if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return imported[path.Dir(f.Name)] }) {
			scores[file] = 4
		}
		if m := jarName().FindStringSubmatch(d.Name()); m != nil {
			for weight, part := range m[1:] {
				if bytes.Contains(buildFiles, []byte(part)) {
					scores[file] += 2 - weight
				}
			}
		}
		return nil
	}
	for _, dir := range []string{dependencies, baseline} {
		if dir != "" {
			filepath.WalkDir(dir+"/", visit) //nolint:errcheck // visit gives none
		}
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(scores[b]-scores[a], cmp.Compare(path.Base(b), path.Base(a)), cmp.Compare(a, b))
	})
}
