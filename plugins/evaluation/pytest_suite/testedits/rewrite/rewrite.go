// Package rewrite gives a baseline test module those of a patch's edits that follow
// the source, and names the others. Edits are spliced into the baseline's text, and
// every statement keeps its line.
package rewrite

import (
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/doctest"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// Edit is a kind of edit to a unit. docs/test-edits.md lists the kinds.
type Edit struct{ Test, Kind string }

// Texts decides which changes to the texts that a test expects are taken over.
type Texts interface {
	// String reports whether a string may follow a rename. lookedUp is as for [source.Wording.OnlyShowsNames].
	String(test, old, now string, lookedUp bool) bool
	// Doctest returns the baseline's docstring, with the changes that it may follow.
	Doctest(test, old, now string) string
}

// Rewrite is a baseline test module, and the edits that were accepted for it.
type Rewrite struct {
	Accepted []Edit

	change *source.Change
	texts  Texts
	file   *File
	pairs  Pairs
	// homes are the patch's files that have its units.
	homes []*File

	// A replacement may hold nodes of the baseline, which may be replaced in turn.
	replaced map[*pyast.Node]*pyast.Node
	// renamed has the new names of definitions and keyword arguments.
	renamed map[*pyast.Node]string
	// dropped has the imports that are taken out, and inserted the statements that come after an import statement.
	dropped  map[*pyast.Node]bool
	inserted map[*pyast.Node][]string
	appended []string
	aliases  map[string]string

	// spellings has the names that changed under each node, old and new. Test ids may show them.
	spellings map[*pyast.Node][][2]string
	// inlined says how the patch's own nodes read once its temporary variables are put in. A nil leaves one out.
	inlined map[*pyast.Node]*pyast.Node
	// stale has the uses of a name that the patch left behind.
	stale map[*pyast.Node]bool
	names *names
}

// Follow finds the edits to a file that follow the source. It returns nil if nothing is left of the file.
func Follow(c *source.Change, file *File, pairs Pairs, texts Texts) *Rewrite {
	r := &Rewrite{
		change: c, texts: texts, file: file, pairs: pairs, homes: pairs.homes(file),
		replaced: map[*pyast.Node]*pyast.Node{}, renamed: map[*pyast.Node]string{}, dropped: map[*pyast.Node]bool{},
		inserted: map[*pyast.Node][]string{}, aliases: map[string]string{}, spellings: map[*pyast.Node][][2]string{},
		inlined: map[*pyast.Node]*pyast.Node{}, stale: map[*pyast.Node]bool{},
	}
	if len(r.homes) == 0 {
		return nil
	}
	r.names = newNames(r)
	calls := newCalls(r)
	for _, u := range file.Units {
		r.names.followImports(u)
	}
	for _, u := range file.Units {
		r.names.follow(u)
		calls.follow(u)
		r.followDoubles(u)
	}
	r.followDoctests()
	for n, name := range r.names.uses {
		file.Assume(n, name)
	}
	return r
}

func (r *Rewrite) accept(u *Unit, kind string) {
	r.Accepted = append(r.Accepted, Edit{u.FullName, kind})
}

func (r *Rewrite) followDoctests() {
	ours, theirs := doctest.In(r.file.Module), doctest.In(r.homes[0].Module)
	for _, name := range ours.Names {
		test := strings.ReplaceAll(name, ".", "::")
		for i := range min(len(ours.Nodes[name]), len(theirs.Nodes[name])) {
			was, now := ours.Nodes[name][i], theirs.Nodes[name][i]
			kept := r.texts.Doctest(test, doctest.Text(was), doctest.Text(now))
			if !slices.Equal(doctest.Examples(kept), doctest.Of(was)) {
				r.replaced[was] = node(pyast.String, kept+"\n")
				r.Accepted = append(r.Accepted, Edit{test, "doctest"})
			}
		}
	}
}

func node(kind, text string, kids ...*pyast.Node) *pyast.Node {
	return &pyast.Node{Kind: kind, Text: text, Kids: kids}
}

func call(callee *pyast.Node, arguments ...*pyast.Node) *pyast.Node {
	return node(pyast.Call, "", append([]*pyast.Node{callee}, arguments...)...)
}

// target is what a reference in a file means on one of the trees.
func target(t *source.Tree, f *File, n *pyast.Node) *project.Def { return t.Resolve(f.Path(n)).Def }
