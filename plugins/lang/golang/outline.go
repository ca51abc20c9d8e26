package golang

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strconv"

	"assay/plugins/lang"
)

// Outline has what is declared outside functions. A method belongs to its
// receiver's type. A struct's fields and an interface's methods are that type's variables.
func (Language) Outline(text []byte) lang.Outline {
	files := token.NewFileSet()
	const mode = parser.ParseComments | parser.SkipObjectResolution | parser.AllErrors
	file, err := parser.ParseFile(files, "", text, mode)
	if !file.Package.IsValid() {
		// Without a package clause, the parser gives up at once.
		file, _ = parser.ParseFile(files, "", "package _;"+string(text), mode)
	}
	o := outliner{file: files.File(file.FileStart), Outline: lang.Outline{Broken: err != nil}}
	if file.Name.Name != "_" && file.Package.IsValid() {
		o.bind(lang.Everything, ownPackage, file.Name)
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			o.define(d.Name, receiverType(d), lang.Function, d, d.Doc)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				o.addSpec(d, spec)
			}
		}
	}
	return o.Outline
}

// OutlineFile implements [lang.FileOutliner].
func (l Language) OutlineFile(f *lang.File) lang.Outline { return l.Outline(f.Text) }

type outliner struct {
	lang.Outline
	file *token.File
}

func (o *outliner) addSpec(declaration *ast.GenDecl, spec ast.Spec) {
	// Outside parentheses, the keyword and the comment are the declaration's.
	var whole ast.Node = spec
	var doc *ast.CommentGroup
	if !declaration.Lparen.IsValid() {
		whole, doc = declaration, declaration.Doc
	}
	switch s := spec.(type) {
	case *ast.ImportSpec:
		if imported, err := strconv.Unquote(s.Path.Value); err == nil {
			o.Imports = append(o.Imports, imported)
			o.bind(importName(s, imported), imported, whole)
		}
	case *ast.ValueSpec:
		for _, name := range s.Names {
			o.define(name, "", lang.Variable, whole, cmp.Or(s.Doc, doc))
		}
	case *ast.TypeSpec:
		o.define(s.Name, "", lang.Class, whole, cmp.Or(s.Doc, doc))
		for _, member := range members(s.Type) {
			for _, name := range member.Names {
				o.define(name, s.Name.Name, lang.Variable, member, member.Doc)
			}
		}
	}
}

// importName takes the path's last part for the package's name, which is only a convention.
func importName(spec *ast.ImportSpec, imported string) string {
	switch {
	case spec.Name == nil:
		return path.Base(imported)
	case spec.Name.Name == ".":
		return lang.Everything
	}
	return spec.Name.Name
}

func (o *outliner) bind(name, target string, at ast.Node) {
	lines := lang.Span{Start: o.line(at.Pos()), End: o.line(max(at.Pos(), at.End()-1))}
	o.Bindings = append(o.Bindings, lang.Binding{Name: name, Target: target, Span: lines})
}

func members(of ast.Expr) []*ast.Field {
	switch t := of.(type) {
	case *ast.StructType:
		return t.Fields.List
	case *ast.InterfaceType:
		return t.Methods.List
	}
	return nil
}

// receiverType returns the first name in a method's receiver type, as in *List[T], or "".
func receiverType(f *ast.FuncDecl) string {
	if f.Recv == nil || len(f.Recv.List) == 0 {
		return ""
	}
	for n := range ast.Preorder(f.Recv.List[0].Type) {
		if name, isName := n.(*ast.Ident); isName {
			return name.Name
		}
	}
	return ""
}

func (o *outliner) define(name *ast.Ident, owner string, kind lang.Kind, whole ast.Node, doc *ast.CommentGroup) {
	// The parser also writes _ for a name that is missing.
	if name.Name == "_" {
		return
	}
	d := lang.Definition{Name: name.Name, Owner: owner, Kind: kind}
	// In a broken file, a node may have no end.
	d.Start, d.End = o.line(whole.Pos()), o.line(max(whole.End(), name.End())-1)
	d.Lead = d.Start
	if doc != nil {
		d.Lead = o.line(doc.Pos())
	}
	o.Definitions = append(o.Definitions, d)
}

// line ignores //line comments, which point into other files.
func (o *outliner) line(at token.Pos) int { return o.file.PositionFor(at, false).Line }
