package ledger

import (
	"bytes"
	"io/fs"

	"assay/plugins/lang"
	"assay/plugins/lazy"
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

// IsForDevelopers reports whether only people and their tools read a file.
func IsForDevelopers(path string) bool { return forDevelopers().MatchString(path) }

// IsProse reports whether a file is in a format for documents.
func IsProse(path string) bool { return prose().MatchString(path) }

// IsInManual reports whether a file is in a folder of documentation.
func IsInManual(path string) bool { return manualFolder().MatchString(path) }

// IsBinary is false for nil.
func IsBinary(f *lang.File) bool { return f != nil && bytes.IndexByte(f.Text, 0) >= 0 }

// SameBytes takes nil for a file that is not there.
func SameBytes(a, b *lang.File) bool {
	if a == nil || b == nil || a.Text == nil && a.Err != nil || b.Text == nil && b.Err != nil {
		return a == b
	}
	first, errA := fs.ReadFile(a.Tree.FS, a.Path)
	second, errB := fs.ReadFile(b.Tree.FS, b.Path)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}
