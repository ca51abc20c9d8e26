package replay

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"assay/plugins/lang/java"
)

// home is a class that gets code.
type home struct {
	*draft
	class *java.Class
	name  string
}

func (w *work) homeOf(c *java.Class) home { return home{w.draft(c.File), c, c.Name} }

// developersHome is the class that has the method in the commit. If the parent lacks it, it is made empty.
func (w *work) developersHome() (home, error) {
	made, own := w.Made.Class, w.Source.Class
	if c := w.project.Class(made.FullName(), made.File.Path); c != nil && !made.Local {
		if c == own || w.isMove() && isKin(c, own) {
			return home{}, errors.New("it would stay in its own line of inheritance")
		}
		return w.homeOf(c), nil
	}
	if !w.isMove() {
		return home{}, errors.New("it would be in a new class, which the published rule may overlook")
	} else if made.Local || made.Outer != nil {
		return home{}, errors.New("it would be in a nested class that only the commit has")
	}
	// A test finds its resources by its package, and only the commit may have a new module's build.
	folder, pkg := path.Dir(made.File.Path), made.File.Package
	if isTest(w.Source) || rootOf(made.File) != rootOf(own.File) {
		folder, pkg = path.Dir(own.File.Path), own.File.Package
	}
	if w.isTaken(folder, made.Name) {
		return home{}, errors.New("it would be in a class whose name is taken")
	}
	return w.newHome(folder, pkg, made.Name), nil
}

func isKin(a, b *java.Class) bool {
	return slices.Contains(a.Lineage(), b) || slices.Contains(b.Lineage(), a)
}

