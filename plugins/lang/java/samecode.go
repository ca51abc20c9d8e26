package java

import (
	"slices"
	"strings"

	"assay/plugins/lang/syntax"
)

// spelling gives code as words, without what a move between two classes changes: their names, or this, before a dot.
type spelling struct {
	file    *File
	classes []string
	// arguments has the words to put in place of each parameter.
	arguments map[string][]string
}

func spellingOf(m, other *Method) spelling {
	return spelling{m.Class.File, []string{"this", m.Class.Name, other.Class.Name}, map[string][]string{}}
}

// append adds a node's words, and passes those of each node in it to visit, which may be nil.
func (s spelling) append(words []string, n *syntax.Node, visit func(*syntax.Node, []string)) []string {
	start, children := len(words), n.Children
	switch {
	case IsComment(n):
	case len(children) == 0 || n.Kind == "string_literal":
		word := s.file.Code(n)
		if argument, ok := s.arguments[word]; ok && n.Field != "name" && n.Field != "field" {
			words = append(words, argument...)
		} else {
			words = append(words, word)
		}
	default:
		if len(children) > 2 && children[1].Kind == "." && len(children[0].Children) == 0 &&
			children[2].Kind != "class" && s.isOwnQualifier(s.file.Code(children[0])) {
			children = children[2:]
		}
		for _, child := range children {
			words = s.append(words, child, visit)
		}
	}
	if visit != nil {
		visit(n, words[start:])
	}
	return words
}

// isOwnQualifier is true too for a parameter that is given this.
func (s spelling) isOwnQualifier(word string) bool {
	return slices.Contains(s.classes, word) || slices.Equal(s.arguments[word], []string{"this"})
}

func (s spelling) words(n *syntax.Node) []string { return s.append(nil, n, nil) }

// SameBody reports whether two methods have the same code. Their parameters may have other names.
func SameBody(a, b *Method) bool {
	renamed := spellingOf(b, a)
	for i, p := range b.Parameters[:min(len(a.Parameters), len(b.Parameters))] {
		renamed.arguments[p.Name] = []string{a.Parameters[i].Name}
	}
	return slices.Equal(spellingOf(a, b).words(a.Body()), renamed.words(b.Body()))
}

// Extraction is code of a method, and the call that stands for it in another version of that method.
type Extraction struct {
	Call *syntax.Node
	// Code has the statements, and then the Value that the call gives. That is nil for none, or a mere name or literal.
	Code  []*syntax.Node
	Value *syntax.Node
}

// Extractions lists the places where whole has helper's code, for the calls that its other version, calling, has
// instead. Only the very same code counts, with the call's arguments for the parameters.
func Extractions(helper, calling, whole *Method) (found []Extraction) {
	calls := callsOf(helper, calling)
	// A call on another receiver, such as System.exit, may only have the helper's name.
	earlier := slices.DeleteFunc(CallsNamed(helper, whole), func(old *syntax.Node) bool {
		return !slices.ContainsFunc(calls, func(call *syntax.Node) bool {
			return whole.Class.File.Tokens(old.Child("object")) == calling.Class.File.Tokens(call.Child("object"))
		})
	})
	if len(calls) <= len(earlier) {
		return nil
	}
	for _, call := range calls {
		s := spellingOf(helper, calling)
		for i, argument := range Parts(call.Child("arguments")) {
			s.arguments[helper.Parameters[i].Name] = spellingOf(calling, helper).words(argument)
		}
		code, ok := s.fragmentOf(helper)
		if !ok {
			return nil
		}
		if places := code.places(whole, helper); len(places) > len(code.places(calling, helper)) {
			for _, place := range places {
				place.Call = call
				found = append(found, place)
			}
		}
	}
	return found
}

