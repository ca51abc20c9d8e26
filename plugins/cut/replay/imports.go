package replay

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// firstClass is the index of the first node after the package and the imports.
func (s *source) firstClass() (index int) {
	for i, n := range s.Root.Children {
		if n.Kind == "import_declaration" || n.Kind == "package_declaration" {
			index = i + 1
		}
	}
	return index
}

// imported is what an import says after its keyword.
func (s *source) imported(n *syntax.Node) string {
	return strings.Trim(strings.TrimPrefix(s.Code(n), "import"), " \t;")
}

func (s *source) importNodes() []*syntax.Node {
	return slices.DeleteFunc(java.Parts(s.Root), func(n *syntax.Node) bool { return n.Kind != "import_declaration" })
}

// importOf returns the import by name that the file has or is to get for a name, or "".
func (d *draft) importOf(name string) string {
	all := slices.Sorted(maps.Keys(d.imports))
	for _, n := range d.importNodes() {
		all = append(all, d.imported(n))
	}
	if i := slices.IndexFunc(all, func(text string) bool { return java.SimpleName(text) == name }); i >= 0 {
		return all[i]
	}
	return ""
}

func mentions(text, name string) bool {
	return regexp.MustCompile(`(^|[^\w$.]|\.\.\.)` + regexp.QuoteMeta(name) + `($|[^\w$])`).MatchString(text)
}

// tidyImports adds the new imports beside those most like them, and removes those that the code no longer needs.
// A style check may refuse either kind of untidiness.
func (d *draft) tidyImports(code string) {
	old := d.Code(span(d.Root.Children[d.firstClass():]))
	var kept []*syntax.Node
	for _, n := range d.importNodes() {
		delete(d.imports, d.imported(n))
		name := java.SimpleName(d.imported(n))
		isEdited := slices.ContainsFunc(d.edits, func(e edit) bool { return e.start <= n.Start && n.End <= e.end })
		if !isEdited && mentions(old, name) && !mentions(code, name) && name != "*" {
			d.add(edit{n.Start, n.End + 1, ""})
		} else if !isEdited {
			kept = append(kept, n)
		}
	}
	wasStatic, isFirst := false, true
	for _, text := range slices.SortedFunc(maps.Keys(d.imports), staticFirst) {
		if name := java.SimpleName(text); name != "*" && !mentions(code, name) {
			continue
		}
		line, static := "import "+text+";", strings.HasPrefix(text, "static ")
		switch near := d.nearest(kept, text); {
		case near != nil && staticFirst(text, d.imported(near)) < 0:
			d.add(insert(near.Start, line+"\n"))
		case near != nil:
			d.add(insert(near.End, "\n"+line))
		case d.Package == "":
			d.add(insert(0, line+"\n"))
		case isFirst || static != wasStatic:
			d.add(insert(java.OfKind(d.Root, "package_declaration").End, "\n\n"+line))
		default:
			d.add(insert(java.OfKind(d.Root, "package_declaration").End, "\n"+line))
		}
		wasStatic, isFirst = static, false
	}
}

func staticFirst(a, b string) int {
	return strings.Compare(strings.Replace(a, "static ", " ", 1), strings.Replace(b, "static ", " ", 1))
}

// nearest returns the import with the longest start in common, and of those the last that sorts before the text.
func (s *source) nearest(imports []*syntax.Node, text string) (best *syntax.Node) {
	most := -1
	for _, n := range imports {
		other, shared := s.imported(n), 0
		for shared < min(len(other), len(text)) && other[shared] == text[shared] {
			shared++
		}
		if shared > most || shared == most && staticFirst(other, text) < 0 {
			best, most = n, shared
		}
	}
	return best
}

var gapAfterImport = regexp.MustCompile(`(?m)^((?:import|package) .*;\n\n)\n+`)

// closeGaps takes out the second blank line that a removed group of imports leaves.
func (d *draft) closeGaps(text string) string {
	if gapAfterImport.Match(d.Text) {
		return text
	}
	return gapAfterImport.ReplaceAllString(text, "$1")
}