// neighbours lists a few other classes of the source's folder, utility classes first. Those
// that run code when they are first used come last, since they may now do so at another time.
func (w *work) neighbours() []*java.Class {
	const most = 3
	files := slices.DeleteFunc(w.project.Tree.PathsIn(java.Language{}), func(name string) bool {
		return path.Dir(name) != path.Dir(w.from.Path) || name == w.from.Path
	})
	rank := func(name string) int {
		if utilityName.MatchString(name) {
			return 0
		}
		return 1
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	var quiet, others []*java.Class
	for _, name := range files {
		switch f := w.project.File(name); {
		case f == nil || len(f.Classes) == 0 || f.Classes[0].Node.Kind != "class_declaration":
		case slices.ContainsFunc(f.Classes[0].Lineage(), runsAtFirstUse):
			others = append(others, f.Classes[0])
		default:
			quiet = append(quiet, f.Classes[0])
		}
		if len(quiet) == most {
			break
		}
	}
	all := slices.Concat(quiet, others)
	return all[:min(len(all), most)]
}

var utilityName = regexp.MustCompile(`(Util|Helper|Support)s?\.java$`)

func runsAtFirstUse(c *java.Class) bool {
	for _, f := range c.Fields {
		if f.Is("static") && f.Value != nil && find(f.Value, isValue) != nil {
			return true
		}
	}
	return c.Initializers != nil
}

func (w *work) isMove() bool { return strings.HasPrefix(w.Type, "Move") }

func (w *work) isTaken(folder, name string) bool {
	return w.project.Tree.File(path.Join(folder, name+".java")) != nil ||
		w.from.Resolve(name, w.Source.Class) != nil || w.draft(w.from.File).importOf(name) != ""
}

// spareHome is a new class beside the source's. A runner finds a test class by the start or the end of its name.
func (w *work) spareHome() home {
	folder, stem := path.Dir(w.from.Path), strings.TrimSuffix(path.Base(w.from.Path), ".java")
	start, end := stem, "Support"
	if isTest(w.Source) && w.isMove() {
		start, end = stem, ""
		for _, suffix := range []string{"TestCase", "Tests", "Test", "IT"} {
			if rest, ok := strings.CutSuffix(stem, suffix); ok {
				start, end = rest, suffix
			}
		}
		start += capitalise(strings.TrimPrefix(w.Made.Name, "test"))
	} else if w.from.IsTest {
		start = strings.TrimPrefix(start, "Test")
	}
	name := start + end
	for n := 2; w.isTaken(folder, name); n++ {
		name = fmt.Sprint(start, n, end)
	}
	return w.newHome(folder, w.from.Package, name)
}

// newHome makes a file with an empty class, under the licence header of the source's.
func (w *work) newHome(folder, pkg, name string) home {
	text, file := "", path.Join(folder, name+".java")
	if declaration := java.OfKind(w.from.Root, "package_declaration"); declaration != nil && pkg != "" {
		text = string(w.from.Text[:declaration.Start]) + "package " + pkg + ";\n\n"
	}
	text += "public final class " + name + " {\n}\n"
	f, err := java.NewProject(w.project.Tree.Beside(fstest.MapFS{file: {Data: []byte(text)}})).Parse(file)
	if err != nil || len(f.Classes) == 0 {
		w.refuse("the class %s cannot be made", name)
		return w.homeOf(w.Source.Class)
	}
	f.Project = w.project
	w.draft(f).isNew = true
	return w.homeOf(f.Classes[0])
}

// stepIn is the unit of indentation in a home.
func (w *work) stepIn(h home) string {
	if h.isNew {
		return w.from.step()
	}
	return h.step()
}

// addMember puts a member, whose later lines are indented for no class, at the end of a home.
func (w *work) addMember(h home, text string) {
	body, indent := h.class.Node.Child("body"), h.indentOf(h.class.Node)+w.stepIn(h)
	text = "\n\n" + indent + reindent(text, "", indent)
	if body.Kind == "enum_body" && java.OfKind(body, "enum_body_declarations") == nil {
		text = ";" + text
	}
	h.add(insert(body.Children[len(body.Children)-2].End, text))
}

// addStatic is [work.addMember] for a static method.
func (w *work) addStatic(h home, text string) {
	if h.class.IsInner() || h.class.Node.Kind == "annotation_type_declaration" {
		w.refuse("no static method can be declared")
	} else if h.isNew {
		w.addMember(h, "private "+h.name+"() {\n}")
	}
	w.addMember(h, text)
}

// clashes reports whether a call of a name with some number of arguments may mean a method that is there already.
func (w *work) clashes(h home, name string, count int) bool {
	if h.isNew {
		return false
	}
	for c := h.class; c != nil; c = c.Outer {
		// A method hides all of its name in the classes around its own.
		if all := c.Overloads(name); c != h.class && all != nil ||
			slices.ContainsFunc(all, func(m *java.Method) bool { return takes(m, count) }) {
			return true
		}
	}
	// It also hides those that are imported, or overloads those of a library's superclass.
	return h.importOf(name) != "" || h.class.Overloads(name) == nil && h.has(h.class.Node, name) &&
		slices.ContainsFunc(h.callsNamed(name, h.class.Node), isBare)
}

// rootOf is the folder in which a file's package starts.
func rootOf(f *java.File) string {
	return strings.TrimSuffix(path.Dir(f.Path), strings.ReplaceAll(f.Package, ".", "/"))
}

// sees reports whether the build is known to give a home what a file imports under some name. The class is nil
// for a library's.
func (w *work) sees(h home, from *java.File, imported string, c *java.Class) bool {
	root := rootOf(h.File)
	isProductOf := func(f *java.File) bool {
		return strings.Replace(root, "src/test/", "src/main/", 1) == rootOf(f)
	}
	if root == rootOf(from) || isProductOf(from) || strings.HasPrefix(imported, "java.") ||
		c != nil && (root == rootOf(c.File) || isProductOf(c.File)) {
		return true
	}
	return slices.ContainsFunc(w.project.Tree.PathsIn(java.Language{}), func(name string) bool {
		if !strings.HasPrefix(name, root) {
			return false
		}
		f := w.project.Tree.File(name)
		return f != nil && strings.Contains(string(f.Text), imported)
	})
}
