package pytestsuite

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/suite"
)

// maxProjectDepth is how many folders down a repository may keep a package's build files.
const maxProjectDepth = 3

var packagingFiles = []string{"pyproject.toml", "setup.cfg", "setup.py"}

// foreign matches the folders whose Python is not what a repository installs.
const foreign = `^(\..*|.*[_-]tests?|tests?([_-].*)?|testing|t|_*(examples?|samples?|demos?|docs?([_-].*)?|` +
	`benchmarks?|fixtures?|test_?data|templates?|` +
	`vendor(ed)?|third[_-]?party|external|node_modules|site-packages|venv|build|dist))$`

var (
	foreignFolder = regexp.MustCompile(foreign)
	// The ways in which build back ends name the folder that holds the packages.
	declaredRoot = regexp.MustCompile(`(?:package[-_]dir\W+|find(?:_namespace)?_packages\(\s*["']|` +
		`\b(?:where|from|python-source|module-root|sources)\s*=\W+)(\w[\w./-]*)|` +
		`\bpackages\s*=\s*\[\s*["'](\w[\w./-]*)/\w+["']`)
)

// projects lists the folders of a tree that have build files, the root first.
func projects(tree string) []string {
	var found []string
	//nolint:errcheck // a snapshot can be read
	fs.WalkDir(os.DirFS(tree), ".", func(dir string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() {
			return nil //nolint:nilerr // see above
		}
		if dir != "." && (foreignFolder.MatchString(d.Name()) || strings.Count(dir, "/") >= maxProjectDepth ||
			isPackage(tree, dir)) {
			return fs.SkipDir
		}
		if slices.ContainsFunc(packagingFiles, func(name string) bool { return exists(tree, dir, name) }) {
			found = append(found, dir)
		}
		return nil
	})
	return found
}

// importRoots lists the folders that an editable install would put on the path, and the root.
func importRoots(tree string) []string {
	var roots []string
	add := func(dir string) {
		if info, err := os.Stat(filepath.Join(tree, dir)); err == nil && info.IsDir() && filepath.IsLocal(dir) &&
			!slices.Contains(roots, dir) {
			roots = append(roots, dir)
		}
	}
	for _, project := range slices.Concat([]string{"."}, projects(tree)) {
		for _, name := range packagingFiles {
			for _, m := range declaredRoot.FindAllSubmatch(suite.ReadCode(tree, path.Join(project, name)), -1) {
				if dir := path.Join(project, string(m[1])+string(m[2])); !isPackage(tree, dir) {
					add(dir)
				}
			}
		}
		add(path.Join(project, "src"))
		add(project)
	}
	return roots
}

func isPackage(tree, dir string) bool { return exists(tree, dir, "__init__.py") }

func exists(parts ...string) bool {
	_, err := os.Lstat(filepath.Join(parts...))
	return err == nil
}
