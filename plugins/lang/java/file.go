package java

import "assay/plugins/lang/syntax"

// File is a parsed file of a [Project]. Its tree may have broken nodes.
type File struct {
	Project *Project
	Path    string
	Text    []byte
	Root    *syntax.Node
	// IsTest is [IsTest] of its path.
	IsTest bool

	Package                string
	Imports, StaticImports Imports
	// Classes are in source order, outer before inner. Those that are declared in code are left out.
	Classes []*Class

	// resolved caches what simple names mean at the top of the file.
	resolved map[string]*Class
	// staticOwners caches [File.StaticOwners].
	staticOwners map[string][]*Class
}

func newFile(p *Project, path string, text []byte, root *syntax.Node) *File {
	f := &File{Project: p, Path: path, Text: text, Root: root, IsTest: IsTest(path)}
	f.resolved, f.staticOwners = map[string]*Class{}, map[string][]*Class{}
	f.Package = declaredName(OfKind(root, "package_declaration"), text)
	for _, n := range root.Children {
		if isNamedClass(n) {
			f.list(f.newClass(n, nil, false))
		} else if n.Kind == "import_declaration" {
			f.addImport(n)
		}
	}
	return f
}

func (f *File) list(c *Class) {
	f.Classes = append(f.Classes, c)
	for _, nested := range c.nested {
		f.list(nested)
	}
}

func (f *File) addImport(n *syntax.Node) {
	name := declaredName(n, f.Text)
	if OfKind(n, "asterisk") != nil {
		name += ".*"
	}
	if OfKind(n, "static") != nil {
		f.StaticImports = append(f.StaticImports, name)
	} else {
		f.Imports = append(f.Imports, name)
	}
}

// TopLevel returns the file's top-level class of a name, or nil.
func (f *File) TopLevel(name string) *Class {
	for _, c := range f.Classes {
		if c.Outer == nil && c.Name == name {
			return c
		}
	}
	return nil
}
