package explain

import (
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
	"assay/plugins/lazy"
)

// Moving code changes which classes are initialised, and when. That cannot matter for a class whose static
// initialiser only makes values for its own fields, from nothing that can change. Any other is loud.

var (
	// harmless matches the calls of libraries that touch nothing but their arguments.
	harmless = lazy.Regexp(`^(\[|java/lang/(Object|String|StringBuilder|CharSequence|Enum|Math|Number|ThreadLocal|` +
		`Boolean|Byte|Character|Short|Integer|Long|Float|Double|ref/\w+)\.|java/math/|java/nio/charset/|` +
		`java/util/(regex|stream|function|concurrent/(atomic|locks))/|com/google/common/collect/|` +
		`java/util/(concurrent/)?(\w*(List|Map|Set|Deque|Queue|Collections?)|Map\$Entry|` +
		`Arrays|Objects|Optional|Comparator|Iterator|Hashtable|Vector)\.|` +
		`java/(\w+/\w*(Exception|Error)|io/(InputStream|OutputStream|Reader|Writer)|util/Locale)\.<init>:|` +
		`java/lang/Class\.(get\w*Name|desiredAssertionStatus):|java/lang/System\.(lineSeparator|arraycopy):|` +
		`java/lang/invoke/MethodHandles(\.lookup|\$Lookup\.lookupClass):)|\.(getLogger|getLog|getMessageLogger):`)
	// readsSettings matches those among them that read the system's properties.
	readsSettings = lazy.Regexp(`^java/lang/\w+\.get(Boolean|Integer|Long):`)
	unchanging    = lazy.Regexp(`^(.|Ljava/(lang/(String|Class|Boolean|Character|Integer|Long|Double)|math/\w+|` +
		`time/\w+|nio/charset/Charset|util/(Locale|regex/Pattern));)$`)
)

// maxInitialiser is how many methods of a static initialiser are read.
const maxInitialiser = 200

func (t *tree) isLoud(class string) bool {
	if _, known := t.loud[class]; !known {
		t.loud[class] = true // So it stays for initialisers that need each other, whose order matters.
		t.loud[class] = t.isInProduct(class) && !t.isQuiet(t.Class(class))
	}
	return t.loud[class]
}

// started has the loud classes that are initialised before a method runs.
func (t *tree) started(m *cf.Method) map[string]bool {
	loud := map[string]bool{}
	for _, class := range t.Superclasses(m.Class.Name) {
		if t.isLoud(class) {
			loud[class] = true
		}
	}
	return loud
}

func (t *tree) isQuiet(class *cf.Class) bool {
	first := class.Method(cf.Initialiser, "()V")
	if first == nil || class.Is(cf.Synthetic) {
		return class != nil
	}
	methods := []*cf.Method{first}
	for i := 0; i < len(methods); i++ {
		for _, in := range methods[i].Code {
			more, isQuiet := t.quietStep(class, methods[i], &in)
			if !isQuiet || len(methods) > maxInitialiser {
				return false
			}
			for _, m := range more {
				if !slices.Contains(methods, m) {
					methods = append(methods, m)
				}
			}
		}
	}
	return true
}

// quietStep judges an instruction of a method that a class's initialiser runs, and lists the methods that it leads to.
func (t *tree) quietStep(class *cf.Class, of *cf.Method, in *cf.Instruction) (more []*cf.Method, isQuiet bool) {
	startsQuietly := func(name string) bool {
		return !slices.ContainsFunc(t.Superclasses(name), func(super string) bool {
			return super != class.Name && t.isLoud(super)
		})
	}
	switch call := in.Call(); {
	case in.Op == cf.PutField:
		// The constants of another enum are the only objects with fields that it can get from outside.
		owner := t.Class(in.Ref.Class)
		return nil, owner != nil && (!owner.Is(cf.Enum) || of.Name == cf.Constructor)
	case in.Op == cf.GetStatic || in.Op == cf.PutStatic:
		f := t.Field(in.Ref)
		if f == nil || f.Class == class || f.Is(cf.Synthetic) {
			return nil, f != nil
		}
		isValue := f.Is(cf.Enum) || unchanging().MatchString(f.Descriptor) ||
			strings.HasPrefix(f.Class.Name, "java/util/") || f.Class.Name == "java/lang/String"
		return nil, f.Is(cf.Final) && isValue && startsQuietly(f.Class.Name)
	case call == nil:
		return nil, true
	default:
		m := t.Method(call.Ref)
		if m == nil || !t.isInProduct(m.Class.Name) {
			name := call.Ref.String()
			if m != nil && call.Op != cf.InvokeVirtual {
				name = m.Ref().String()
			}
			isEnums := m != nil && m.Class.Name == "java/lang/Enum"
			return nil, isEnums || harmless().MatchString(name) && !readsSettings().MatchString(name)
		}
		return []*cf.Method{m}, len(m.Code) > 0 && startsQuietly(m.Class.Name) &&
			(call.Op != cf.InvokeVirtual || !t.isOverridden(m))
	}
}
