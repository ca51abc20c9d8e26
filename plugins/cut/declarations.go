package cut

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// side is the parent or the commit.
type side int

const (
	before side = iota
	after
)

type kind int

const (
	fileDecl kind = iota
	importDecl
	classDecl
	methodDecl
	fieldDecl
	// blockDecl is an initializer, or anything else that has no name.
	blockDecl
)

// decl is a declaration of a changed file, on both sides. A file or a class is only its header, and has members.
type decl struct {
	kind kind
	// names are those by which code refers to it. An enum's include its constants.
	names []string
	// imported is the qualified name of an import.
	imported string
	// on has nil for a side that lacks it.
	on      [2]*version
	path    string
	file    *decl
	parent  *decl
	members [2][]*decl

	// taken means that it is as in the commit, and opened that only its modifiers are.
	taken, opened bool
	// spliced is the text of a method that is not taken, with the calls of the method extracted from it.
	spliced string
}

// version is a declaration on one side.
type version struct {
	file *java.File
	// class is the one that it is, or else the one that it is in.
	class  *java.Class
	method *java.Method
	node   *syntax.Node
	// code is the node, or the parts of a header.
	code []*syntax.Node
	// gap is the white space before it. Its text has its comments, and ends where its members
	// start. The tail follows those.
	gap, text, tail string
	// start is the offset of text.
	start int
	uses  *uses
}

func (d *decl) added() bool   { return d != nil && d.on[before] == nil }
func (d *decl) removed() bool { return d != nil && d.on[after] == nil }

func (d *decl) changed() bool {
	old, now := d.on[before], d.on[after]
	return old == nil || now == nil || old.tokens(old.code...) != now.tokens(now.code...)
}

// any returns the commit's version, or else the parent's.
func (d *decl) any() *version { return cmp.Or(d.on[after], d.on[before]) }

func (d *decl) allMembers() []*decl { return slices.Concat(d.members[before], d.members[after]) }

// constructs reports whether it is a constructor or an initializer.
func (d *decl) constructs() bool {
	return d.kind == blockDecl || d.kind == methodDecl && d.names[0] == java.Constructor
}

func (v *version) tokens(nodes ...*syntax.Node) string {
	var words []string
	for _, n := range nodes {
		words = append(words, v.file.Tokens(n))
	}
	return strings.Join(words, " ")
}

// isAllHeader is true for a class with no place for members, such as an enum that has only constants.
func (v *version) isAllHeader() bool { return v.tail == "" }

func (v *version) has(modifier string) bool { return java.HasModifier(v.node, modifier) }

func (v *version) annotated(name string) bool { return v.file.Annotations(v.node)[name] != nil }

// commit is the declarations of a commit's Java files.
type commit struct {
	change *lang.Change
	files  []*decl
	decls  []*decl
	// classes has both sides' classes.
	classes map[*java.Class]*decl
	named   map[string][]*decl
	// next and previous pair a removed declaration with the added one that it became.
	next, previous map[*decl]*decl

	// source is the method that the task names, and made the extracted or moved one.
	source, made *decl
	// moved is the method that the refactoring moves, and destination the class that gains one.
	moved, destination *decl
	// grew is set whenever a declaration is taken.
	grew bool
}

func readCommit(change *lang.Change) (*commit, error) {
	c := &commit{
		change: change, classes: map[*java.Class]*decl{}, named: map[string][]*decl{},
		next: map[*decl]*decl{}, previous: map[*decl]*decl{},
	}
	patch := java.NewPatch(change)
	for _, name := range patch.ChangedFiles() {
		root := &decl{kind: fileDecl, path: name}
		root.file = root
		for s, f := range []*java.File{patch.Before.File(name), patch.After.File(name)} {
			if patch.Unread[name] {
				return nil, fmt.Errorf("%s cannot be parsed", name)
			} else if f != nil {
				c.readFile(root, side(s), f)
			}
		}
		if root.any() != nil {
			c.files = append(c.files, root)
		}
	}
	for _, p := range change.Match().Pairs {
		if p.Before == nil || p.After == nil {
			continue
		}
		old, now := c.of(before, p.Before), c.of(after, p.After)
		if old.removed() && now.added() && old.kind == now.kind {
			c.next[old], c.previous[now] = now, old
		}
	}
	return c, nil
}

func (c *commit) readFile(root *decl, s side, f *java.File) {
	v, members, end := &version{file: f, node: f.Root}, f.Root.Children, 0
	if pkg := java.OfKind(f.Root, "package_declaration"); pkg != nil {
		v.code, members, end = []*syntax.Node{pkg}, members[slices.Index(members, pkg)+1:], pkg.End
	}
	v.text, root.on[s] = string(f.Text[:end]), v
	v.tail = string(f.Text[c.readMembers(root, s, members, end):])
}

