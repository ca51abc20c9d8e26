package refactoringminer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// method is a declaration in one of the trees.
type method struct {
	java.Method
	file string
	src  []byte
}

func (m method) String() string { return m.Class + "." + m.Signature() }

func (m method) firstLine() int {
	if m.Doc != nil {
		return m.Doc.StartLine
	}
	return m.Node.StartLine
}

// is reports whether the detector's location is this very declaration.
func (m method) is(l location) bool {
	name := m.Node.Child("name").StartLine
	return l.File == m.file && l.StartLine <= name && name <= l.EndLine && readSignature(l.Element).names(m.Method) &&
		l.EndLine <= m.Node.EndLine
}

// encloses reports whether the location is a method of a class inside this one.
func (m method) encloses(l location) bool {
	body := m.Node.Child("body")
	return body != nil && l.File == m.file &&
		slices.ContainsFunc(java.Methods(body, m.src), func(inner java.Method) bool {
			return method{Method: inner, file: m.file}.is(l)
		})
}

func methodsOf(ctx context.Context, root *os.Root, file string) ([]method, error) {
	tree, src, err := java.ParseFile(ctx, root, file)
	if err != nil {
		return nil, err
	}
	var methods []method
	for _, m := range java.Methods(tree, src) {
		methods = append(methods, method{m, file, src})
	}
	return methods, nil
}

// findTargets returns the task's method in the baseline. There are several only
// if the options name no file, and the project has the class more than once.
func findTargets(ctx context.Context, baseline *os.Root, o options) ([]method, error) {
	files := []string{path.Clean(o.File)}
	if o.File == "" {
		var err error
		if files, err = filesNamedAfter(baseline, o.Class); err != nil {
			return nil, err
		}
	}
	want := readSignature(o.Method)
	var targets []method
	for _, file := range files {
		found, err := methodsOf(ctx, baseline, file)
		if err != nil {
			return nil, fmt.Errorf("read the baseline: %w", err)
		}
		found = slices.DeleteFunc(found, func(m method) bool { return !want.names(m.Method) })
		found = prefer(found, func(m method) bool { return m.Class == o.Class && !m.Local }, o.Line == 0)
		found = prefer(found, func(m method) bool { return m.firstLine() <= o.Line && o.Line <= m.Node.EndLine }, true)
		// The detector's name for an anonymous class starts with the class around it.
		found = prefer(found, func(m method) bool {
			return m.Class == o.Class || (m.Local && strings.HasPrefix(o.Class, m.Class+"."))
		}, true)
		// It also names a class as the patch renamed it, so a file outranks the class.
		if o.File == "" {
			found = slices.DeleteFunc(found, func(m method) bool {
				return m.Class != o.Class && (!m.Local || !strings.HasPrefix(o.Class, m.Class+"."))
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

// prefer narrows the methods to those that fit, if asked and if any does.
func prefer(methods []method, fits func(method) bool, asked bool) []method {
	if !asked || !slices.ContainsFunc(methods, fits) {
		return methods
	}
	return slices.DeleteFunc(methods, func(m method) bool { return !fits(m) })
}

// filesNamedAfter lists the files that may declare a class: any part of its
// dotted name may be the top-level class.
func filesNamedAfter(root *os.Root, class string) ([]string, error) {
	parts := strings.Split(class, ".")
	var files []string
	err := fs.WalkDir(root.FS(), ".", func(file string, d fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(path.Base(file), ".java"); ok && err == nil && d.Type().IsRegular() &&
			slices.Contains(parts, name) {
			files = append(files, file)
		}
		return err
	})
	return files, err
}

// leftBehind reports whether the patched tree still has the method's code where
// it was. A body that only hands the call on to delegate does not count. Its
// error wraps [lang.ErrLimit] if the file cannot be searched.
func leftBehind(ctx context.Context, patched *os.Root, target method, delegate string) (bool, error) {
	methods, err := methodsOf(ctx, patched, target.file)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return slices.ContainsFunc(methods, func(m method) bool {
		return m.Class == target.Class && m.Signature() == target.Signature() && !m.Local && !target.Local &&
			m.Node.Child("body") != nil && (m.code() == target.code() || !m.onlyCalls(delegate))
	}), nil
}

// code is the body without its layout.
func (m method) code() string {
	body := m.Node.Child("body")
	if body == nil {
		return ""
	}
	return strings.Join(strings.Fields(body.Text(m.src)), "")
}

func (m method) onlyCalls(name string) bool {
	statements, calls := 0, false
	m.Node.Child("body").Walk(func(n *syntax.Node) bool {
		if strings.HasSuffix(n.Kind, "_statement") || n.Kind == "local_variable_declaration" {
			statements++
		}
		calls = calls || (n.Kind == "method_invocation" && n.Child("name").Text(m.src) == name)
		return true
	})
	return statements == 1 && calls
}
