package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// edit replaces a range of a text.
type edit struct {
	start, end int
	text       string
}

func replace(n *syntax.Node, text string) edit { return edit{n.Start, n.End, text} }

func insert(at int, text string) edit { return edit{at, at, text} }

// work is one try at a refactoring.
type work struct {
	Order
	project *java.Project
	// from is the file of the source method.
	from    *source
	sources map[*java.File]*source
	drafts  map[string]*draft
	// refusal is the first reason that was found against it.
	refusal error
}

// draft is a file with the edits that it is to get.
type draft struct {
	*source
	isNew bool
	edits []edit
	// imports are to be added, each as it is written after the keyword.
	imports map[string]bool
	// access has the declarations that must become visible, and whether to other packages too.
	access map[*syntax.Node]bool
}

func newWork(o Order) *work {
	w := &work{
		Order: o, project: o.Source.Class.File.Project, sources: map[*java.File]*source{}, drafts: map[string]*draft{},
	}
	w.from = w.source(o.Source.Class.File)
	return w
}

func (w *work) refuse(format string, args ...any) {
	w.refusal = cmp.Or(w.refusal, fmt.Errorf(format, args...))
}

func (w *work) source(f *java.File) *source {
	if w.sources[f] == nil {
		w.sources[f] = newSource(f)
	}
	return w.sources[f]
}

func (w *work) draft(f *java.File) *draft {
	if w.drafts[f.Path] == nil {
		w.drafts[f.Path] = &draft{source: w.source(f), imports: map[string]bool{}, access: map[*syntax.Node]bool{}}
	}
	return w.drafts[f.Path]
}

func (d *draft) add(edits ...edit) { d.edits = append(d.edits, edits...) }

// remove takes out a method, with its comments and the white space before them.
func (d *draft) remove(m *java.Method) {
	start := d.withComments(m.Node).Start
	d.add(edit{len(strings.TrimRight(string(d.Text[:start]), " \t\n")), m.Node.End, ""})
}

// withComments spans a declaration and the comments on the lines right above it.
func (s *source) withComments(n *syntax.Node) *syntax.Node {
	all := s.parent[n].Children
	end := slices.Index(all, n) + 1
	start := end - 1
	for start > 1 && java.IsComment(all[start-1]) && all[start-1].EndLine+1 >= all[start].StartLine &&
		all[start-2].EndLine < all[start-1].StartLine {
		start--
	}
	return span(all[start:end])
}

// rewrite returns a node's text with the edits that lie in it.
func (w *work) rewrite(s *source, n *syntax.Node, edits []edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var b strings.Builder
	done := n.Start
	for _, e := range edits {
		if e.start < n.Start || e.end > n.End {
			continue
		} else if e.start < done {
			w.refuse("two edits of %s overlap", s.Path)
			continue
		}
		b.WriteString(string(s.Text[done:e.start]) + e.text)
		done = e.end
	}
	return b.String() + string(s.Text[done:n.End])
}

// mentioning lists the parent's files that have a word.
func (w *work) mentioning(word string) (all []*source) {
	tree := w.project.Tree
	for _, name := range slices.Sorted(slices.Values(tree.PathsIn(java.Language{}))) {
		f := tree.File(name)
		if f == nil || !java.IsSource(name) || !strings.Contains(string(f.Text), word) || !f.Mentions(word) {
			continue
		}
		if parsed := w.project.File(name); parsed != nil {
			all = append(all, w.source(parsed))
		}
	}
	return all
}

func (w *work) result(err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	files := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(w.drafts)) {
		d := w.drafts[name]
		for declaration, public := range d.access {
			d.add(widen(declaration, public))
		}
		d.tidyImports(w.rewrite(d.source, span(d.Root.Children[d.firstClass():]), d.edits))
		text := w.rewrite(d.source, &syntax.Node{End: len(d.Text)}, d.edits)
		text = d.closeGaps(text)
		if text == string(d.Text) {
			continue
		}
		root, err := syntax.Parse(w.project.Tree.Context(), syntax.Java(), []byte(text))
		if err != nil || root.FirstBroken() != nil && d.Root.FirstBroken() == nil {
			return Result{}, errors.New(name + " would not parse")
		}
		files[name] = text
	}
	return Result{Files: files}, w.refusal
}

// widen makes a declaration public, or else visible in its package.
func widen(declaration *syntax.Node, public bool) edit {
	word, at := "", declaration.Start
	if public {
		word = "public "
	}
	if modifiers := java.OfKind(declaration, "modifiers"); modifiers != nil {
		at = declaration.Children[1].Start
		for _, n := range slices.Backward(modifiers.Children) {
			if n.Kind == "private" || n.Kind == "protected" {
				return edit{n.Start, n.End + 1, word}
			} else if !n.Named {
				at = n.Start
			}
		}
	}
	return insert(at, word)
}
