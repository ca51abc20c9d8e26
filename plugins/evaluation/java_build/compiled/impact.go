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
	// words are names that may now mean something else wherever they stand, such as those of classes and constants.
	words map[string]bool
	// members are the names of methods and fields. One matters only in a file that deals with one of the owners,
	// which are their classes and the subtypes of those: a class file names the type through which it uses a member.
	members, owners map[string]bool
	// lambdas has the interfaces whose abstract methods changed, and their subtypes.
	lambdas map[string]bool
	// inherited has the classes whose subtypes are affected, even if they name no changed member.
	inherited map[string]bool
	// wide has the simple names of classes that can affect a file which names nothing of them,
	// as the target of a lambda does. All that leads to one, through any number of files, is affected.
	wide map[string]bool
}

func newImpact() *impact {
	i := &impact{}
	for _, set := range i.sets() {
		*set = map[string]bool{}
	}
	return i
}

func (i *impact) sets() []*map[string]bool {
	return []*map[string]bool{&i.words, &i.members, &i.owners, &i.lambdas, &i.inherited, &i.wide}
}

func (i *impact) size() (n int) {
	for _, set := range i.sets() {
		n += len(*set)
	}
	return n
}

func (i *impact) add(other *impact) {
	for n, set := range i.sets() {
		maps.Copy(*set, *other.sets()[n])
	}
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

// ofObject are the methods that a class file may call through Object, whatever the type.
var ofObject = []string{
	"equals", "hashCode", "toString", "clone", "finalize", "getClass", "notify", "notifyAll", "wait",
}

// compareMembers adds those that only the first class has.
func (i *impact) compareMembers(c, other *class) {
	for m := range c.members {
		if other.members[m] {
			continue
		}
		promised := c.flags&accInterface != 0 && m.flags&accAbstract != 0
		switch {
		// A lambda, a switch, a loop and a try use these without their names.
		case promised && (c.mayBeFunctional() || other.mayBeFunctional()), m.flags&accEnum != 0,
			m.method && (m.name == "iterator" || m.name == "close"):
			i.wide[c.simpleName()] = true
		case m.name == "<init>":
			i.words[c.simpleName()] = true
		case m.constant, slices.Contains(ofObject, m.name):
			i.words[m.name] = true
		default:
			i.members[m.name], i.owners[c.name] = true, true
		}
		if m.method && m.name != "<init>" && m.flags&accStatic == 0 {
			i.inherited[c.name] = true
		}
		if promised {
			i.lambdas[c.name] = true
		}
	}
}

func (c *class) mayBeFunctional() bool {
	abstract := 0
	for m := range c.members {
		if m.flags&accAbstract != 0 && !slices.Contains(ofObject, m.name) {
			abstract++
		}
	}
	return abstract <= 1
}

// spread adds the subtypes among some classes.
func (i *impact) spread(classes []*class) {
	for size := -1; size != i.size(); {
		size = i.size()
		for _, c := range classes {
			for _, set := range []map[string]bool{i.owners, i.lambdas, i.inherited} {
				if slices.ContainsFunc(c.supertypes, func(name string) bool { return set[name] }) {
					set[c.name] = true
				}
			}
		}
	}
}

// mentions reports whether a class file has one of some names, alone or in a signature.
func mentions(data []byte, classes map[string]bool) bool {
	for name := range classes {
		if bytes.Contains(data, []byte(name)) {
			return true
		}
	}
	return false
}

// reaches reports whether the impact reaches a source with these classes, other than by being wide.
func (t *Tree) reaches(i *impact, text []byte, classes []*class) bool {
	if names(text, i.words) {
		return true
	}
	member := names(text, i.members)
	if member {
		simple := map[string]bool{}
		for name := range i.owners {
			simple[(&class{name: name}).simpleName()] = true
		}
		if names(text, simple) {
			return true
		}
	}
	lambda := len(i.lambdas) > 0 && (bytes.Contains(text, []byte("->")) || bytes.Contains(text, []byte("::")))
	return slices.ContainsFunc(classes, func(c *class) bool {
		// A static method of a superclass can clash with one that comes from an interface.
		if i.inherited[c.name] || i.owners[c.name] && len(c.supertypes) > 1 {
			return true
		} else if !member && !lambda {
			return false
		}
		data, _ := t.output(c.file) // it was read before
		return member && mentions(data, i.owners) || lambda && mentions(data, i.lambdas)
	})
}

// dependents returns the unit's sources that an impact reaches. It adds to the impact
// what leads on from them to later units.
func (t *Tree) dependents(u *unit, i *impact) (reached []string, err error) {
	if i.size() == 0 {
		return nil, nil
	}
	var classes map[string][]*class
	if i.size() > len(i.words) {
		if classes, err = t.classesOf(u); err != nil {
			return nil, err
		}
	}
	i.spread(slices.Concat(slices.Collect(maps.Values(classes))...))
	texts := map[string][]byte{}
	for _, source := range t.sources(u) {
		if texts[source], err = t.read(source); err != nil {
			return nil, err
		} else if t.reaches(i, texts[source], classes[source]) {
			reached = append(reached, source)
		}
	}
	for size := 0; size != len(i.wide); {
		size = len(i.wide)
		for source, text := range texts {
			if !names(text, i.wide) {
				continue
			}
			delete(texts, source)
			reached = append(reached, source)
			for _, c := range classes[source] {
				if !c.local {
					i.wide[c.simpleName()] = true
				}
			}
		}
	}
	return reached, nil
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
