package explain

import (
	"maps"
	"path"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/lang"
)

// tree is the classes of one side of a comparison.
type tree struct {
	*version
	*cf.Hierarchy
	other *tree
	isOld bool
	// own has the classes of the sources that are compared. loaded has those too that were read to find subclasses.
	own, loaded map[string]*cf.Class
	sources     map[*cf.Class]string
	bySource    map[string][]*cf.Class
	classPath   []string

	descendants map[string][]string
	loud        map[string]bool
	fileNames   map[string][]string
	outlines    map[string]*outline
}

func (r *reader) newTree(v *version) *tree {
	t := &tree{
		version: v, own: map[string]*cf.Class{}, loaded: map[string]*cf.Class{}, sources: map[*cf.Class]string{},
		bySource: map[string][]*cf.Class{}, descendants: map[string][]string{}, loud: map[string]bool{},
		outlines: map[string]*outline{},
	}
	t.Hierarchy = cf.NewHierarchy(func(name string) *cf.Class {
		// The class path may still have a class that this side deletes.
		if t.loaded[name] != nil || t.other.own[name] != nil {
			return t.loaded[name]
		}
		return r.library.Find(name, r.compiler.JDK(), t.classPath)
	})
	return t
}

// load reads the classes of a source. It says what is wrong if they cannot all be used.
func (t *tree) load(source string) (classes []*cf.Class, problem string) {
	// A source that the build generates is in neither tree.
	_, isChanged := t.changed[source]
	isAbsent := t.file(source) == nil && (isChanged || t.other.file(source) != nil)
	if known, isLoaded := t.bySource[source]; isLoaded || isAbsent {
		return known, ""
	}
	for _, file := range t.classes.ClassFiles(source) {
		switch c, err := cf.ReadFile(file); {
		case err != nil:
			problem = "its class " + path.Base(file) + " cannot be read"
		case t.loaded[c.Name] != nil:
			problem = "another file has a class " + dotted(c.Name) + " too"
		default:
			classes, t.loaded[c.Name], t.sources[c] = append(classes, c), c, source
		}
	}
	if t.bySource[source] = classes; len(classes) > 0 {
		for _, place := range t.classes.ClassPath(source) {
			if !slices.Contains(t.classPath, place) {
				t.classPath = append(t.classPath, place)
			}
		}
	}
	return classes, problem
}

// declared lists the own classes that are compared member by member.
func (t *tree) declared() (classes []*cf.Class) {
	for _, name := range slices.Sorted(maps.Keys(t.own)) {
		if c := t.own[name]; !c.Is(cf.Synthetic) && !t.isInPlace(name) {
			classes = append(classes, c)
		}
	}
	return classes
}

// isInPlace reports whether a class is anonymous, and the other side's of its number may be another.
func (t *tree) isInPlace(name string) bool {
	c, twin := t.own[name], t.other.own[name]
	if c == nil || !c.Anonymous || c.Is(cf.Synthetic) {
		return false
	}
	outer, _, _ := strings.Cut(c.Enclosing, ".")
	return twin == nil || !twin.Anonymous || twin.Is(cf.Synthetic) ||
		!slices.Equal(t.frameOf(c), t.other.frameOf(twin)) || len(outer) < len(name) && t.isInPlace(outer)
}

// frameOf describes where an anonymous class is, and how it is tied to the code around it.
func (t *tree) frameOf(c *cf.Class) []string {
	parts := append([]string{c.Super}, c.Interfaces...)
	for _, sibling := range t.bySource[t.sources[c]] {
		if sibling.Anonymous && sibling.Enclosing == c.Enclosing {
			parts = append(parts, c.Enclosing+sibling.Name)
		}
	}
	for _, f := range c.Fields {
		if f.Is(cf.Synthetic) && !f.Is(cf.Static) {
			parts = append(parts, f.Name+f.Descriptor)
		}
	}
	for _, m := range c.Methods {
		if m.Name == cf.Constructor {
			parts = append(parts, m.Descriptor)
		}
	}
	slices.Sort(parts)
	return parts
}

// twin returns the same method on the other side, or nil.
func (t *tree) twin(m *cf.Method) *cf.Method {
	twin := t.other.Class(m.Class.Name).Method(m.Name, m.Descriptor)
	if twin == nil || m.IsGlue() || twin.IsGlue() || twin.Is(cf.Static) != m.Is(cf.Static) ||
		t.isInPlace(m.Class.Name) {
		return nil
	}
	return twin
}

