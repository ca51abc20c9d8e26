package explain

import (
	"slices"

	"assay/plugins/evaluation/behaviour/account"
	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/lang"
)

// target describes two bodies for running. theirs has the findings on it in the comparison with the reference solution.
func (v *verdict) target(f *finding, theirs []*finding) account.Target {
	b := v.withBaseline
	t := account.Target{Public: b.old.isExposed(&f.old.Member), Old: b.old.describe(f.old), New: b.now.describe(f.now)}
	if r := v.withReference; len(theirs) > 0 && r.old.isChangedBy(theirs[0].old, b.old) {
		t.Reference = new(r.old.describe(theirs[0].old))
		for name, lines := range r.now.describe(theirs[0].now).Lines {
			t.New.Lines[name] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.New.Lines[name], lines))))
		}
	}
	if len(t.Old.Lines)+len(t.New.Lines) == 0 {
		// Its text is as it was, so what differs may be on any line.
		t.Old.Lines[t.Old.Path], t.New.Lines[t.New.Path] = f.old.Lines(), f.now.Lines()
	}
	return t
}

// isChangedBy reports whether a method of the reference solution may have other code than at baseline.
func (t *tree) isChangedBy(m *cf.Method, baseline *tree) bool {
	was := baseline.Class(m.Class.Name).Method(m.Name, m.Descriptor)
	return was == nil || len(t.reach(m)) != len(baseline.reach(was)) ||
		!sameTokens(t.file(t.sources[m.Class]), baseline.file(t.sources[m.Class]))
}

func (t *tree) describe(m *cf.Method) account.Version {
	v := account.Version{
		Path: t.sources[m.Class], Module: dotted(m.Class.Name), Name: m.Name + m.Descriptor,
		Line: t.placesOf(m)[0].Start, Lines: map[string][]int{},
	}
	for _, in := range t.membersOf(m) {
		if slices.Contains(in.names, m.Name) || in.kind == "constructor_declaration" {
			v.Line = in.line
		}
	}
	for _, part := range t.reach(m) {
		name := t.sources[part.Class]
		hunks := lang.FileChange{Before: t.other.file(name), After: t.file(name)}.Hunks()
		statements := t.outline(name).statements
		isChanged := func(span lang.Span) bool {
			return slices.ContainsFunc(hunks, func(h lang.Hunk) bool {
				return h.After.Len() > 0 && h.After.Start <= span.End && span.Start <= h.After.End
			})
		}
		for _, line := range part.Lines() {
			// javac may put a statement's code on any of its lines.
			span := lang.Span{Start: line, End: line}
			for _, s := range statements {
				if s.Start <= line && line <= s.End {
					span = s
				}
			}
			isHelper := part != m && !part.IsGlue() && !part.Class.Anonymous
			if isHelper || isChanged(span) || slices.ContainsFunc(t.outline(name).clauses, func(c clause) bool {
				return c.head.Start <= line && line <= c.head.End && isChanged(c.Span)
			}) {
				v.Lines[name] = append(v.Lines[name], line)
			}
		}
	}
	for name, lines := range v.Lines {
		v.Lines[name] = slices.Compact(slices.Sorted(slices.Values(lines)))
	}
	return v
}
