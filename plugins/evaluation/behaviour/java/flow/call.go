package flow

import (
	"fmt"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/lazy"
)

// boxing starts the name of a term that boxes a number.
const boxing = "box "

const boxes = `java/lang/(Boolean|Byte|Character|Short|Integer|Long|Float|Double)`

var (
	boxer = lazy.Regexp(`^` + boxes + `\.valueOf:\([A-Z]\)`)
	// pure matches the JDK's methods that throw nothing, and whose results depend only on what never changes.
	pure = lazy.Regexp(`^(` + boxes + `\.[a-z]+Value:|java/lang/String\.(length|isEmpty|equals):|` +
		`java/lang/Math\.(min|max|abs):|java/lang/Enum\.(ordinal|name):|java/lang/Object\.getClass:)`)
	// checksAccess matches the reflection that refuses some calling classes.
	checksAccess = lazy.Regexp(`^java/lang/(Class|reflect/\w+)\.(newInstance:|(invoke|[gs]et\w*):\(Ljava/lang/Object;)`)
	// looksAtCaller matches the methods whose results depend on where they are called from.
	looksAtCaller = lazy.Regexp(`^java/lang/StackWalker\.|^java/lang/invoke/MethodHandles\.lookup:|` +
		`\.(getStackTrace|getCallerClass|getClassContext):|` +
		`\.(getLogger|forEnclosingClass):\(\)L(org/apache/logging|com/google)/`)
)

// LooksAtCaller reports whether the result of a call depends on the method that it is in.
func LooksAtCaller(call cf.Ref) bool { return looksAtCaller().MatchString(call.String()) }

// inputsOf lists the types of a call's receiver, if it has one, and of its arguments.
func inputsOf(in *cf.Instruction) []string {
	types, _ := cf.Signature(in.Ref.Descriptor)
	if in.Op == cf.InvokeStatic || in.Op == cf.InvokeDynamic {
		return types
	}
	return append([]string{cf.TypeOf(in.Ref.Class)}, types...)
}

func (x *step) call(in *cf.Instruction) {
	values, slots := x.operands(inputsOf(in))
	callee, d := x.program.Callee(in), x.side
	m := callee.Method
	if in.Op != cf.InvokeStatic && !x.notNull(values[0]) ||
		in.Op == cf.InvokeStatic && m != nil && !m.IsGlue() && !x.initialise(m.Class.Name) {
		return
	}
	if m != nil && !slices.ContainsFunc(values, isDraftLambda) && x.builtIn(m, values, slots) {
		return
	}
	if callee.Inline && d.canEnter(m) {
		x.inline(m, values, slots)
		return
	} else if x.release(values) {
		return
	}
	_, result := cf.Signature(in.Ref.Descriptor)
	x.stop = &stop{
		name: "call " + callee.Name, does: "calls " + in.Ref.Name, args: values, typ: result, runsCode: true, callee: m,
		then: finish(slots, cf.Width(result)),
	}
	if callee.Inputs != nil {
		x.stop.args = nil
		for _, i := range callee.Inputs {
			x.stop.args = append(x.stop.args, values[i])
		}
	}
	if checksAccess().MatchString(in.Ref.String()) && in.Ref.Class != "java/lang/reflect/Array" {
		x.stop.name += " from " + x.method.Class.Name
	}
	if LooksAtCaller(in.Ref) {
		for _, f := range d.frames {
			x.stop.name += fmt.Sprint(" in ", f.method.Ref())
		}
	}
	if in.Ref.Name == cf.Constructor {
		x.stop.does = "calls a constructor of " + simple(in.Ref.Class)
		if values[0].kind == unbuilt {
			x.construct(m, values, slots, in.Ref.Class)
		}
	}
}

func (d *side) canEnter(m *cf.Method) bool {
	return len(d.frames) < MaxDepth && !slices.ContainsFunc(d.frames, func(f *frame) bool { return f.method == m })
}

// inline takes some slots from the stack, and goes on in a method.
func (x *step) inline(m *cf.Method, inputs []*term, slots int) {
	x.result.Inlined[m] = true
	x.stack, x.side.moved = x.stack[:len(x.stack)-slots], true
	x.side.enter(m, inputs)
}

// construct turns the stop at a constructor's call into one that makes the object.
func (x *step) construct(m *cf.Method, values []*term, slots int, class string) {
	s := x.stop
	s.name, s.args, s.typ, s.isNew = "new "+s.name, values[1:], cf.TypeOf(class), true
	s.then = func(d *side, made *term) {
		d.replace(values[0], made)
		d.next(slots, nil, 0)
	}
	if m != nil && x.program.IsInPlace(class) {
		s.closure = x.anonymous(m, values[1:])
		s.name, s.does, s.args, s.typ = s.closure.name, "makes an anonymous object", nil, s.closure.typ
	}
}

// builtIn runs a call of the JDK that has no effect. It reports whether it was one.
func (x *step) builtIn(m *cf.Method, values []*term, slots int) bool {
	if !strings.HasPrefix(m.Class.Name, "java/") {
		return false
	}
	_, result := cf.Signature(m.Descriptor)
	switch name, code := m.Ref().String(), x.method.Code[x.at:]; {
	case boxer().MatchString(name):
		x.side.next(slots, x.make(computed, boxing+name, result, values...), 1)
	case pure().MatchString(name):
		x.side.next(slots, x.make(computed, name, result, values...), cf.Width(result))
	case name == "java/util/Objects.requireNonNull:(Ljava/lang/Object;)Ljava/lang/Object;":
		if x.notNull(values[0]) {
			x.side.next(0, nil, 0)
		}
	case m.Name == "desiredAssertionStatus" && len(code) > 5 && code[5].Ref.Name == AssertionsField:
		x.side.next(slots, x.int(0), 1)
	default:
		return false
	}
	return true
}

func (x *step) dynamic(in *cf.Instruction) {
	if in.Site.Bootstrap.Class == "java/lang/invoke/StringConcatFactory" {
		x.concatenate(in)
		return
	}
	values, slots := x.operands(inputsOf(in))
	_, result := cf.Signature(in.Ref.Descriptor)
	if in.Site.Body != nil {
		x.side.next(slots, x.draftLambda(in, values), 1)
		return
	}
	x.stop = &stop{
		name: fmt.Sprintf("link %v %v %q", in.Ref, in.Site.Bootstrap, in.Site.Arguments), does: "calls " + in.Ref.Name,
		args: values, typ: result, runsCode: true, then: finish(slots, cf.Width(result)),
	}
}
