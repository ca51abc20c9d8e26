package selection

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
)

// member is what a top-level class declares under one name: overloaded methods, a field or a class.
type member struct {
	code  []string
	words map[string]bool
	// started is true if a runner may call it, in every class that inherits it.
	started bool
}

// readMembers gives the members of a source by their names. An initializer has none.
func readMembers(text string) map[string]*member {
	members := map[string]*member{}
	var tokens []lang.Token
	depth, name, named, annotated := 0, "", false, false
	before := func(n int) string {
		if n > len(tokens) {
			return ""
		}
		return tokens[len(tokens)-n].Text
	}
	for t := range (java.Language{}).Tokens(unescape(text)) {
		if depth == 1 && !named {
			switch {
			case t.Text == "(" && before(2) == "@":
			case slices.Contains([]string{"class", "interface", "enum", "record"}, before(1)) && t.Kind == lang.Word:
				name, named = t.Text, true
			case t.Text == "{":
				named = true
			case t.Text == "(", t.Text == "=", t.Text == ";":
				name, named = before(1), true
			}
			annotated = annotated || before(1) == "@" && !slices.Contains(remarks, t.Text)
		}
		if tokens = append(tokens, t); t.Text == "{" || t.Text == "(" {
			depth++
		} else if t.Text == "}" || t.Text == ")" {
			depth--
		}
		if depth == 1 && (t.Text == ";" || t.Text == "}") {
			if members[name] == nil {
				members[name] = &member{words: map[string]bool{}}
			}
			m := members[name]
			m.started = m.started || annotated || name == "" || name == "setUp" || name == "tearDown" ||
				strings.HasPrefix(name, "test")
			for _, t := range tokens {
				m.code = append(m.code, t.Text)
				for word := range strings.FieldsFuncSeq(t.Text, endsName) {
					m.words[word] = true
				}
			}
		} else if depth > 1 || depth == 1 && (len(tokens) > 1 || t.Text != "{") {
			continue
		}
		tokens, name, named, annotated = nil, "", false, false
	}
	return members
}

func endsName(r rune) bool { return r != '_' && r != '$' && isSeparator(r) }

// remarks are the annotations that no runner reads.
var remarks = []string{"Override", "SuppressWarnings", "Deprecated", "SafeVarargs", "Nullable", "CanIgnoreReturnValue"}

// callers has a set of files for each member that a patch changes in a test's file: those that lead to
// it, by calling or inheriting. forms are the file's, and the baseline's is first.
func (g *graph) callers(forms []*file) (sets []map[*file]bool) {
	old, now := readMembers(forms[0].text), map[string]*member{}
	if len(forms) > 1 {
		now = readMembers(forms[1].text)
	}
	var members map[*file]map[string]*member
	for _, name := range slices.Sorted(maps.Keys(old)) {
		if now[name] != nil && slices.Equal(old[name].code, now[name].code) {
			continue
		}
		if members == nil {
			members = map[*file]map[string]*member{}
			for _, f := range closure(forms[:1], g.usersOf) {
				members[f] = readMembers(f.text)
			}
		}
		sets = append(sets, g.leadingTo(forms[0], name, members))
	}
	return sets
}

// leadingTo follows one member of a file to the members that name it, and so on.
func (g *graph) leadingTo(home *file, name string, members map[*file]map[string]*member) map[*file]bool {
	type place struct {
		file *file
		name string
	}
	heirs := func(f *file) []*file {
		return slices.DeleteFunc(
			g.usersOf(f),
			func(user *file) bool { return !slices.Contains(g.supertypesOf(user), f) },
		)
	}
	leading, seen := map[*file]bool{}, map[place]bool{{home, name}: true}
	// A file sees a member if it names the member's class, or one that inherits it.
	families, seeing := map[*file][]*file{}, map[*file]map[*file]bool{}
	for queue := []place{{home, name}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if families[at.file] == nil {
			families[at.file], seeing[at.file] = closure([]*file{at.file}, heirs), map[*file]bool{at.file: true}
			for _, heir := range families[at.file] {
				for _, f := range g.usersOf(heir) {
					seeing[at.file][f] = true
				}
			}
		}
		if leading[at.file] = true; members[at.file][at.name].started {
			for _, heir := range families[at.file] {
				leading[heir] = true
			}
		}
		for f := range seeing[at.file] {
			for other, m := range members[f] {
				if next := (place{f, other}); m.words[at.name] && !seen[next] {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
	}
	return leading
}
