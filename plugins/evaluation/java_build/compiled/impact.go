package compiled

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lazy"
)

// impact says which other files may compile differently, or not at all, after a change.
type impact struct {
	// words are names that may now mean something else: those of constants, overloads and classes.
	words map[string]bool
	// inherited has the classes whose subtypes are affected, even if they name no changed member.
	inherited map[string]bool
	// wide has the simple names of classes that can affect a file which names nothing of them,
	// as the target of a lambda does. All that leads to one, through any number of files, is affected.
	wide map[string]bool
}

func newImpact() *impact { return &impact{map[string]bool{}, map[string]bool{}, map[string]bool{}} }

func (i *impact) empty() bool { return len(i.words)+len(i.inherited)+len(i.wide) == 0 }

func (i *impact) add(other *impact) {
	maps.Copy(i.words, other.words)
	maps.Copy(i.inherited, other.inherited)
	maps.Copy(i.wide, other.wide)
}

// compare adds the differences between the classes of some files, before and after.
func (i *impact) compare(before, after []*class) {
	pairs := map[string][2]*class{}
	for side, classes := range [][]*class{before, after} {
		for _, c := range classes {
			if pair := pairs[c.name]; !c.local {
				pair[side] = c
				pairs[c.name] = pair
			}
		}
	}
	for name, pair := range pairs {
		old, now := pair[0], pair[1]
		if old == nil {
			i.words[now.simpleName()] = true
			continue
		}
		simple := old.simpleName()
		const access = accPublic | accPrivate | accProtected
		switch {
		case now == nil:
			i.words[simple], i.inherited[name] = true, true
			continue
		case old.header != now.header, !slices.Equal(old.supertypes, now.supertypes),
			(old.flags^now.flags)&^(access|accFinal|accAbstract) != 0,
			old.flags&access != now.flags&access && now.flags&accPublic == 0,
			old.flags&accAnnotation != 0 && old.sum != now.sum:
			i.wide[simple] = true
		case old.flags != now.flags, old.deprecated != now.deprecated:
			i.words[simple] = true
		}
		i.compareMembers(old, now)
		i.compareMembers(now, old)
	}
}

// compareMembers adds those that only the first class has.
func (i *impact) compareMembers(c, other *class) {
	for m := range c.members {
		switch {
		case other.members[m]:
		// A lambda, a switch, a loop and a try use these without their names.
		case m.method && c.flags&accInterface != 0 && m.flags&accAbstract != 0, m.flags&accEnum != 0,
			m.method && (m.name == "iterator" || m.name == "close"):
			i.wide[c.simpleName()] = true
		case m.name == "<init>":
			i.words[c.simpleName()] = true
		default:
			i.words[m.name] = true
			if m.method && m.flags&accStatic == 0 {
				i.inherited[c.name] = true
			}
		}
	}
}

// dependents returns the unit's sources that an impact reaches. It adds to the impact
// what leads on from them to later units.
func (t *Tree) dependents(u *unit, i *impact) (reached []string, err error) {
	if i.empty() {
		return nil, nil
	}
	var classes map[string][]*class
	if len(i.inherited)+len(i.wide) > 0 {
		if classes, err = t.classesOf(u); err != nil {
			return nil, err
		}
	}
	texts := map[string][]byte{}
	for _, source := range t.sources(u) {
		if texts[source], err = t.read(source); err != nil {
			return nil, err
		}
	}
	found := map[string]bool{}
	for size := -1; size != len(i.inherited)+len(i.wide); {
		size = len(i.inherited) + len(i.wide)
		for source, text := range texts {
			wide := names(text, i.wide)
			if wide {
				delete(texts, source)
			}
			found[source] = found[source] || wide || names(text, i.words)
			for _, c := range classes[source] {
				if wide && !c.local {
					i.wide[c.simpleName()] = true
				}
				if slices.ContainsFunc(c.supertypes, func(name string) bool { return i.inherited[name] }) {
					found[source], i.inherited[c.name] = true, true
				}
			}
		}
	}
	maps.DeleteFunc(found, func(_ string, yes bool) bool { return !yes })
	return slices.Sorted(maps.Keys(found)), nil
}

var unicodeEscape = lazy.Regexp(`\\u+[0-9a-fA-F]{4}`)

// names reports whether a text has one of some words. A comment counts, which only costs time.
// So does each part of a name with a dollar sign, since class files join nested names with one.
func names(text []byte, words map[string]bool) bool {
	if len(words) == 0 {
		return false
	}
	if bytes.Contains(text, []byte(`\u`)) {
		text = unicodeEscape().ReplaceAllFunc(text, func(found []byte) []byte {
			n, _ := strconv.ParseUint(string(found[len(found)-4:]), 16, 16) // the pattern has four digits
			return []byte(string(rune(n)))
		})
	}
	for word := range words {
		// How such a name is spelled in a file depends on the file's encoding.
		if strings.ContainsFunc(word, func(r rune) bool { return r >= 0x80 }) {
			return true
		}
	}
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool {
		return r != '_' && r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}) {
		if words[string(word)] || words[string(word[bytes.LastIndexByte(word, '$')+1:])] {
			return true
		}
	}
	return false
}

func stem(source string) string { return strings.TrimSuffix(path.Base(source), path.Ext(source)) }
