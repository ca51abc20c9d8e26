package flow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// closure is the code of a lambda or an anonymous class, with the values that it keeps.
type closure struct {
	// name is equal for two whose entries correspond.
	name string
	// typ is that of an anonymous object, and empty for a lambda.
	typ      string
	entries  []entry
	captured []capture
	// direct is the interface's method, if a lambda's body takes its arguments as they are.
	direct cf.Ref
}

// entry is a way into a closure's code.
type entry struct {
	method *cf.Method
	// bound has the inputs that are known already. They follow the receiver, if there is one.
	bound []*term
}

// anonymous reads the class of a constructor that is called with some arguments.
func (x *step) anonymous(constructor *cf.Method, arguments []*term) *closure {
	class := constructor.Class
	made := &closure{typ: cf.TypeOf(class.Super), entries: []entry{{constructor, arguments}}}
	if len(class.Interfaces) == 1 {
		made.typ = cf.TypeOf(class.Interfaces[0])
	}
	made.name = fmt.Sprint("anonymous ", class.Super, class.Interfaces, class.Generics)
	for _, f := range class.Fields {
		if !f.Is(cf.Synthetic) {
			made.name += fmt.Sprintln(f.Name, f.Descriptor, f.Generics, f.Annotations, f.Value, f.Access)
		}
		if f.Is(cf.Static) && !f.Is(cf.Synthetic) && f.Value == "" {
			panic(parting("its anonymous class has a static field"))
		}
	}
	methods := slices.SortedFunc(slices.Values(class.Methods), func(a, b *cf.Method) int {
		return strings.Compare(a.Name+a.Descriptor, b.Name+b.Descriptor)
	})
	for _, m := range methods {
		// A private method is read where it is called.
		if m.IsVirtual() || m.Name == cf.Initialiser && slices.ContainsFunc(m.Code, isNotForAssertions) {
			made.name += fmt.Sprint(" ", m.Name, m.Descriptor, m.Access, m.Annotations)
			made.entries = append(made.entries, entry{method: m})
		}
	}
	// The constructor starts by storing what is captured, each straight from a parameter.
	scratch := &side{}
	scratch.enter(constructor, append([]*term{nil}, arguments...))
	for i, in := range constructor.Code {
		if f := class.Field(in.Ref.Name, in.Ref.Descriptor); in.Op == cf.PutField && f != nil && f.Is(cf.Synthetic) {
			load := constructor.Code[i-1]
			if load.Op != cf.Load {
				panic(parting("what its anonymous class captures cannot be read"))
			}
			made.captured = append(made.captured, capture{f.Ref(), scratch.top().locals[load.Index]})
		}
	}
	return made
}

func isNotForAssertions(in cf.Instruction) bool {
	return in.Ref.Name != "" && in.Ref.Name != AssertionsField && in.Ref.Name != "desiredAssertionStatus"
}

// compareClosures runs each pair of entries, at some later time and on the same arguments.
func (c *comparer) compareClosures(at *state, pair [2]*closure) {
	if c.nesting++; c.nesting > MaxDepth {
		panic(parting("its lambdas or anonymous classes are nested too deeply"))
	}
	for n, first := range pair[0].entries {
		s := &state{heap: variable(""), facts: maps.Clone(at.facts)}
		var receiver, rest []*term
		if !first.method.Is(cf.Static) {
			receiver = []*term{variable(pair[0].typ)}
			s.facts[c.isNull(receiver[0])] = false
		}
		for _, typ := range first.method.Inputs()[len(receiver)+len(first.bound):] {
			rest = append(rest, variable(typ))
		}
		for i, of := range pair {
			s.sides[i] = &side{index: i, captured: slices.Concat(at.sides[i].captured, of.captured)}
			s.sides[i].enter(of.entries[n].method, slices.Concat(receiver, of.entries[n].bound, rest))
			c.result.Inlined[of.entries[n].method] = true
		}
		c.explore(s)
	}
	c.nesting--
}
