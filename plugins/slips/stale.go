package slips

import (
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

// retired is what a change has taken from the code's users.
type retired struct {
	// gone are the definitions that their old file no longer offers under their old name.
	gone []lang.Pair
	// arity is 1 for a function that needs more arguments than it did, and -1 for one that takes fewer.
	arity map[string]int
}

func readRetired(change *lang.Change) retired {
	r := retired{arity: map[string]int{}}
	parsed := lang.PerText(func(f *lang.File) (*source, error) { return parse(f), nil })
	for _, p := range change.Match().Changed() {
		switch {
		case p.Before == nil || p.Before.Kind == lang.Module || p.Before.Parent.Kind == lang.Function:
		case !offers(change.After.File(p.Before.File.Path), p.Before.Name):
			r.gone = append(r.gone, p)
		case p.After != nil && p.After.Kind == lang.Function && named(p.After.File, p.After.Name) == 1:
			was, _ := parsed(p.Before.File) // It cannot fail.
			is, _ := parsed(p.After.File)
			if was != nil && is != nil {
				r.arity[p.After.Name] = compareArity(was.parameters(p.Before), is.parameters(p.After))
			}
		}
	}
	return r
}

func named(f *lang.File, name string) (count int) {
	for _, s := range f.Symbols() {
		if s.Name == name {
			count++
		}
	}
	return count
}

// offers reports whether a file, which may be nil, could serve a name: as its own, by an import, or by a lookup.
func offers(f *lang.File, name string) bool {
	if f == nil {
		return false
	}
	for ref := range f.References() {
		if ref.Quoted && ref.Name == name {
			return true
		}
	}
	return named(f, name) > 0 || slices.ContainsFunc(f.Outline().Bindings, func(b lang.Binding) bool {
		return b.Name == name || b.Name == lang.Everything && b.Exported
	})
}

// stale lists the ways to leave a use in one changed file as it was. now is the file after the change.
func (r retired) stale(f lang.FileChange, now *source) []mistake {
	found := missingImports(f, now)
	old := parse(f.Before)
	if old == nil {
		return found
	}
	for _, h := range f.Hunks() {
		start, end := now.lines(h.After)
		from, to := old.lines(h.Before)
		undo := edit{start, end, string(old.Text[from:to])}
		switch {
		case h.Before.Len() == 0:
		case old.onlyImports(h.Before):
			if now.onlyImports(h.After) && hasBrokenImport(old, now, h.Before, undo.replacement) {
				found = append(found, mistake{StaleImport, undo})
			}
		default:
			found = append(found, r.oldNames(old, now, h, undo)...)
		}
	}
	return append(found, r.oldArguments(old, now)...)
}

// oldNames puts back, within one hunk, a name that is gone.
func (r retired) oldNames(old, now *source, h lang.Hunk, undo edit) (found []mistake) {
	was, is := old.uses(h.Before), now.uses(h.After)
	hasText := func(uses []lang.Token, text string) bool {
		return slices.ContainsFunc(uses, func(t lang.Token) bool { return t.Text == text })
	}
	for _, p := range r.gone {
		i := slices.IndexFunc(was, func(t lang.Token) bool { return hasName(t.Text, p.Before.Name) })
		if i < 0 || hasText(is, was[i].Text) || now.resolves(was[i].Text, p.Before.Name) {
			continue
		}
		if p.After == nil {
			// The call stays, although what it calls was inlined.
			if old.SymbolAt(h.Before.Start) == old.SymbolAt(h.Before.End) && h.After.Len() > 0 {
				found = append(found, mistake{StaleCaller, undo})
			}
			continue
		}
		for _, t := range is {
			if !hasName(t.Text, p.After.Name) || hasText(was, t.Text) {
				continue
			}
			// The lines may use the name in several ways. One that was only renamed keeps its qualifier.
			newName, oldName := upTo(t.Text, p.After.Name), upTo(was[i].Text, p.Before.Name)
			if renamed := strings.TrimSuffix(newName, p.After.Name) + p.Before.Name; hasText(was, renamed) &&
				!now.resolves(renamed, p.Before.Name) {
				oldName = renamed
			}
			found = append(found, mistake{StaleCaller, edit{t.Offset, t.Offset + len(newName), oldName}})
		}
	}
	return found
}

func hasName(dotted, name string) bool { return strings.Contains("."+dotted+".", "."+name+".") }

// upTo cuts a dotted name after one of its parts.
func upTo(dotted, name string) string {
	return dotted[:strings.Index("."+dotted+".", "."+name+".")+len(name)]
}

// uses lists the dotted names on some lines that can run, other than those in imports and those being defined.
func (s *source) uses(span lang.Span) (found []lang.Token) {
	live := map[int]bool{}
	s.walkLive(s.root, func(n *syntax.Node) bool {
		if strings.HasSuffix(n.Kind, "identifier") || n.Kind == "this" {
			live[n.Start] = n.Field != "name" || s.calls[s.parents[n].Kind] || n.Kind == "type_identifier"
		}
		return !s.imports[n.Kind] && n.StartLine <= span.End && n.EndLine >= span.Start
	})
	for _, t := range allTokens(s.File) {
		if live[t.Offset] && span.Start <= t.Line && t.Line <= span.End {
			if symbol := s.SymbolAt(t.Line); symbol.Start != t.Line || symbol.Name != t.Text {
				found = append(found, t)
			}
		}
	}
	return found
}

var tokensOf = lang.PerText(func(f *lang.File) ([]lang.Token, error) { return slices.Collect(f.Tokens()), nil })

func allTokens(f *lang.File) []lang.Token {
	tokens, _ := tokensOf(f) // It cannot fail.
	return tokens
}

// resolves reports whether a part of a dotted name could still mean something in this file, such as an alias.
func (s *source) resolves(dotted, name string) bool {
	qualifier := strings.TrimSuffix(strings.TrimSuffix(upTo(dotted, name), name), ".")
	if qualifier == "" && offers(s.File, name) {
		return true
	}
	for _, b := range s.Outline().Bindings {
		if b.Name == qualifier || qualifier == "" && b.Name == lang.Everything && !s.typed {
			targets, _ := s.Targets(b)
			if slices.ContainsFunc(targets, func(f *lang.File) bool { return offers(f, name) }) {
				return true
			}
		}
	}
	isOwn := qualifier == "self" || qualifier == "cls"
	mayBeInherited := func(d *lang.Symbol) bool { return d.Owner != "" && d.Name == name }
	return isOwn && slices.ContainsFunc(s.Definitions(lang.Reference{Name: name}), mayBeInherited)
}
