package rewrite

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

var nameOf = lazy.Regexp(`\A(?:(?:async|def|class)[\s\\]+)*([\w\x{80}-\x{10FFFF}]+)`)

// Splices turns the accepted edits into changes to the baseline's decoded text.
func (r *Rewrite) Splices(text []byte) (splices []pyast.Splice) {
	r.file.Module.Node.Walk(func(n *pyast.Node) bool {
		switch {
		case n.Kind == pyast.Imports:
			splices = append(splices, r.spliceImports(text, n)...)
		case n.Kind == pyast.Group && r.replaced[n] != nil:
			code := pyast.Format(r.edited(n))
			splices = append(splices, pyast.Splice{Start: n.Start + 1, End: n.End - 1, Code: code + padding(text, n)})
		case r.isRewritten(n):
			whole := r.edited(n)
			whole.Parenthesized = false // They are outside its range.
			splices = append(splices, Replace(text, n, whole))
		case r.renamed[n] != "":
			at := nameOf().FindSubmatchIndex(text[n.Start:n.End])
			splices = append(splices, pyast.Splice{Start: n.Start + at[2], End: n.Start + at[3], Code: r.renamed[n]})
			return true
		default:
			return true
		}
		return false
	})
	for _, line := range r.appended {
		splices = append(splices, pyast.Splice{Start: len(text), End: len(text), Code: "\n" + line + "\n"})
	}
	return splices
}

// isRewritten is true of a whole f-string with an edit inside, since that may need other quotes.
func (r *Rewrite) isRewritten(n *pyast.Node) bool {
	if n.Kind == pyast.FString {
		return slices.ContainsFunc(pyast.Nodes(nil, n), func(part *pyast.Node) bool {
			return r.replaced[part] != nil || r.renamed[part] != ""
		})
	}
	return r.replaced[n] != nil || n.Kind == pyast.Lambda && r.replaced[n.Kids[0]] != nil
}

// Replace puts one expression in the place of another in a text, on as many lines.
func Replace(text []byte, old, now *pyast.Node) pyast.Splice {
	code := pyast.Format(now)
	if lines := padding(text, old); lines != "" {
		code = "(" + code + lines + ")"
	}
	return pyast.Splice{Start: old.Start, End: old.End, Code: code}
}

func padding(text []byte, n *pyast.Node) string {
	return strings.Repeat("\n", bytes.Count(text[n.Start:n.End], []byte("\n")))
}

func (r *Rewrite) spliceImports(text []byte, n *pyast.Node) []pyast.Splice {
	kept := source.Filter(n.Kids, func(name *pyast.Node) bool { return !r.dropped[name] })
	statements := r.inserted[n]
	if len(kept) == len(n.Kids) && len(statements) == 0 {
		return nil
	}
	if len(kept) > 0 {
		statements = append([]string{pyast.Format(node(n.Kind, n.Text, kept...))}, statements...)
	}
	code := cmp.Or(strings.Join(statements, "; "), "pass")
	if lines := padding(text, n); lines != "" {
		code += "; (" + lines + ")"
	}
	return []pyast.Splice{{Start: n.Start, End: n.End, Code: code}}
}

// edited returns a copy of a node with the edits made.
func (r *Rewrite) edited(n *pyast.Node) *pyast.Node {
	r.change.Checkpoint()
	out := *cmp.Or(r.replaced[n], n)
	out.Text, out.Kids = cmp.Or(r.renamed[n], out.Text), slices.Clone(out.Kids)
	for i, kid := range out.Kids {
		out.Kids[i] = r.edited(kid)
	}
	return &out
}
