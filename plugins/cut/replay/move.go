package replay

import (
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// newName is the moved method's.
func (w *work) newName() string {
	if w.Type == lang.MoveMethod {
		return w.Source.Name
	}
	return w.Made.Name
}

// move makes the method a static one of another class. If it needs its object, that is its first parameter.
func (w *work) move(to home) error {
	if isTest(w.Source) {
		return w.moveTest(to)
	}
	s, m := w.from, w.Source
	uses := w.uses()
	if w.refusal != nil {
		return w.refusal
	}
	if java.HasModifier(m.Node, "synchronized") {
		w.refuse("it is synchronized")
	} else if !isStatic(m) && slices.ContainsFunc(uses, w.isRecursive) {
		w.refuse("it calls itself")
	}
	c := &carrier{work: w, from: s, to: to, self: w.selfName()}
	c.stays = func(declaration *syntax.Node) bool { return declaration == m.Node }
	var renames []edit
	for _, u := range uses {
		if w.isRecursive(u) {
			renames = append(
				renames,
				edit{u.node.Start, nameOfCall(u.node).End, to.name + separator(u.node) + w.newName()},
			)
		}
	}
	body := c.text(m.Body(), renames...)
	// A call on another object throws if that is null, and its receiver may have an effect.
	takesSelf := c.usesSelf || !isStatic(m) && slices.ContainsFunc(uses, func(u use) bool {
		receiver := u.node.Child("object")
		return !isBare(u.node) && (receiver == nil || receiver.Kind != "this")
	})
	parameters := c.text(m.Node.Child("parameters"))
	if takesSelf {
		parameters = "(" + w.selfParameter(c) + commaIf(m.Parameters != nil) + strings.TrimSpace(parameters[1:])
	}
	count := len(m.Parameters)
	if takesSelf {
		count++
	}
	if w.clashes(to, w.newName(), count) {
		w.refuse("there is a method %s already", w.newName())
	}
	isPublic := java.HasModifier(m.Node, "public")
	for _, u := range uses {
		if !w.isRecursive(u) {
			w.redirect(u, to, takesSelf)
			isPublic = isPublic || u.Package != to.Package
		}
	}
	isPublic = w.redirectSources(to) || isPublic
	text := c.text(m.Node.Child("type")) + " " + w.newName() + parameters + " "
	if throws := java.OfKind(m.Node, "throws"); throws != nil {
		text += c.text(throws) + " "
	}
	text += body
	text = visibility(to, isPublic) + "static " + w.typeParameters(c, text, true) + text
	for _, annotation := range slices.Backward(java.Parts(java.OfKind(m.Node, "modifiers"))) {
		text = c.text(annotation) + "\n" + s.indentOf(m.Node) + text
	}
	text = string(s.Text[s.withComments(m.Node).Start:m.Node.Start]) + text
	w.addStatic(to, reindent(text, s.indentOf(m.Node), ""))
	w.draft(s.File).remove(m)
	w.dropImports()
	return w.refusal
}

func commaIf(needed bool) string {
	if needed {
		return ", "
	}
	return ""
}

func nameOfCall(call *syntax.Node) *syntax.Node {
	if call.Kind == "method_reference" {
		return call.Children[len(call.Children)-1]
	}
	return call.Child("name")
}

func separator(call *syntax.Node) string {
	if call.Kind == "method_reference" {
		return "::"
	}
	return "."
}

// redirect makes a use mean the moved method.
func (w *work) redirect(u use, to home, takesSelf bool) {
	caller, call := w.homeOf(u.classAt(u.node)), u.node
	target := w.nameOf(to.class, to.File, caller) + separator(call) + u.Code(call.Child("type_arguments")) + w.newName()
	if caller.class == to.class && isBare(call) && u.localBodies(call) == nil {
		target = w.newName()
	}
	receiver := call.Child("object")
	switch {
	case !takesSelf:
		caller.add(edit{call.Start, nameOfCall(call).End, target})
	case call.Kind == "method_reference":
		if u.Resolve(u.TypeName(call.Children[0]), caller.class) == nil {
			w.refuse("%s is bound to an object", u.Code(call))
		}
		caller.add(replace(call, target))
	case receiver == nil || receiver.Kind == "super":
		self := "this"
		if _, in, _ := u.callees(
			call,
		); receiver == nil && (in != caller.class || u.localBodies(call) != nil) &&
			!in.Local {
			self = in.Name + ".this"
		}
		caller.add(
			edit{call.Start, call.Child("arguments").Start + 1, target + "(" + self + commaIf(arguments(call) != nil)},
		)
	default:
		caller.add(insert(call.Start, target+"("),
			edit{receiver.End, call.Child("arguments").Start + 1, commaIf(arguments(call) != nil)})
	}
}

// redirectSources follows the method in JUnit's @MethodSource, and reports whether one names it.
func (w *work) redirectSources(to home) (found bool) {
	m := w.Source
	if !w.from.IsTest || !isStatic(m) {
		return false
	}
	target := `"` + to.class.BinaryName + "#" + w.newName() + `"`
	for _, s := range w.mentioning("MethodSource") {
		for _, test := range s.Methods() {
			a := s.Annotations(test.Node)["MethodSource"]
			isOwn := slices.Contains(test.Class.Overloads(m.Name), m) || s == w.from && test.Class.Node == m.Class.Node
			if a != nil && a.Kind == "marker_annotation" && isOwn && test.Name == m.Name {
				w.draft(s.File).add(insert(a.End, "("+target+")"))
				found = true
			}
			for _, n := range find(a, func(n *syntax.Node) bool { return n.Kind == "string_literal" }) {
				if name := strings.Trim(
					s.Code(n),
					`"`,
				); isOwn && name == m.Name ||
					name == m.Class.BinaryName+"#"+m.Name {
					w.draft(s.File).add(replace(n, target))
					found = true
				}
			}
		}
	}
	return found
}