// readMembers reads the nodes that follow an offset, and returns where the last declaration ends.
func (c *commit) readMembers(parent *decl, s side, nodes []*syntax.Node, from int) int {
	f, seen := parent.on[s].file, map[string]int{}
	earlier := map[string]*decl{}
	if s == after {
		for _, d := range parent.members[before] {
			earlier[numbered(seen, d.key(before))] = d
		}
		clear(seen)
	}
	for i, n := range nodes {
		if !n.Named || java.IsComment(n) {
			continue
		}
		end := n.End
		if i+1 < len(nodes) && java.IsComment(nodes[i+1]) && nodes[i+1].StartLine == n.EndLine {
			end = nodes[i+1].End
		}
		text := f.Text[from:end]
		start := end - len(bytes.TrimLeft(text, " \t\n"))
		v := &version{
			file: f, class: parent.on[s].class, node: n, code: []*syntax.Node{n},
			gap: string(f.Text[from:start]), text: string(f.Text[start:end]), start: start,
		}
		d := describe(v, s)
		if same := earlier[numbered(seen, d.key(s))]; same != nil {
			same.on[s], d = v, same
		} else {
			d.file, d.parent, c.decls = parent.file, parent, append(c.decls, d)
		}
		parent.members[s] = append(parent.members[s], d)
		if d.kind == classDecl {
			c.readClass(d, s, end)
		}
		for _, name := range d.names {
			if !slices.Contains(c.named[name], d) {
				c.named[name] = append(c.named[name], d)
			}
		}
		from = end
	}
	return from
}

// numbered tells apart declarations of one key, such as initializers.
func numbered(seen map[string]int, key string) string {
	seen[key]++
	return fmt.Sprint(key, " ", seen[key])
}

func (d *decl) key(s side) string {
	switch v := d.on[s]; d.kind {
	case importDecl:
		return v.tokens(v.node)
	case methodDecl:
		return v.method.Signature()
	case classDecl:
		return "class " + d.names[0]
	default:
		return fmt.Sprint(v.node.Kind, d.names)
	}
}

// describe makes a declaration that is only on one side so far.
func describe(v *version, s side) *decl {
	d, n := &decl{kind: blockDecl}, v.node
	d.on[s] = v
	if i := slices.IndexFunc(v.file.Classes, func(k *java.Class) bool { return k.Node == n }); i >= 0 {
		v.class = v.file.Classes[i]
		d.kind, d.names = classDecl, []string{v.class.Name}
	} else if n.Kind == "import_declaration" {
		d.kind = importDecl
		for _, part := range java.Parts(n) {
			d.imported = strings.TrimPrefix(d.imported+"."+v.file.TypeName(part), ".")
		}
	} else if v.class == nil {
		return d
	} else if i := slices.IndexFunc(v.class.Methods, func(m *java.Method) bool { return m.Node == n }); i >= 0 {
		v.method = v.class.Methods[i]
		d.kind, d.names = methodDecl, []string{v.method.Name}
	} else {
		for _, name := range slices.Sorted(maps.Keys(v.class.Fields)) {
			if v.class.Fields[name].Declaration == n {
				d.kind, d.names = fieldDecl, append(d.names, name)
			}
		}
	}
	return d
}

// readClass splits a class into its header and members. An enum's constants are
// in its header, and so is all of an annotation type.
func (c *commit) readClass(d *decl, s side, end int) {
	v := d.on[s]
	c.classes[v.class] = d
	body := v.node.Child("body")
	if body == nil || v.node.Kind == "annotation_type_declaration" {
		return
	}
	v.code = slices.DeleteFunc(slices.Clone(v.node.Children), func(n *syntax.Node) bool { return n == body })
	members := body.Children
	if v.node.Kind == "enum_declaration" {
		for _, n := range members {
			if n.Kind == "enum_constant" {
				v.code, d.names = append(v.code, n), append(d.names, v.file.Code(n.Child("name")))
			}
		}
		rest := java.OfKind(body, "enum_body_declarations")
		if rest == nil {
			return
		}
		members = rest.Children
		v.code = append(v.code, members[0])
	}
	opening := members[0].End
	v.text = string(v.file.Text[v.start:opening])
	v.tail = string(v.file.Text[c.readMembers(d, s, members[1:], opening):end])
}

// at returns the innermost declaration that has a line, counting its comments, or nil.
func (c *commit) at(s side, file string, line int) (found *decl) {
	for _, d := range c.decls {
		v := d.on[s]
		if v == nil || d.file.path != file {
			continue
		}
		first := v.node.StartLine - bytes.Count(v.file.Text[v.start:v.node.Start], []byte("\n"))
		if first <= line && line <= v.node.EndLine && (found == nil || v.node.Start > found.on[s].node.Start) {
			found = d
		}
	}
	return found
}

// of returns the declaration that a symbol is, or nil for one inside code.
func (c *commit) of(s side, symbol *lang.Symbol) *decl {
	d := c.at(s, symbol.File.Path, symbol.Start)
	if d == nil || !slices.Contains(d.names, symbol.Name) && !slices.Contains(d.names, java.Constructor) {
		return nil
	}
	return d
}
