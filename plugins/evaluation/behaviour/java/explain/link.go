package explain

import (
	"fmt"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/evaluation/behaviour/java/flow"
)

// linker is the [flow.Program] of one side, in one attempt to show two methods equal.
type linker struct {
	*tree
	comparison *comparison
	attempt
}

// attempt says which calls are read in place. Those of helpers that only one side has always are.
type attempt struct {
	// byName is true if a moved method is taken for its partner.
	byName bool
	// trustsGenerics is true if the casts that javac adds for generics are taken to succeed.
	trustsGenerics bool
	// opened has methods that both sides have.
	opened map[cf.Ref]bool
}

func (l linker) Hierarchy() *cf.Hierarchy    { return l.tree.Hierarchy }
func (l linker) IsInPlace(class string) bool { return l.isInPlace(class) }
func (l linker) IsLoud(class string) bool    { return l.isLoud(class) }

func (l linker) IsSafeCast(in *cf.Method, line int) bool {
	if !l.trustsGenerics || l.sources[in.Class] == "" {
		return false
	}
	o, isInStatement := l.outline(l.sources[in.Class]), false
	for _, s := range o.statements {
		if s.Start <= line && line <= s.End {
			isInStatement = true
			if slices.ContainsFunc(o.casts, func(cast int) bool { return s.Start <= cast && cast <= s.End }) {
				return false
			}
		}
	}
	return isInStatement
}

func (l linker) FieldName(ref cf.Ref) string {
	f := l.Field(ref)
	switch {
	case f == nil:
		return ref.String()
	case l.isInPlace(f.Class.Name):
		return "anonymous." + f.Name
	case l.comparison.oldFields[f] != nil:
		return l.comparison.oldFields[f].Ref().String()
	}
	return f.Ref().String()
}

func (l linker) Callee(call *cf.Instruction) flow.Callee {
	m := l.Method(call.Ref)
	isVirtual := call.Op == cf.InvokeVirtual
	virtual := "virtual " + call.Ref.Name + call.Ref.Descriptor
	if m == nil && isVirtual {
		return flow.Callee{Name: virtual}
	} else if m == nil {
		return flow.Callee{Name: call.Ref.String()}
	}
	callee, twin := flow.Callee{Method: m, Name: m.Ref().String()}, m
	if l.own[m.Class.Name] != nil {
		twin = l.twin(m)
	}
	isHelper := twin == nil && (m.Name != cf.Constructor || m.IsGlue())
	if isHelper {
		callee.Name = fmt.Sprint(l.isOld, m.Ref())
	}
	// What a virtual call runs is the same on both sides, or else checkDispatch says so.
	if isVirtual && m.IsVirtual() && (twin == nil || twin.IsVirtual()) && (!isHelper || l.isInherited(m, call.Ref)) {
		callee.Name, isHelper = virtual, false
	}
	if p := l.comparison.moves[m]; p != nil && isHelper && p.isCallable && !l.isOverridden(m) {
		callee.Name, callee.Inputs = "moved "+p.old.Ref().String(), p.shared(m)
		isHelper = !l.byName
	}
	callee.Inline = (isHelper || l.opened[m.Ref()]) && len(m.Code) > 0 && (!isVirtual || !l.isOverridden(m))
	return callee
}

// isInherited reports whether the other side has a virtual method for a call of one that only this side declares.
func (l linker) isInherited(m *cf.Method, call cf.Ref) bool {
	theirs := l.other.Method(call)
	return l.isInPlace(m.Class.Name) || theirs != nil && theirs.IsVirtual() || l.isOverridden(m)
}

// canOpen reports whether a call of a method can be read in place, where it is not overridden.
func (t *tree) canOpen(m *cf.Method) bool {
	if len(m.Code) == 0 || m.Name == cf.Constructor {
		return false
	} else if !t.isInProduct(m.Class.Name) {
		return m.Class.Name == "java/util/Objects"
	}
	// Code outside the project may override what stays open to it.
	isSealed := !m.IsVirtual() || m.Is(cf.Final) || m.Class.Is(cf.Final|cf.Enum)
	return isSealed || t.twin(m) == nil || !t.isExposed(&m.Member)
}

// spell writes a method's code so that it is equal only for equal code. It reports false if that takes more
// than reading the instructions.
func (l linker) spell(m *cf.Method, text *strings.Builder, depth int) bool {
	fmt.Fprintln(text, m.Is(cf.Synchronized), m.Handlers)
	for i := range m.Code {
		in := &m.Code[i]
		fmt.Fprintf(text, "%d %d %d %q %v %v ", in.Op, in.Index, in.Width, in.Constant, in.Keys, in.Targets)
		if in.Site != nil {
			fmt.Fprintf(text, "%v %v %q", in.Ref, in.Site.Bootstrap, in.Site.Arguments)
		}
		switch call := in.Call(); {
		case l.isInPlace(in.Ref.Class):
			return false
		case call != nil:
			if !l.spellCall(call, text, depth) {
				return false
			}
		case in.UsesField() && flow.IsSwitchMap(l.tree.Hierarchy, in.Ref):
			fmt.Fprint(text, flow.SwitchMap(l.tree.Hierarchy, in.Ref))
		case in.UsesField():
			text.WriteString(l.FieldName(in.Ref))
		default:
			text.WriteString(in.Ref.Class)
		}
		text.WriteString("\n")
	}
	text.WriteString("}")
	return true
}

func (l linker) spellCall(call *cf.Instruction, text *strings.Builder, depth int) bool {
	callee := l.Callee(call)
	if callee.Inline && callee.Method.IsGlue() && depth < flow.MaxDepth {
		fmt.Fprint(text, call.Op, callee.Method.Inputs(), "{")
		return l.spell(callee.Method, text, depth+1)
	}
	fmt.Fprint(text, call.Op, callee.Name)
	// A moved method has its partner's name, but may be passed other values and initialise another class.
	return l.comparison.moves[callee.Method] == nil
}

// reach lists a method and the code that only this side has and that it uses: helpers, lambdas and anonymous classes.
func (t *tree) reach(m *cf.Method) []*cf.Method {
	all, seen := []*cf.Method{m}, map[*cf.Method]bool{m: true}
	add := func(next *cf.Method) {
		if next != nil && !seen[next] && t.own[next.Class.Name] != nil && t.twin(next) == nil {
			all, seen[next] = append(all, next), true
		}
	}
	for i := 0; i < len(all); i++ {
		for _, in := range all[i].Code {
			if call := in.Call(); call != nil {
				add(t.Method(call.Ref))
			}
			class := t.own[in.Ref.Class]
			if class == nil {
				continue
			}
			add(class.Method(cf.Initialiser, "()V"))
			if in.Op == cf.New && (t.other.own[class.Name] == nil || t.isInPlace(class.Name)) {
				for _, member := range class.Methods {
					add(member)
				}
			}
		}
	}
	return all
}
