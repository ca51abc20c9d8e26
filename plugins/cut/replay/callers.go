package replay

import (
	"slices"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// use is a call of the source method, or a reference to it.
type use struct {
	*source
	node *syntax.Node
}

func (w *work) isRecursive(u use) bool { return u.source == w.from && holds(w.Source.Node, u.node) }

// callsNamed lists the calls and method references of a name in some code.
func (s *source) callsNamed(name string, code *syntax.Node) []*syntax.Node {
	return find(code, func(n *syntax.Node) bool {
		return n.Kind == "method_invocation" && s.Code(n.Child("name")) == name ||
			n.Kind == "method_reference" && s.Code(n.Children[len(n.Children)-1]) == name
	})
}

// uses lists all uses of the source method. It refuses if there may be others, or if one may mean another method.
func (w *work) uses() (all []use) {
	m := w.Source
	if m.Name == java.Constructor {
		w.refuse("it is a constructor")
		return nil
	}
	w.checkNotVirtual()
	files := []*source{w.from}
	if !java.HasModifier(m.Node, "private") {
		files = w.mentioning(m.Name)
	}
	for _, s := range files {
		for _, call := range s.callsNamed(m.Name, s.Root) {
			found, _, known := s.callees(call)
			switch {
			case !known && !isStatic(m) && (call.Kind == "method_reference" || takes(m, len(arguments(call)))) &&
				s.has(s.Root, m.Class.Name):
				w.refuse("a call in %s may or may not be of it", s.Path)
			case !slices.Contains(found, m):
			case len(found) == 1 || w.pick(s, call, found) == m:
				all = append(all, use{s, call})
			}
		}
	}
	return all
}

// inertAnnotations make no framework call or find a member.
var inertAnnotations = []string{
	"Deprecated", "SuppressWarnings", "SafeVarargs", "Nullable", "NonNull", "Nonnull", "NotNull",
	"CheckForNull", "CanIgnoreReturnValue", "GwtIncompatible", "VisibleForTesting", "InternalApi",
	"GwtCompatible", "J2ktIncompatible", "DisplayName",
}

// checkNotVirtual refuses a method that is called in place of another, or by a framework.
func (w *work) checkNotVirtual() {
	m := w.Source
	for name := range w.from.Annotations(m.Node) {
		if !slices.Contains(inertAnnotations, name) {
			w.refuse("it has @%s, by which other code may call it", name)
		}
	}
	if isStatic(m) || java.HasModifier(m.Node, "private") {
		return
	}
	for _, k := range m.Class.Lineage()[1:] {
		if slices.ContainsFunc(k.Overloads(m.Name), func(o *java.Method) bool { return takes(o, len(m.Parameters)) }) {
			w.refuse("it overrides a method of %s", k.Name)
		}
	}
	if heir := w.heirWith(m.Name, m.Class); heir != "" {
		w.refuse("%s overrides it", heir)
	} else if slices.Contains(objectMethods, m.Name) || isFixture(m) {
		w.refuse("it overrides a method of a library")
	}
}

// pick tells overloads apart by the written types of the arguments, and refuses if those do not decide.
func (w *work) pick(s *source, call *syntax.Node, overloads []*java.Method) *java.Method {
	var args []java.Argument
	for _, n := range arguments(call) {
		class, _ := s.classOf(n)
		args = append(args, java.Argument{
			Type: java.ErasedType(s.typeOf(n).name), Class: class, Null: n.Kind == "null_literal",
			Lambda: n.Kind == "lambda_expression" || n.Kind == "method_reference",
		})
	}
	// A tie shows in that the answer depends on which of them loses it.
	against := java.Pick(overloads, args, func(m *java.Method) bool { return m == w.Source })
	favoured := java.Pick(overloads, args, func(m *java.Method) bool { return m != w.Source })
	if call.Kind == "method_reference" || (against == w.Source) != (favoured == w.Source) {
		w.refuse("a call in %s fits more than one overload", s.Path)
	}
	return favoured
}

// dropImports removes the static imports of the source method, unless another of its name stays.
func (w *work) dropImports() {
	m := w.Source
	if !isStatic(m) || len(m.Class.Overloads(m.Name)) > 1 || java.HasModifier(m.Node, "private") {
		return
	}
	for _, s := range w.mentioning(m.Name) {
		for _, n := range s.importNodes() {
			if s.imported(n) == "static "+m.Class.FullName()+"."+m.Name {
				w.draft(s.File).add(edit{n.Start, n.End + 1, ""})
			}
		}
	}
}
