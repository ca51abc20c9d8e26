package explain

import (
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lazy"
)

var (
	calledByJVM = []string{
		"readObject", "writeObject", "readObjectNoData", "readResolve", "writeReplace", "main", "premain", "agentmain",
	}
	// lookUps find a member by its name.
	lookUps = []string{
		"getMethod", "getDeclaredMethod", "getMethods", "getDeclaredMethods", "getField", "getDeclaredField",
		"findVirtual", "findStatic", "findSpecial", "findGetter", "findVarHandle", "newUpdater",
	}
	// beanReaders find all the properties of an object that they are given.
	beanReaders = []string{
		"ObjectMapper", "JsonMapper", "Gson", "GsonBuilder", "XMLEncoder", "JAXBContext", "XStream", "Yaml",
		"BeanUtils", "PropertyUtils", "BeanWrapper", "getBeanInfo",
	}
	// interceptors are the annotations of a class that make a framework run code around each of its methods.
	interceptors = lazy.Regexp(`(?m)^L([\w/]+/)?(Transactional|TransactionAttribute|Stateless|Stateful|Interceptors|` +
		`Async|Asynchronous|Cacheable|Retryable|Validated|Secured|PreAuthorize|RolesAllowed);`)
	accessor = lazy.Regexp(`^((get|is)\p{Lu}\w*:\(\)[^V]|set\p{Lu}\w*:\(\[*(\w|L[^;]+;)\))`)
)

// naming returns a file of the product whose text may lead to a member by reflection, or is empty.
func (t *tree) naming(m *cf.Member) string {
	if m.Name == cf.Constructor {
		return ""
	}
	class := simple(m.Class.Name)
	for _, f := range t.patchedSide().mentioning(m.Name) {
		if !java.IsSource(f.Path) {
			if f.Mentions(class) && isRead(f.Path) {
				return f.Path
			}
			continue
		}
		looksUp := slices.ContainsFunc(lookUps, f.Mentions) || t.isOld && f.Mentions(class) && isInAnnotation(f, m.Name)
		if hasString(f, func(text string) bool {
			return text == m.Name && looksUp ||
				t.isOld && (strings.HasSuffix(text, class+"."+m.Name) || strings.Contains(text, class+"#"+m.Name))
		}) {
			return f.Path
		}
	}
	return ""
}

// namingClass is [tree.naming] for a class.
func (t *tree) namingClass(class *cf.Class) string {
	name := dotted(class.Name)
	for _, f := range t.patchedSide().mentioning(name[strings.LastIndexByte(name, '.')+1:]) {
		if !java.IsSource(f.Path) && isRead(f.Path) && f.Mentions(name) ||
			java.IsSource(f.Path) && hasString(f, func(text string) bool { return text == name }) {
			return f.Path
		}
	}
	return ""
}

func (t *tree) patchedSide() *tree {
	if t.isOld {
		return t.other
	}
	return t
}

// isRead reports whether the product or its build may read a file that is not Java.
func isRead(name string) bool {
	return packed().MatchString(name) || lang.IsCode(name) || lang.UsualRole(name) == lang.Runner
}

func hasString(f *lang.File, matches func(text string) bool) bool {
	for token := range f.Tokens() {
		if token.Kind == lang.Quoted && matches(strings.Trim(token.Text, `"`)) {
			return true
		}
	}
	return false
}

func isInAnnotation(f *lang.File, text string) bool {
	return slices.ContainsFunc(readOutline(f).annotations, func(a annotation) bool {
		return strings.Contains(a.key, `"`+text+`"`)
	})
}

func (t *tree) isIntercepted(class *cf.Class) bool {
	return slices.ContainsFunc(t.Lineage(class.Name), func(name string) bool {
		return t.Class(name) != nil && interceptors().MatchString(t.Class(name).Annotations)
	})
}

// isProperty reports whether a method is a getter or a setter that something may find without naming it.
func (t *tree) isProperty(m *cf.Method) bool {
	return m.Is(cf.Public) && !m.Is(cf.Static) && accessor().MatchString(m.Name+":"+m.Descriptor) &&
		t.mayBeBean(m.Class)
}

// mayBeBean reports whether there is a sign that a class's objects are read or set by reflection.
func (t *tree) mayBeBean(class *cf.Class) bool {
	for _, name := range append(slices.Clone(t.Lineage(class.Name)), t.subclasses(class.Name)...) {
		c := t.Class(name)
		if strings.HasSuffix(name, "MBean") || strings.HasSuffix(name, "MXBean") {
			return true
		} else if c == nil || !t.isInProduct(name) {
			continue
		}
		if isMarked(c) || slices.ContainsFunc(t.mentioning(simple(name)), func(f *lang.File) bool {
			return !java.IsSource(f.Path) && packed().MatchString(f.Path) && f.Mentions(dotted(name))
		}) {
			return true
		}
	}
	return slices.ContainsFunc(beanReaders, func(word string) bool {
		return slices.ContainsFunc(t.mentioning(word), func(f *lang.File) bool { return java.IsSource(f.Path) })
	})
}

// isMarked reports whether a class or a member of it has an annotation that may have an effect.
func isMarked(c *cf.Class) bool {
	all := c.Annotations
	for _, f := range c.Fields {
		all += f.Annotations
	}
	for _, m := range c.Methods {
		all += m.Annotations
	}
	return slices.ContainsFunc(slices.Collect(strings.Lines(all)), func(line string) bool {
		name, _, _ := strings.Cut(line, ";")
		return !slices.Contains(remarks, simple(name))
	})
}
