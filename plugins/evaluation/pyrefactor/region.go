package pyrefactor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// region is a run of statements, or one expression, in a function of the baseline.
type region []*pyast.Node

func findRegion(ctx context.Context, in *project.Def, code string) (region, error) {
	quoted, err := pyast.ParseFragment(ctx, code)
	if err != nil {
		return nil, fmt.Errorf("parse option code: %w", err)
	}
	want := quoted.Kids
	if len(want) == 0 {
		return nil, errors.New("option code holds no code")
	}
	var found region
	in.Body.Walk(func(n *pyast.Node) bool {
		for i := 0; found == nil && i+len(want) <= len(n.Kids); i++ {
			run := n.Kids[i : i+len(want)]
			if slices.EqualFunc(run, want, func(a, b *pyast.Node) bool { return a.Hash() == b.Hash() }) {
				found = run
			}
		}
		return found == nil
	})
	if found == nil {
		return nil, fmt.Errorf("option code is not a run of statements or an expression of %s in the baseline", in)
	}
	return found, nil
}

// code returns the region's bag, with the functions that are defined in it.
func (r region) code() lang.Bag {
	parts := slices.Clone(r)
	for _, statement := range r {
		statement.Walk(func(n *pyast.Node) bool {
			if n.Kind == pyast.Func {
				parts = append(parts, n.Kids[1])
			}
			return true
		})
	}
	return project.BagOf(parts...)
}

// minWork is the weight from which an expression is more than the test or
// constant that any call of a helper may need.
const minWork = 2

// leftIn returns an expression of the region that after, the new version of
// before, still evaluates itself; or nil.
func (r region) leftIn(before, after *project.Def) *pyast.Node {
	// Shapes see through renamed variables; hashes tell the region from code that resembles it.
	for _, key := range []func(*pyast.Node) uint64{(*pyast.Node).Shape, (*pyast.Node).Hash} {
		inside, was, is := detect.Count(key, r...), detect.Count(key, before.Body), detect.Count(key, after.Body)
		for _, expr := range operands(r) {
			if k := key(expr); is[k] > was[k]-inside[k] && project.BagOf(expr).Size() >= minWork {
				return expr
			}
		}
	}
	return nil
}

// heldBy reports whether the extracted variable l of after took the place of the region, one expression.
func (r region) heldBy(l detect.Local, before, after *project.Def) bool {
	hash := r[0].Hash()
	count := func(n *pyast.Node) int { return detect.Count((*pyast.Node).Hash, n)[hash] }
	return l.Replaced.Shape() == r[0].Shape() && count(after.Body)-count(l.Value) < count(before.Body)
}

// operands returns the outermost expressions of the statements that compute something.
func operands(statements []*pyast.Node) []*pyast.Node {
	var out []*pyast.Node
	for _, n := range statements {
		switch n.Kind {
		case pyast.Assign:
			out = append(out, operands(n.Kids[1:2])...)
		case pyast.Block, pyast.If, pyast.Elif, pyast.Else, pyast.For, pyast.While, pyast.Return,
			"try_statement", "except_clause", "finally_clause", "with_statement":
			out = append(out, operands(n.Kids)...)
		default:
			if !isPlain(n) {
				out = append(out, n)
			}
		}
	}
	return out
}

// isPlain reports whether n is a constant or a dotted name.
func isPlain(n *pyast.Node) bool {
	for n.Kind == pyast.Attribute {
		n = n.Kids[0]
	}
	return len(n.Kids) == 0
}
