package refactoringminer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
	"assay/plugins/sdk"
)

// method is a declaration in one of the trees.
type method struct{ *java.Method }

func (m method) file() string { return m.Class.File.Path }

func (m method) class() string { return m.Class.FullName() }

func (m method) String() string { return m.class() + "." + m.Signature() }

func (m method) firstLine() int {
	if m.Doc != nil {
		return m.Doc.StartLine
	}
	return m.Node.StartLine
}

func (m method) place() lang.Place {
	return lang.Place{File: m.file(), Name: m.Signature(), Line: m.firstLine(), EndLine: m.Node.EndLine}
}

// is reports whether the detector's place is this very declaration.
func (m method) is(p lang.Place) bool {
	name := m.Node.Child("name").StartLine
	return p.File == m.file() && p.Line <= name && name <= p.EndLine && readSignature(p.Name).names(m.Method) &&
		p.EndLine <= m.Node.EndLine
}

// encloses reports whether the place is a method of a class inside this one.
func (m method) encloses(p lang.Place) bool {
	body := m.Body()
	return body != nil && p.File == m.file() &&
		slices.ContainsFunc(m.Class.File.Methods(), func(inner *java.Method) bool {
			return body.Start <= inner.Node.Start && inner.Node.End <= body.End && method{inner}.is(p)
		})
}

func methodsOf(tree *lang.Tree, file string) ([]method, error) {
	f, err := java.NewProject(tree).Parse(file)
	if err != nil {
		return nil, err
	}
	var methods []method
	for _, m := range f.Methods() {
		methods = append(methods, method{m})
	}
	return methods, nil
}

// findTargets returns the task's method in the baseline. There are several only
// if the options name no file, and the project has the class more than once.
func findTargets(baseline *lang.Tree, o options) ([]method, error) {
	files := []string{path.Clean(o.File)}
	if o.File == "" {
		// Any part of the dotted name may be the top-level class.
		parts := strings.Split(o.Class, ".")
		files = slices.DeleteFunc(baseline.PathsIn(java.Language{}), func(file string) bool {
			return !slices.Contains(parts, strings.TrimSuffix(path.Base(file), ".java")) || !isRegular(baseline, file)
		})
		if err := baseline.Err(); err != nil {
			return nil, err
		}
	}
	want := readSignature(o.Method)
	var targets []method
	for _, file := range files {
		found, err := methodsOf(baseline, file)
		if err != nil {
			return nil, fmt.Errorf("read the baseline: %w", err)
		}
		found = slices.DeleteFunc(found, func(m method) bool { return !want.names(m.Method) })
		found = prefer(found, func(m method) bool { return m.class() == o.Class && !m.Class.Local }, o.Line == 0)
		found = prefer(found, func(m method) bool { return m.firstLine() <= o.Line && o.Line <= m.Node.EndLine }, true)
		// The detector's name for an anonymous class starts with the class around it.
		found = prefer(found, func(m method) bool {
			return m.class() == o.Class || (m.Class.Local && strings.HasPrefix(o.Class, m.class()+"."))
		}, true)
		// It also names a class as the patch renamed it, so a file outranks the class.
		if o.File == "" {
			found = slices.DeleteFunc(found, func(m method) bool {
				return m.class() != o.Class && (!m.Class.Local || !strings.HasPrefix(o.Class, m.class()+"."))
			})
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%s has %d methods %s; give the parameter types, or the option line",
				file, len(found), o.Method)
		}
		targets = append(targets, found...)
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("the baseline has no method %s in %s", o.Method, strings.TrimSpace(o.Class+" "+o.File))
	}
	return targets, nil
}

// Find returns the declarations in a tree that the options of this metric would name.
func Find(tree *lang.Tree, m sdk.Method) (found []*java.Method, err error) {
	targets, err := findTargets(tree, options{Class: m.Class, Method: m.Method, File: m.File, Line: m.Line})
	for _, target := range targets {
		found = append(found, target.Method)
	}
	return found, err
}

// isRegular is false for a link, which would repeat a class or lead nowhere.
func isRegular(tree *lang.Tree, file string) bool {
	info, err := fs.Lstat(tree.FS, file)
	return err == nil && info.Mode().IsRegular()
}

// prefer narrows the methods to those that fit, if asked and if any does.
func prefer(methods []method, fits func(method) bool, asked bool) []method {
	if !asked || !slices.ContainsFunc(methods, fits) {
		return methods
	}
	return slices.DeleteFunc(methods, func(m method) bool { return !fits(m) })
}

// leftBehind reports whether the patched tree still has the method's code where
// it was. A body that only hands the call on to delegate does not count. Its
// error wraps [lang.ErrLimit] if the file cannot be searched.
func leftBehind(patched *lang.Tree, target method, delegate string) (bool, error) {
	methods, err := methodsOf(patched, target.file())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return slices.ContainsFunc(methods, func(m method) bool {
		return m.class() == target.class() && m.Signature() == target.Signature() &&
			!m.Class.Local && !target.Class.Local && m.Body() != nil &&
			(m.code() == target.code() || !m.onlyCalls(delegate))
	}), nil
}

// code is the body without its layout.
func (m method) code() string { return strings.Join(strings.Fields(m.Class.File.Code(m.Body())), "") }

func (m method) onlyCalls(name string) bool {
	statements, calls := 0, false
	m.Body().Walk(func(n *syntax.Node) bool {
		if strings.HasSuffix(n.Kind, "_statement") || n.Kind == "local_variable_declaration" {
			statements++
		}
		calls = calls || (n.Kind == "method_invocation" && m.Class.File.Code(n.Child("name")) == name)
		return true
	})
	return statements == 1 && calls
}
