package slips

import (
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

// isVariable tells a variable's name from that of a member, a method or a keyword argument.
func (s *source) isVariable(n *syntax.Node) bool {
	return n.Kind == "identifier" && n.Field != "attribute" && n.Field != "field" &&
		(n.Field != "name" || s.declarations[s.parents[n].Kind] == "name")
}

// declared returns the variables that a node introduces.
func (s *source) declared(n *syntax.Node) []*syntax.Node {
	field, declares := s.declarations[n.Kind]
	if !declares || n.Child(field) == nil {
		return nil
	}
	names := []*syntax.Node{n.Child(field)}
	if kind := names[0].Kind; strings.HasSuffix(kind, "_list") || strings.HasSuffix(kind, "_pattern") {
		names = parts(names[0])
	}
	return slices.DeleteFunc(names, func(n *syntax.Node) bool { return n.Kind != "identifier" || s.code(n) == "_" })
}

// locals lists a function's variables, without its parameters.
func (s *source) locals(function *syntax.Node) []string {
	names, known := s.localsOf[function]
	if known {
		return names
	}
	function.Walk(func(n *syntax.Node) bool {
		for _, variable := range s.declared(n) {
			if name := s.code(variable); !slices.Contains(names, name) && !s.isParameter(function, name) {
				names = append(names, name)
			}
		}
		return true
	})
	s.localsOf[function] = names
	return names
}

func (s *source) isParameter(function *syntax.Node, name string) bool {
	return contains(function.Child("parameters"), func(n *syntax.Node) bool { return s.spells(n, name) })
}

// introduced returns those of a node's variables that had no value before the statement that it is in.
func (s *source) introduced(n, statement *syntax.Node) []*syntax.Node {
	return slices.DeleteFunc(s.declared(n), func(name *syntax.Node) bool { return s.hasValue(s.code(name), statement) })
}

// hasValue reports whether a variable may have a value when a statement of its function starts.
func (s *source) hasValue(name string, statement *syntax.Node) bool {
	declares := func(n *syntax.Node) bool {
		return slices.ContainsFunc(s.declared(n), func(variable *syntax.Node) bool { return s.spells(variable, name) })
	}
	function := s.function(statement)
	for n := statement; n != function; n = s.parents[n] {
		parent := s.parents[n]
		isEarlier := func(other *syntax.Node) bool { return other.End <= n.Start && contains(other, declares) }
		if declares(parent) || s.blocks[parent.Kind] && slices.ContainsFunc(parent.Children, isEarlier) {
			return true
		}
	}
	return s.isParameter(function, name)
}

// isWritten reports whether n is the target of a declaration, or of an assignment that does not read it too.
func (s *source) isWritten(n *syntax.Node) bool {
	parent := s.parents[n]
	if strings.HasSuffix(parent.Kind, "_list") || strings.HasSuffix(parent.Kind, "_pattern") {
		n, parent = parent, s.parents[parent]
	}
	if s.assignments[parent.Kind] {
		return n.Field == "left" && !s.updates(parent)
	}
	return n.Field != "" && s.declarations[parent.Kind] == n.Field
}

// updates reports whether an assignment has an operator such as +=.
func (s *source) updates(assignment *syntax.Node) bool {
	return len(s.code(assignment.Child("operator"))) > 1
}

// reads reports whether code under n, from an offset on, uses the value of a variable or a member.
func (s *source) reads(n *syntax.Node, target string, from int) (found bool) {
	s.walkLive(n, func(n *syntax.Node) bool {
		if n.Start >= from && s.spells(n, target) && (n.Kind != "identifier" || s.isVariable(n)) {
			found = found || !s.isWritten(n) && !strings.HasSuffix(n.Kind, "_list") && n.Kind != "string_content"
		}
		return !found && n.End > from
	})
	return found
}

// unused counts the local variables and imports that nothing uses.
func (s *source) unused() (count int) {
	used := set{}
	for ref := range s.References() {
		if qualifier, _, qualified := strings.Cut(ref.Name, "."); qualified && !ref.Quoted {
			used[qualifier] = true
		}
	}
	for _, b := range s.Outline().Bindings {
		if b.Name != lang.Everything && !used[b.Name] {
			count++
		}
	}
	for _, function := range parts(s.root) {
		if !s.functions[function.Kind] {
			continue
		}
		for _, name := range s.locals(function) {
			if !s.reads(function, name, 0) {
				count++
			}
		}
	}
	return count
}

// typeOf is a literal's kind, or the declared type of a function's variable. It is "" if that is not known.
func (s *source) typeOf(n *syntax.Node) (name string) {
	function := s.function(n)
	switch {
	case s.numbers[n.Kind]:
		return "int"
	case s.strings[n.Kind]:
		return "string"
	case n.Kind != "identifier" || function == nil:
		return ""
	}
	function.Walk(func(other *syntax.Node) bool {
		if other.Field == "name" && other.Start < n.Start && s.code(other) == s.code(n) {
			declaration := s.parents[other]
			if declaration.Field == "declarator" {
				declaration = s.parents[declaration]
			}
			name = strings.ToLower(s.code(declaration.Child("type")))
		}
		return true
	})
	return name
}