// subclasses lists all the product's classes that extend or implement one, at any distance.
func (t *tree) subclasses(class string) []string {
	if _, known := t.descendants[class]; !known {
		var found []string
		for next := []string{class}; len(next) > 0; next = next[1:] {
			for _, f := range t.mentioning(simple(next[0])) {
				if !isCompiled(f.Path) || !mayExtend(f, next[0]) {
					continue
				}
				classes, _ := t.load(f.Path)
				for _, c := range classes {
					if (c.Super == next[0] || slices.Contains(c.Interfaces, next[0])) &&
						!slices.Contains(found, c.Name) {
						found = append(found, c.Name)
						if !c.Anonymous && !c.Is(cf.Final) {
							next = append(next, c.Name)
						}
					}
				}
			}
		}
		t.descendants[class] = found
	}
	return t.descendants[class]
}

// mayExtend is false only for a file that declares no subtype of a class, in Java or another language.
func mayExtend(f *lang.File, class string) bool {
	if !isCompiled(f.Path) {
		return lang.IsCode(f.Path)
	}
	texts := tokens(f)
	for i, text := range texts {
		// The lexer keeps outer.new in one word.
		keyword := lang.LastName(text)
		if (keyword == "extends" || keyword == "implements" || keyword == "new" || keyword == "enum") &&
			namesBeforeBody(texts[i+1:], simple(class)) {
			return true
		}
	}
	return false
}

// namesBeforeBody reports whether tokens have a name, outside brackets, and then the brace of a body.
func namesBeforeBody(texts []string, name string) bool {
	depth, isNamed := 0, false
	for _, text := range texts {
		switch {
		case text == "(":
			depth++
		case depth > 0:
			if text == ")" {
				depth--
			}
		case text == "{", text == ";", text == ")":
			return isNamed && text == "{"
		case strings.HasSuffix(text, name):
			isNamed = true
		}
	}
	return false
}

// isOverridden reports whether a virtual call of a method may run another in the product.
func (t *tree) isOverridden(m *cf.Method) bool {
	if !m.IsVirtual() || m.Is(cf.Final) || m.Class.Is(cf.Final) || m.Class.Anonymous {
		return false
	}
	family := append([]string{m.Class.Name}, t.subclasses(m.Class.Name)...)
	for _, class := range family {
		found := t.Method(cf.Ref{Class: class, Name: m.Name, Descriptor: m.Descriptor})
		if found == nil || found.Ref() != m.Ref() || m.Class.Is(cf.Interface) && t.Missing(class) != "" {
			return true
		}
		// Nothing is known of a file that the build leaves out.
		for _, f := range t.mentioning(simple(class)) {
			if f.Mentions(m.Name) && len(t.bySource[f.Path]) == 0 && mayExtend(f, class) {
				return true
			}
		}
	}
	return false
}

// isInProduct tells the project's classes from those of libraries.
func (t *tree) isInProduct(class string) bool {
	if t.fileNames == nil {
		t.fileNames = map[string][]string{}
		for _, name := range t.product() {
			t.fileNames[path.Base(name)] = append(t.fileNames[path.Base(name)], "/"+name)
		}
	}
	outer, _, _ := strings.Cut(class, "$")
	file := "/" + outer + ".java"
	return t.loaded[class] != nil ||
		slices.ContainsFunc(
			t.fileNames[path.Base(file)],
			func(name string) bool { return strings.HasSuffix(name, file) },
		)
}

func dotted(class string) string { return strings.ReplaceAll(class, "/", ".") }

// simple is the name that a class has in its declaration.
func simple(class string) string {
	name := class[strings.LastIndexAny(class, "/$")+1:]
	if local := strings.TrimLeft(name, "0123456789"); local != "" {
		return local
	} else if name == "" {
		return path.Base(class)
	}
	return name
}

const visible = cf.Public | cf.Protected

// isExposed reports whether code outside the project can name a member. It may be inherited by a public class.
func (t *tree) isExposed(m *cf.Member) bool {
	if !m.Is(visible) || m.Class.Anonymous {
		return false
	}
	return m.Class.Is(visible) || m.Name != cf.Constructor &&
		slices.ContainsFunc(t.subclasses(m.Class.Name), func(name string) bool { return t.loaded[name].Is(visible) })
}
