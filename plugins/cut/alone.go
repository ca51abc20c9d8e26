package cut

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"assay/plugins/cut/replay"
	refactoringminer "assay/plugins/evaluation/refactoring_miner"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/sdk"
)

// onlyExtracts reports whether all that is taken is a method with the very code that its calls replace.
// The developers' own parameters and comments can then stay.
func (c *commit) onlyExtracts() bool {
	return c.source.spliced != "" && !slices.ContainsFunc(c.decls, func(d *decl) bool {
		return d.taken && d.changed() && d != c.made && (d.kind != importDecl || d.removed())
	})
}

// replay does the refactoring again on the parent.
func (c *commit) replay(want sdk.Cut) (Result, error) {
	order := replay.Order{Type: want.Type, Source: methodOf(c.source, before, c.change.Before, want.Source)}
	if order.Source == nil {
		return Result{}, errors.New("the method is in a local class")
	}
	if c.made != nil {
		order.Made = methodOf(c.made, after, c.change.After, want.Made)
	}
	if edited := cmp.Or(c.at(after, want.Edited.File, want.Edited.Line), c.source); !edited.removed() {
		order.Edited = edited.on[after].method
	}
	done, err := replay.Do(order)
	if err != nil {
		return Result{}, err
	}
	var patch bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(done.Files)) {
		old := c.change.Before.File(name)
		like := cmp.Or(old, c.change.Before.File(c.source.file.path))
		if err := diff(&patch, name, like, old == nil, done.Files[name]); err != nil {
			return Result{}, fmt.Errorf("%s %w", name, err)
		}
	}
	return Result{Patch: patch.Bytes(), Detour: done.Detour}, nil
}

// methodOf is nil if the declaration only holds the wanted method.
func methodOf(d *decl, s side, tree *lang.Tree, want sdk.Method) *java.Method {
	m := d.on[s].method
	found, _ := refactoringminer.Find(tree, want) // it has been found before
	if m == nil ||
		!slices.ContainsFunc(found, func(other *java.Method) bool { return other.Node.Start == m.Node.Start }) {
		return nil
	}
	return m
}