// CallsNamed lists the calls in a method that have callee's name and number of arguments.
func CallsNamed(callee, in *Method) (calls []*syntax.Node) {
	in.Node.Walk(func(n *syntax.Node) bool {
		if n.Kind == "method_invocation" && in.Class.File.Code(n.Child("name")) == callee.Name &&
			len(Parts(n.Child("arguments"))) == len(callee.Parameters) {
			calls = append(calls, n)
		}
		return true
	})
	return calls
}

// callsOf lists the calls that can mean nothing but callee. Those on another object are left out.
func callsOf(callee, in *Method) []*syntax.Node {
	f := in.Class.File
	return slices.DeleteFunc(CallsNamed(callee, in), func(call *syntax.Node) bool {
		var scope []*Class
		switch receiver := call.Child("object"); {
		case receiver == nil:
			for c := in.Class; c != nil; c = c.Outer {
				scope = append(scope, c)
			}
			scope = append(scope, f.StaticOwners(callee.Name)...)
		case receiver.Kind == "this":
			scope = append(scope, in.Class)
		default:
			scope = append(scope, f.Resolve(f.TypeName(receiver), in.Class))
		}
		for _, c := range scope {
			if overloads := c.Overloads(callee.Name); len(overloads) > 0 {
				return !slices.Contains(overloads, callee) || slices.ContainsFunc(overloads, func(m *Method) bool {
					return m != callee && len(m.Parameters) == len(callee.Parameters)
				})
			}
		}
		return true
	})
}

// fragment is a method's body as it reads in place of a call: statements, and then the value that it returns.
type fragment struct {
	statements [][]string
	value      []string
}

// fragmentOf is not ok for a body that does nothing but return a name or a literal, which any code may have.
func (s spelling) fragmentOf(m *Method) (f fragment, ok bool) {
	statements := Parts(m.Body())
	if n := len(statements); n > 0 && statements[n-1].Kind == "return_statement" {
		value := First(statements[n-1])
		if value != nil && !isNameOrLiteral(value) {
			f.value = s.words(value)
		}
		statements = statements[:n-1]
	}
	for _, statement := range statements {
		f.statements = append(f.statements, s.words(statement))
	}
	return f, len(f.statements)+len(f.value) > 0
}

func isNameOrLiteral(n *syntax.Node) bool {
	switch n.Kind {
	case "string_literal", "class_literal", "field_access":
		return true
	case "parenthesized_expression":
		return isNameOrLiteral(First(n))
	case "unary_expression":
		return strings.HasSuffix(n.Child("operand").Kind, "_literal")
	}
	return len(n.Children) == 0
}

// places lists where a method has the fragment, as whole statements and a whole expression.
func (f fragment) places(in, helper *Method) (found []Extraction) {
	words := map[*syntax.Node][]string{}
	var values []*syntax.Node
	spellingOf(in, helper).append(nil, in.Body(), func(n *syntax.Node, w []string) {
		words[n] = w
		if f.value != nil && slices.Equal(w, f.value) && (values == nil || values[len(values)-1].Start != n.Start) {
			values = append(values, n)
		}
	})
	if len(f.statements) == 0 {
		for _, value := range values {
			found = append(found, Extraction{Code: []*syntax.Node{value}, Value: value})
		}
		return found
	}
	same := func(n *syntax.Node, w []string) bool { return slices.Equal(words[n], w) }
	in.Body().Walk(func(block *syntax.Node) bool {
		parts := Parts(block)
		for end := len(f.statements); end <= len(parts); end++ {
			run := slices.Clip(parts[end-len(f.statements) : end])
			if !slices.EqualFunc(run, f.statements, same) {
				continue
			}
			if f.value == nil {
				found = append(found, Extraction{Code: run})
			} else if i := slices.IndexFunc(values, func(v *syntax.Node) bool {
				return end < len(parts) && parts[end].Start <= v.Start && v.End <= parts[end].End
			}); i >= 0 {
				found = append(found, Extraction{Code: append(run, values[i]), Value: values[i]})
			}
		}
		return true
	})
	return found
}
