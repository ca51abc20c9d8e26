package rewrite

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// maxDepth ends the reading of variables that the patch defines by each other.
const maxDepth = 10_000

var seed = maphash.MakeSeed()

// reader hashes code so that layout, import style and accepted edits make no difference.
type reader struct {
	change   *source.Change
	file     *File
	replaced map[*pyast.Node]*pyast.Node
	renamed  map[*pyast.Node]string
}

// lines lists a unit's simple statements, decorators and heads of compound statements, each with its hash.
func (r reader) lines(u *Unit) (nodes []*pyast.Node, hashes []uint64) {
	isLine := map[*pyast.Node]bool{u.node: !u.IsModule()}
	for _, n := range u.nodes {
		for _, kid := range n.Kids {
			if n.Kind == pyast.Block && kid.Kind != pyast.Pass || kid.Kind == pyast.Elif || isHandler(kid) {
				isLine[kid] = true
			}
		}
		nodes = append(nodes, n.Decorators()...)
		if now, edited := r.replaced[n]; isLine[n] && (!edited || now != nil) {
			nodes = append(nodes, n)
		}
	}
	for _, n := range nodes {
		hashes = append(hashes, r.hash(n, 0))
	}
	return nodes, hashes
}

func isHandler(n *pyast.Node) bool {
	return n.Kind == "except_clause" || n.Kind == "except_group_clause"
}

// isBody reports whether a part of a compound statement is outside its head.
func isBody(n *pyast.Node) bool {
	return n.Kind == pyast.Block || n.Kind == pyast.Elif || n.Kind == pyast.Else || n.Kind == "finally_clause"
}

func (r reader) hash(original *pyast.Node, depth int) uint64 {
	r.change.Checkpoint()
	n := r.current(original, depth)
	if name := r.path(n, depth); name != "" {
		return maphash.String(seed, r.meaning(name))
	}
	kind, text, kids := choose(n.Kind == pyast.Elif, pyast.If, n.Kind), cmp.Or(r.renamed[n], n.Text), n.Kids
	if n.IsDefinition() {
		text, kids = "", kids[:1]
	}
	var parts, keywords []uint64
	for _, kid := range kids {
		if kid.Kind == pyast.Keyword || kid.Kind == pyast.DictSplat && n.Kind == pyast.Call {
			keywords = append(keywords, r.hash(kid, depth+1))
		} else if !isBody(kid) && !isHandler(kid) {
			parts = append(parts, r.hash(kid, depth+1))
		}
	}
	slices.Sort(keywords)
	sum := maphash.Comparable(seed, [3]any{kind, text, n.Async})
	for _, part := range append(parts, keywords...) {
		sum = maphash.Comparable(seed, [2]uint64{sum, part})
	}
	return sum
}

func (r reader) current(n *pyast.Node, depth int) *pyast.Node {
	if depth > maxDepth {
		panic("the arguments of a call are defined by each other")
	}
	return cmp.Or(r.replaced[n], n)
}

func (r reader) path(n *pyast.Node, depth int) string {
	if n.Kind != pyast.Attribute {
		return r.file.Path(n)
	}
	if owner := r.path(r.current(n.Kids[0], depth), depth+1); owner != "" {
		return owner + "." + n.Text
	}
	return ""
}

// meaning spells a dotted name by the place of the longest part that resolves.
func (r reader) meaning(name string) string {
	for part := name; part != ""; part = project.Parent(part) {
		if found := r.change.New.Resolve(part); found.Exists() {
			place := source.PlaceOf(found.Def)
			return project.Join(place.File, place.Name) + found.Outside + strings.TrimPrefix(name, part)
		}
	}
	return name
}
