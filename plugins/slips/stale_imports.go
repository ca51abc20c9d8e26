package slips

import (
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

// onlyImports reports whether some lines hold no other code than imports that run.
func (s *source) onlyImports(span lang.Span) bool {
	lines := map[int]bool{}
	for _, n := range s.importStatements() {
		for line := n.StartLine; line <= n.EndLine; line++ {
			lines[line] = true
		}
	}
	return !slices.ContainsFunc(allTokens(s.File), func(t lang.Token) bool {
		return span.Start <= t.Line && t.Line <= span.End && !lines[t.Line]
	})
}

func (s *source) importStatements() (found []*syntax.Node) {
	s.walkLive(s.root, func(n *syntax.Node) bool {
		if s.imports[n.Kind] {
			found = append(found, n)
		}
		return true
	})
	return found
}

// hasBrokenImport reports whether some old lines, whose text is given, import what the change took away.
func hasBrokenImport(old, now *source, span lang.Span, text string) bool {
	return slices.ContainsFunc(old.Outline().Bindings, func(b lang.Binding) bool {
		if b.End < span.Start || span.End < b.Start || !strings.Contains(text, lastName(b.Target)) {
			return false
		}
		return leadsSomewhere(old.File, b) && !leadsSomewhere(now.File, b)
	})
}

func leadsSomewhere(from *lang.File, b lang.Binding) bool {
	targets, member := from.Targets(b)
	return slices.ContainsFunc(targets, func(f *lang.File) bool { return member == "" || offers(f, member) })
}

// missingImports leaves out an import that the change added, and that code which runs has need of.
func missingImports(f lang.FileChange, now *source) (found []mistake) {
	bindings := now.Outline().Bindings
	uses := now.uses(lang.Span{Start: 1, End: len(now.starts)})
	for _, n := range now.importStatements() {
		for _, b := range bindings {
			// Another import may bring the name too, as "import a.b" does a.
			first, _, _ := strings.Cut(b.Name, ".")
			same := func(other lang.Binding) bool {
				return other != b && (hasName(other.Name, first) || other.Name == lang.Everything && other.Exported)
			}
			isNew := !slices.ContainsFunc(f.Before.Outline().Bindings, func(old lang.Binding) bool {
				return old.Name == b.Name
			})
			shares := func(other lang.Binding) bool { return other != b && other.Span == b.Span }
			if b.Start != n.StartLine || !isNew || named(now.File, first) > 0 ||
				slices.ContainsFunc(bindings, same) || slices.ContainsFunc(bindings, shares) {
				continue
			}
			if slices.ContainsFunc(uses, func(t lang.Token) bool { return strings.HasPrefix(t.Text+".", b.Name+".") }) {
				found = append(found, mistake{StaleImport, now.remove(n)})
			}
		}
	}
	return found
}
