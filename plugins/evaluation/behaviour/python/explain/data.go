package explain

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/ledger"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/sdk"
)

// isDocumentation is false inside a package, whose code may read any file.
func (t *tree) isDocumentation(name string) bool {
	if isPython(name) && !strings.HasPrefix(name, "docs/") {
		return false
	} else if ledger.IsForDevelopers(name) {
		return true
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t.present[path.Join(dir, initFile)] {
			return false
		}
	}
	return ledger.IsProse(name) && !strings.Contains(name, "templates/") ||
		ledger.IsInManual(name) && !lang.IsCode(name) || strings.HasPrefix(name, "docs/")
}

// documents reports whether the pages in a project's folder of documentation have any of some texts.
func (t *tree) documents(texts ...string) bool {
	return slices.ContainsFunc(t.baseline.Paths(), func(name string) bool {
		isPage := ledger.IsInManual(name) && (ledger.IsProse(name) || path.Ext(name) == ".txt")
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
func (v *verdict) ofData(f lang.FileChange, reference *tree) ledger.Entry {
	b := v.baseline
	switch {
	case b.now.isDocumentation(f.Path) && b.old.isDocumentation(f.Path):
		return ledger.Documentation
	case f.Before != nil && f.After != nil && f.Before.Err == nil && f.After.Err == nil && !ledger.IsBinary(f.After) &&
		!bytes.Equal(f.Before.Text, f.After.Text) && b.followed(string(f.After.Text)) == string(f.Before.Text):
		return ledger.Entry{Account: sdk.Refactoring, Why: "it follows a rename"}
	case onlyShipsMore(f):
		return ledger.Entry{Account: sdk.Inert, Why: "it only adds files to the source archive"}
	case reference != nil && ledger.SameBytes(reference.file(f.Path), f.After):
		return ledger.AsReference
	}
	return ledger.Entry{Account: sdk.Unaccounted, Why: "it is not Python, so its effect is not known"}
}

// sameText takes nil for a file that is not there.
func sameText(a, b *lang.File) bool {
	if a == nil || b == nil || a.Err != nil || b.Err != nil {
		return ledger.SameBytes(a, b)
	}
	return bytes.Equal(a.Text, b.Text)
}
