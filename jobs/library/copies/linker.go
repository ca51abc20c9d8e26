package copies

import (
	"maps"
	"slices"
	"strings"
)

// linker chooses, for each class of a copy, between the project's own and the
// release's. The release's stays only where something would not link without it.
type linker struct {
	relocation
	release, own map[string]*class
	// kept has the top-level classes that stay the release's, each with its inner ones.
	kept    map[string]bool
	changed bool
}

func outer(class string) string {
	top, _ := topClass(class + ".class")
	return top
}

func (l *linker) choose(name string) *class {
	if l.kept[outer(name)] {
		return l.release[name]
	}
	return l.own[name]
}

// all returns the classes that are chosen now.
func (l *linker) all() map[string]*class {
	chosen := maps.Clone(l.own)
	maps.Copy(chosen, l.release)
	for name := range chosen {
		chosen[name] = l.choose(name)
		if chosen[name] == nil {
			delete(chosen, name)
		}
	}
	return chosen
}

func (l *linker) keep(name string) {
	if top := outer(name); !l.kept[top] && l.release[top] != nil {
		l.kept[top], l.changed = true, true
	}
}

// ancestors returns a class and its supertypes within the copy, nearest first.
func ancestors(name string, choose func(string) *class) (chain []*class) {
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if c := choose(queue[0]); c != nil && !slices.Contains(chain, c) {
			chain, queue = append(chain, c), append(queue, c.supers...)
		}
	}
	return chain
}

// resolve returns the class that declares a member, and the member's flags.
func resolve(ref reference, choose func(string) *class) (*class, int) {
	for _, c := range ancestors(ref.class, choose) {
		if flags, ok := c.members[ref.member]; ok || ref.member == "" {
			return c, flags
		} else if strings.HasPrefix(ref.member, "<init>:") {
			break // a constructor is not inherited
		}
	}
	return nil, 0
}

var objectMethods = []string{"toString:()Ljava/lang/String;", "hashCode:()I", "equals:(Ljava/lang/Object;)Z"}

// satisfied reports whether a reference that links against the classes in
// compiled does so against the chosen ones too.
func (l *linker) satisfied(ref reference, compiled map[string]*class) bool {
	compiledClass := func(name string) *class { return compiled[name] }
	owner, oldFlags := resolve(ref, compiledClass)
	if owner == nil || slices.Contains(objectMethods, ref.member) {
		return true
	}
	chosen, newFlags := resolve(ref, l.choose)
	if chosen == nil {
		return false
	}
	before, now := compiled[ref.class], l.choose(ref.class)
	if ref.member == "" {
		// The class must keep its kind, its visibility and its supertypes, and must not become final.
		return (before.access^now.access)&accInterface == 0 && before.access&^now.access&accPublic == 0 &&
			now.access&^before.access&accFinal == 0 &&
			!slices.ContainsFunc(supertypes(ref.class, compiledClass), func(super string) bool {
				return !slices.Contains(supertypes(ref.class, l.choose), super)
			})
	}
	return (oldFlags^newFlags)&accStatic == 0 && visibility(newFlags) >= visibility(oldFlags)
}

// supertypes leaves out those that only the copy itself can name.
func supertypes(name string, choose func(string) *class) (names []string) {
	for _, c := range ancestors(name, choose) {
		names = append(names, slices.DeleteFunc(slices.Clone(c.supers), func(super string) bool {
			return super == "java/lang/Object" || (choose(super) != nil && choose(super).access&accPublic == 0)
		})...)
	}
	return names
}

func visibility(flags int) int {
	return map[int]int{accPrivate: 0, 0: 1, accProtected: 2, accPublic: 3}[flags&(accPublic|accPrivate|accProtected)]
}

// keepIfUnresolved keeps the release's classes that a reference needs, if it would not link against the project's.
func (l *linker) keepIfUnresolved(ref reference) {
	if l.satisfied(ref, l.release) {
		return
	}
	release := func(name string) *class { return l.release[name] }
	owner, _ := resolve(ref, release)
	// The class itself first, which is often enough.
	if !l.kept[outer(ref.class)] {
		l.keep(ref.class)
		return
	}
	for _, c := range ancestors(ref.class, release) {
		l.keep(c.name)
		if c == owner && ref.member != "" {
			break
		}
	}
}

func (l *linker) link(users []reference) {
	uses := map[*class][]reference{}
	for l.changed = true; l.changed; {
		l.changed = false
		for _, ref := range users {
			l.keepIfUnresolved(ref)
		}
		chosen := l.all()
		for _, name := range slices.Sorted(maps.Keys(chosen)) {
			c := chosen[name]
			if c != l.choose(name) {
				continue // kept in this very round
			} else if uses[c] == nil {
				uses[c] = l.usesOf(c)
			}
			for _, ref := range uses[c] {
				if c == l.release[name] || l.own[ref.class] == nil {
					l.keepIfUnresolved(ref)
				} else if !l.satisfied(ref, l.own) {
					l.keep(name)
				}
			}
			l.keepIfAbstractUnimplemented(c)
		}
	}
}

// keepIfAbstractUnimplemented keeps the release's version of a class and of its supertype, if mixing the project's with
// the release's would leave an abstract method without a body.
func (l *linker) keepIfAbstractUnimplemented(c *class) {
	chain := ancestors(c.name, l.choose)
	for _, super := range chain {
		if c.access&accAbstract != 0 || l.kept[outer(super.name)] == l.kept[outer(c.name)] {
			continue
		}
		other := l.own[super.name]
		if other == super {
			other = l.release[super.name]
		}
		for member, flags := range super.members {
			implemented := slices.ContainsFunc(chain, func(c *class) bool {
				flags, ok := c.members[member]
				return ok && flags&accAbstract == 0
			})
			if flags&accAbstract != 0 && !implemented && (other == nil || other.members[member]&accAbstract == 0) {
				l.keep(c.name)
				l.keep(super.name)
			}
		}
	}
}
