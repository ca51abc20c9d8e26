package java

import (
	"slices"
	"strings"

	"assay/plugins/lang"
)

// SimpleName is the last part of a dotted name.
func SimpleName(dotted string) string { return lang.LastName(dotted) }

func qualify(owner, name string) string { return strings.TrimPrefix(owner+"."+name, ".") }

// Imports are qualified names, which may end in ".*".
type Imports []string

// Owners returns the packages or classes from which a name is imported by name, and those that are imported whole.
func (imports Imports) Owners(name string) (byName, whole []string) {
	for _, imported := range imports {
		if owner, ok := strings.CutSuffix(imported, "."+name); ok {
			byName = append(byName, owner)
		} else if owner, ok := strings.CutSuffix(imported, ".*"); ok {
			whole = append(whole, owner)
		}
	}
	return byName, whole
}

// ImportsFrom reports whether the file imports anything from a package, or from one below it.
func (f *File) ImportsFrom(pkg string) bool {
	under := func(imported string) bool { return strings.HasPrefix(imported, pkg+".") }
	return slices.ContainsFunc(f.Imports, under) || slices.ContainsFunc(f.StaticImports, under)
}

// Resolve returns the class that a name means inside a class, or at the top of the
// file if that is nil. It returns nil for a library's class.
func (f *File) Resolve(name string, inside *Class) *Class {
	head, rest, _ := strings.Cut(name, ".")
	var c *Class
	for k := inside; k != nil && c == nil; k = k.Outer {
		c = k.Nested(head)
	}
	if c == nil {
		c = f.resolveSimple(head)
	}
	if rest == "" {
		return c
	} else if c == nil {
		return f.Project.Class(name, f.Path)
	}
	for inner := range strings.SplitSeq(rest, ".") {
		c = c.Nested(inner)
	}
	return c
}

// resolveSimple looks in the compiler's order: the file, imports by name, the package, imports of whole packages.
func (f *File) resolveSimple(name string) *Class {
	if c, known := f.resolved[name]; known {
		return c
	}
	c := f.TopLevel(name)
	f.resolved[name] = c // Imports may lead back here.
	owners, whole := slices.Concat(f.Imports, f.StaticImports).Owners(name)
	if len(owners) == 0 {
		owners = append([]string{f.Package}, whole...)
	}
	for _, owner := range owners {
		if c == nil {
			c = f.Project.Class(qualify(owner, name), f.Path)
		}
	}
	f.resolved[name] = c
	return c
}

// StaticOwners lists the project's classes from which static imports may bring a name.
func (f *File) StaticOwners(name string) []*Class {
	classes, known := f.staticOwners[name]
	if known {
		return classes
	}
	owners, whole := f.StaticImports.Owners(name)
	if len(owners) == 0 {
		owners = whole
	}
	for _, owner := range owners {
		if c := f.Project.Class(owner, f.Path); c != nil {
			classes = append(classes, c)
		}
	}
	f.staticOwners[name] = classes
	return classes
}
