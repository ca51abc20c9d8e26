package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/lazy"
)

// unseen names a difference between two bodies that may not show in any run, even of all their branches.
// olds and news have the two methods and their helpers.
func (c *comparison) unseen(p *move, olds, news []*cf.Method) string {
	switch {
	case !maps.Equal(c.old.orderings(olds, p.old.Class, p.now.Class), c.now.orderings(news, p.old.Class, p.now.Class)):
		return "its locks, its volatile fields or the classes that it initialises"
	case !maps.Equal(defaults(olds), defaults(news)):
		return "its use of the machine's locale, character set or time zone"
	case identityTests(olds) != identityTests(news):
		return "which objects it compares with =="
	}
	before, after := c.old.guards(olds), c.now.guards(news)
	for use, around := range before {
		if after[use] != nil && !maps.Equal(around, after[use]) {
			return "what its try blocks or locks cover"
		}
	}
	return ""
}

// orderings has what running two methods would not show: how many locks they take and how often they use
// volatile fields, and which loud classes they may initialise.
func (t *tree) orderings(methods []*cf.Method, initialised ...*cf.Class) map[string]int {
	counts := map[string]int{}
	for _, m := range methods {
		if m.Is(cf.Synchronized) {
			counts["lock"]++
		}
		for _, in := range m.Code {
			if in.Op == cf.MonitorEnter {
				counts["lock"]++
			} else if in.UsesField() && t.Field(in.Ref) != nil && t.Field(in.Ref).Is(cf.Volatile) {
				counts[in.Ref.Name]++
			}
			starts := in.Op == cf.New || in.Op == cf.InvokeStatic || in.Op == cf.GetStatic || in.Op == cf.PutStatic
			if starts && t.isLoud(in.Ref.Class) && !slices.ContainsFunc(initialised, func(c *cf.Class) bool {
				return t.Extends(c.Name, in.Ref.Class)
			}) {
				counts["class "+in.Ref.Class] = 1
			}
		}
	}
	return counts
}

// usesDefault matches the JDK's calls whose results depend on the machine's settings.
var usesDefault = lazy.Regexp(`^java/(lang/String\.((to(Lower|Upper)Case|getBytes):\(\)|` +
	`format:\(Ljava/lang/String;|<init>:\(\[B(II)?\))|` +
	`io/(InputStreamReader|OutputStreamWriter|FileReader|FileWriter)\.<init>:\(L[^;]+;Z?\)|` +
	`text/(SimpleDate|Decimal)Format\.<init>:\(L[^;]+;\)|util/Calendar\.getInstance:\(\)|` +
	`[\w/]+\.(getDefault|defaultCharset|systemDefault|lineSeparator):)`)

func defaults(methods []*cf.Method) map[string]bool {
	calls := map[string]bool{}
	for _, m := range methods {
		for _, in := range m.Code {
			if call := in.Call(); call != nil && usesDefault().MatchString(call.Ref.String()) {
				calls[call.Ref.String()] = true
			}
		}
	}
	return calls
}

// identityTests are counted since equal strings and small boxed numbers are one object in most runs, but not in all.
func identityTests(methods []*cf.Method) (n int) {
	for _, m := range methods {
		for _, in := range m.Code {
			if in.Op == cf.IfSame || in.Op == cf.IfNotSame {
				n++
			}
		}
	}
	return n
}

// cannotFail matches the calls that javac writes for concatenating and boxing.
var cannotFail = lazy.Regexp(`^java/lang/(StringBuilder\.|\w+\.valueOf:\([A-Z]\))`)

// guards has, for each method that the first of some methods calls, the sets of handlers around its calls. The others
// are its helpers. A field has those that catch everything, as a lock's does.
func (t *tree) guards(methods []*cf.Method) map[string]map[string]bool {
	const everything = "java/lang/Throwable"
	all, seen := map[string]map[string]bool{}, map[string]bool{}
	note := func(use string, around []string) {
		if all[use] == nil {
			all[use] = map[string]bool{}
		}
		all[use][strings.Join(slices.Sorted(slices.Values(around)), " ")] = true
	}
	var walk func(path []*cf.Method, outer []string)
	walk = func(path []*cf.Method, outer []string) {
		m := path[len(path)-1]
		key := fmt.Sprint(m.Ref(), outer)
		if seen[key] || len(seen) > maxGuarded {
			return
		}
		seen[key] = true
		for i, in := range m.Code {
			around := slices.Clone(outer)
			if m.Is(cf.Synchronized) {
				around = append(around, everything)
			}
			for _, h := range m.Handlers {
				if h.Start <= i && i < h.End {
					around = append(around, cmp.Or(h.Class, everything))
				}
			}
			switch call := in.Call(); {
			case in.UsesField():
				note(in.Ref.Name, slices.DeleteFunc(around, func(class string) bool { return class != everything }))
			case call == nil || cannotFail().MatchString(call.Ref.String()):
			case !slices.Contains(methods[1:], t.Method(call.Ref)):
				note(call.Ref.String(), around)
			case !slices.Contains(path, t.Method(call.Ref)):
				walk(append(slices.Clip(path), t.Method(call.Ref)), around)
			}
		}
	}
	walk(methods[:1], nil)
	return all
}

// maxGuarded is how often [tree.guards] reads a helper.
const maxGuarded = 1000
