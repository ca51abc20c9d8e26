package main

import (
	"regexp"
	"strings"

	"assay/plugins/lang"
)

// fact is a refactoring reduced to what a label says about it. Scopes are
// dotted paths; an empty field is one that labels of that type do not give.
type fact struct {
	kind               string
	fromScope, from    string
	toScope, to        string
	oldLocal, newLocal string
}

const (
	signature = `\(.*?\)(?: : .*?)?`
	fromDef   = `\w+ (?P<from>\w+)` + signature
	toDef     = `\w+ (?P<to>\w+)` + signature
	typed     = `(?: : .*?)?`
	inMethod  = ` in (?:method ` + toDef + `|\w+ \S+) from class (?P<toScope>\S+)`
	moved     = fromDef + ` from class (?P<fromScope>\S+) to ` + toDef + ` from class (?P<toScope>\S+)`
	renamed   = `(?P<oldLocal>\w+)` + typed + ` to (?P<newLocal>\w+)` + typed + inMethod
)

// measured lists the types in the order of the report, with the form of their labels.
var measured = []struct{ kind, form string }{
	{lang.ExtractMethod, toDef + ` extracted from ` + fromDef + ` in class (?P<toScope>\S+)`},
	{lang.InlineMethod, fromDef + ` inlined to ` + toDef + ` in class (?P<toScope>\S+)`},
	{lang.RenameMethod, fromDef + ` (?:renamed )?to ` + toDef + ` in class (?P<toScope>\S+)`},
	{lang.MoveMethod, moved},
	{
		lang.ExtractAndMoveMethod,
		toDef + ` extracted from ` + fromDef + ` in class (?P<fromScope>\S+) & moved to class (?P<toScope>\S+)`,
	},
	{lang.MoveAndRenameMethod, moved},
	{lang.RenameClass, `(?P<fromScope>\S+) renamed to (?P<toScope>\S+)`},
	{lang.MoveClass, `(?P<fromScope>\S+) moved to (?P<toScope>\S+)`},
	{lang.ExtractClass, `(?P<toScope>\S+) from class (?P<fromScope>\S+)`},
	{lang.AddParameter, `(?P<newLocal>\w+)` + typed + inMethod},
	{lang.RemoveParameter, `(?P<oldLocal>\w+)` + typed + ` in method ` + fromDef + ` from class (?P<fromScope>\S+)`},
	{lang.RenameParameter, renamed},
	{lang.ExtractVariable, `(?P<newLocal>\w+)` + typed + inMethod},
	{lang.RenameVariable, renamed},
}

var forms = func() map[string]*regexp.Regexp {
	out := map[string]*regexp.Regexp{}
	for _, m := range measured {
		out[m.kind] = regexp.MustCompile(`^` + m.kind + `\s+` + m.form + `$`)
	}
	return out
}()

// kindOf returns the type that a label's sentence states, since its type field may name another.
func kindOf(field, sentence string) string {
	for _, m := range measured {
		if !strings.HasPrefix(sentence, field) && forms[m.kind].MatchString(strings.TrimSpace(sentence)) {
			return m.kind
		}
	}
	return field
}

// parseLabel reads a label's sentence. One that has an unknown form matches no detection.
func parseLabel(kind, sentence string) fact {
	form := forms[kind]
	match := form.FindStringSubmatch(strings.TrimSpace(sentence))
	if match == nil {
		return fact{kind: kind, from: sentence}
	}
	part := func(name string) string {
		if i := form.SubexpIndex(name); i >= 0 {
			return match[i]
		}
		return ""
	}
	return fact{kind, part("fromScope"), part("from"), part("toScope"), part("to"), part("oldLocal"), part("newLocal")}
}

// matches reports whether d is the refactoring that f describes.
func (f fact) matches(d lang.Refactoring) bool {
	local := f.oldLocal != "" || f.newLocal != ""
	if local && f.from == "" && f.to == "" {
		// The label is about code outside any function.
		return false
	}
	return d.Type == f.kind && d.OldName == f.oldLocal && d.NewName == f.newLocal &&
		isAt(d.From, f.fromScope, f.from) && isAt(d.To, f.toScope, f.to)
}

// isAt compares a place with a label's scope and name. Labels call a module's
// top level __module__, and leave out leading folders of the path.
func isAt(p lang.Place, scope, name string) bool {
	full := "." + strings.ReplaceAll(strings.TrimSuffix(p.File, ".py"), "/", ".") + "." + p.Name
	want := strings.Trim(strings.ReplaceAll(scope, ".__module__", "")+"."+name, ".")
	return want == "" || strings.HasSuffix(strings.TrimSuffix(full, "."), "."+want)
}
