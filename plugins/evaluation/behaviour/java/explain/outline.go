package explain

import (
	"cmp"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// place is some lines of the patched tree, or of the older one.
type place struct {
	path  string
	isOld bool
	lang.Span
}

// outline is what class files do not say of a source.
type outline struct {
	// members are the declarations in classes, outer before inner. Of a class, only the header is one.
	members     []member
	annotations []annotation
	imports     []lang.Span
	// statements are outer before inner. Of one that has a body, only the head is one.
	statements []lang.Span
	// clauses are the lines that steer a statement but have no code: a label of a switch, or an else.
	clauses []clause
	// casts has the line of each.
	casts    []int
	isUnread bool
}

type clause struct {
	lang.Span
	// head is that of its statement, which has the code.
	head lang.Span
}

type member struct {
	lang.Span
	kind  string
	names []string
	// line is that of its name.
	line int
}

type annotation struct {
	lang.Span
	// key has its tokens, and the declarations that it is in.
	name, key string
}

func (t *tree) outline(name string) *outline {
	if t.outlines[name] == nil {
		t.outlines[name] = readOutline(t.file(name))
	}
	return t.outlines[name]
}

func readOutline(f *lang.File) *outline {
	o := &outline{}
	if f == nil {
		return o
	}
	root, err := java.Syntax(f)
	if o.isUnread = err != nil || f.Err != nil; !o.isUnread {
		o.add(f, root, "", "")
	}
	return o
}

func (o *outline) add(f *lang.File, n *syntax.Node, parent, within string) {
	span := lang.Span{Start: n.StartLine, End: n.EndLine}
	isInClass := strings.HasSuffix(parent, "_body") && parent != "constructor_body" || parent == "program" ||
		parent == "enum_body_declarations"
	if strings.HasSuffix(n.Kind, "_statement") || n.Kind == "local_variable_declaration" ||
		n.Kind == "field_declaration" || n.Kind == "explicit_constructor_invocation" {
		head := span
		if body := cmp.Or(n.Child("body"), n.Child("consequence")); body != nil {
			head.End = body.StartLine
		}
		o.statements = append(o.statements, head)
	}
	switch {
	case n.Kind == "cast_expression":
		o.casts = append(o.casts, n.StartLine)
	case n.Kind == "if_statement" && n.Child("alternative") != nil && n.Child("consequence") != nil:
		then := n.Child("consequence")
		between := lang.Span{Start: then.EndLine, End: n.Child("alternative").StartLine}
		o.clauses = append(o.clauses, clause{between, lang.Span{Start: n.StartLine, End: then.StartLine}})
	case n.Kind == "switch_expression" && n.Child("body") != nil:
		head := lang.Span{Start: n.StartLine, End: n.Child("body").StartLine}
		for _, group := range n.Child("body").Children {
			for _, label := range group.Children {
				if label.Kind == "switch_label" {
					o.clauses = append(o.clauses, clause{lang.Span{Start: label.StartLine, End: label.EndLine}, head})
				}
			}
		}
	case n.Kind == "import_declaration":
		o.imports = append(o.imports, span)
	case n.Kind == "annotation" || n.Kind == "marker_annotation":
		if name := n.Child("name"); name != nil && !slices.Contains(remarks, java.SimpleName(name.Text(f.Text))) {
			key := within + strings.Join(tokens(f.With(f.Text[n.Start:n.End])), " ")
			o.annotations = append(o.annotations, annotation{span, name.Text(f.Text), key})
		}
	case isInClass && n.Named && !java.IsComment(n) && n.Kind != "enum_body_declarations", isClass(n.Kind):
		m := readMember(f, n)
		o.members, within = append(o.members, m), within+strings.Join(m.names, ",")+" "
	}
	for _, child := range n.Children {
		o.add(f, child, n.Kind, within)
	}
}

func isClass(kind string) bool {
	return slices.Contains([]string{"class", "interface", "enum", "record", "annotation_type"},
		strings.TrimSuffix(kind, "_declaration")) && strings.HasSuffix(kind, "_declaration")
}

func readMember(f *lang.File, n *syntax.Node) member {
	m := member{Span: lang.Span{Start: n.StartLine, End: n.EndLine}, kind: n.Kind, line: n.StartLine}
	for _, part := range append([]*syntax.Node{n}, n.Children...) {
		if name := part.Child("name"); name != nil && (part == n || part.Kind == "variable_declarator") {
			m.names, m.line = append(m.names, name.Text(f.Text)), name.StartLine
		}
	}
	if body := n.Child("body"); body != nil && isClass(n.Kind) {
		m.End = body.StartLine
	}
	return m
}

// membersOf lists the declarations that have a method's code. A constructor has that of fields and blocks too.
func (t *tree) membersOf(m *cf.Method) (found []member) {
	members := t.outline(t.sources[m.Class]).members
	for _, line := range m.Lines() {
		var innermost *member
		for i, in := range members {
			isAnother := in.kind == "method_declaration" && !m.IsGlue() && !slices.Contains(in.names, m.Name)
			if in.Start <= line && line <= in.End && !isAnother {
				innermost = &members[i]
			}
		}
		if innermost != nil && !slices.ContainsFunc(found, func(in member) bool { return in.Span == innermost.Span }) {
			found = append(found, *innermost)
		}
	}
	return found
}

// placesOf is never empty, nor are the two after it, so that no finding is lost.
func (t *tree) placesOf(m *cf.Method) []place {
	if members := t.membersOf(m); len(members) > 0 {
		return t.places(m.Class, members)
	}
	return t.named(m.Class, m.Name, "method_declaration", "annotation_type_element_declaration")
}

func (t *tree) placesOfField(f *cf.Field) []place {
	return t.named(f.Class, f.Name, "field_declaration", "constant_declaration", "enum_constant")
}

func (t *tree) placesOfClass(class *cf.Class) []place {
	for _, m := range t.outline(t.sources[class]).members {
		if isClass(m.kind) && slices.Contains(m.names, simple(class.Name)) {
			return t.places(class, []member{m})
		}
	}
	for _, m := range class.Methods {
		if members := t.membersOf(m); len(members) > 0 {
			return t.places(class, members)
		}
	}
	return t.places(class, []member{{}})
}

func (t *tree) named(class *cf.Class, name string, kinds ...string) []place {
	members := slices.DeleteFunc(slices.Clone(t.outline(t.sources[class]).members), func(m member) bool {
		return !slices.Contains(kinds, m.kind) || !slices.Contains(m.names, name)
	})
	if len(members) == 0 {
		return t.placesOfClass(class)
	}
	return t.places(class, members)
}

func (t *tree) places(class *cf.Class, members []member) (all []place) {
	for _, m := range members {
		all = append(all, place{t.sources[class], t.isOld, m.Span})
	}
	return all
}
