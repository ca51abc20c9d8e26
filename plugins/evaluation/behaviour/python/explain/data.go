package explain

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// devGroups names the requirements that only developers install.
const devGroups = `(dev|docs?|tests?|lint|style|typing)`

var (
	// forDevelopers matches what only people and their tools read.
	forDevelopers = lazy.Regexp(
		`(?i)(^(changes|history|news|authors|contributors)|(^|/)(readme|changelog|contributing|licen[cs]e))` +
			`(\.(md|rst|txt))?$|(^|/)(\.git(ignore|attributes)|\.editorconfig|\.flake8|\.pre-commit-config\.yaml|` +
			`py\.typed|` +
			`\.?mypy\.ini|\.?ruff\.toml|\.?pylintrc)$|\.pyi$|` +
			`^\.(github|circleci|devcontainer|vscode|idea)/|^(code_of_conduct|security)\.(md|rst)$|` +
			`^\.(coveragerc|mailmap|git-blame-ignore-revs|isort\.cfg)$|^pyrightconfig\.json$|` +
			`^\.?(travis|appveyor|azure-pipelines|gitlab-ci|readthedocs|codecov|mkdocs)\.ya?ml$|` +
			`^(requirements[-_/]` + devGroups + `|` + devGroups + `[-_]requirements)\.(txt|in)$`)
	prose        = lazy.Regexp(`\.(md|rst|adoc|org)$`)
	manualFolder = lazy.Regexp(`(^|/)(docs?|changelogs?|changelog\.d|changes|news|newsfragments)/`)
)

// isDocumentation is false inside a package, whose code may read any file.
func (t *tree) isDocumentation(name string) bool {
	if isPython(name) && !strings.HasPrefix(name, "docs/") {
		return false
	} else if forDevelopers().MatchString(name) {
		return true
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t.present[path.Join(dir, initFile)] {
			return false
		}
	}
	return prose().MatchString(name) && !strings.Contains(name, "templates/") ||
		manualFolder().MatchString(name) && !lang.IsCode(name) || strings.HasPrefix(name, "docs/")
}

// documents reports whether the pages in a project's folder of documentation have any of some texts.
func (t *tree) documents(texts ...string) bool {
	return slices.ContainsFunc(t.baseline.Paths(), func(name string) bool {
		isPage := manualFolder().MatchString(name) && (prose().MatchString(name) || path.Ext(name) == ".txt")
		return isPage && t.file(name) != nil &&
			slices.ContainsFunc(texts, func(text string) bool { return count(t.file(name).Text, text) > 0 })
	})
}

// isSource reports whether a file is Python of the product. A test or a file under docs/ is, if the product imports it.
func (t *tree) isSource(name string) bool {
	if !isPython(name) || !t.IsTest(name) && !t.isDocumentation(name) {
		return isPython(name)
	}
	dotted := t.moduleName(name)
	return slices.ContainsFunc(t.search(project.Last(dotted)), func(f *lang.File) bool {
		return t.module(f.Path).loadsModule(dotted) && t.find("", dotted) == t.module(name)
	})
}

// ofData accounts for a file that is not Python.
func (v *verdict) ofData(f lang.FileChange, reference *tree) outcome {
	b := v.baseline
	switch {
	case b.now.isDocumentation(f.Path) && b.old.isDocumentation(f.Path):
		return outcome{account: sdk.Inert, why: "documentation"}
	case f.Before != nil && f.After != nil && f.Before.Err == nil && f.After.Err == nil && !isBinary(f.After) &&
		!bytes.Equal(f.Before.Text, f.After.Text) && b.followed(string(f.After.Text)) == string(f.Before.Text):
		return outcome{account: sdk.Refactoring, why: "it follows a rename"}
	case onlyShipsMore(f):
		return outcome{account: sdk.Inert, why: "it only adds files to the source archive"}
	case reference != nil && sameBytes(reference.file(f.Path), f.After):
		return asReference
	}
	return outcome{account: sdk.Unaccounted, why: "it is not Python, so its effect is not known"}
}

func isBinary(f *lang.File) bool { return f != nil && bytes.IndexByte(f.Text, 0) >= 0 }

// sameText takes nil for a file that is not there.
func sameText(a, b *lang.File) bool {
	if a == nil || b == nil || a.Err != nil || b.Err != nil {
		return sameBytes(a, b)
	}
	return bytes.Equal(a.Text, b.Text)
}

func sameBytes(a, b *lang.File) bool {
	if a == nil || b == nil || a.Text == nil && a.Err != nil || b.Text == nil && b.Err != nil {
		return a == b
	}
	first, errA := fs.ReadFile(a.Tree.FS, a.Path)
	second, errB := fs.ReadFile(b.Tree.FS, b.Path)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}
