// Package classfile reads compiled Java classes, as chapter 4 of the Java Virtual Machine Specification
// describes them. Constants are resolved, so two classes can be compared whatever the order of their pools.
package classfile

import (
	"slices"
	"strings"
)

// Access has the modifiers of a class or a member.
type Access uint16

// The bits of [Access]. Some mean one thing for a field and another for a method.
const (
	Public       Access = 0x0001
	Private      Access = 0x0002
	Protected    Access = 0x0004
	Static       Access = 0x0008
	Final        Access = 0x0010
	Synchronized Access = 0x0020
	Volatile     Access = 0x0040
	Bridge       Access = 0x0040
	Varargs      Access = 0x0080
	Native       Access = 0x0100
	Interface    Access = 0x0200
	Abstract     Access = 0x0400
	Strict       Access = 0x0800
	Synthetic    Access = 0x1000
	Enum         Access = 0x4000
)

// Is reports whether any of some bits is set.
func (a Access) Is(bits Access) bool { return a&bits != 0 }

// The names that the compiler gives to constructors and to a class's static initialiser.
const (
	Constructor = "<init>"
	Initialiser = "<clinit>"
)

// Object is the root of all classes.
const Object = "java/lang/Object"

// Class is one class file. Its names have slashes, as in java/util/Map$Entry.
type Class struct {
	// Access is as the source declares it, also for a nested class.
	Access
	Name, Super string
	Interfaces  []string
	Fields      []*Field
	Methods     []*Method
	// Annotations is a text that is equal for equal annotations.
	Annotations string
	// Generics has the type arguments that its declaration has, if any.
	Generics string
	// Permits has the subclasses that a sealed class allows.
	Permits []string
	// Enclosing is the class and method in whose code a local or anonymous class is declared.
	Enclosing string
	Anonymous bool
}

// Member is what fields and methods have in common.
type Member struct {
	Access
	Class            *Class
	Name, Descriptor string
	// Annotations includes those of parameters, and the default of an annotation's element.
	Annotations string
	// Generics has the member's type with its type arguments, if it has any.
	Generics string
	// Throws has the exceptions that a method declares.
	Throws []string
}

// Field is a variable of a class.
type Field struct {
	Member
	// Value is that of a constant, written as [Instruction.Constant] is.
	Value string
}

// Method is a method, a constructor or a static initialiser.
type Method struct {
	Member
	// Code is empty for an abstract or a native one.
	Code      []Instruction
	Handlers  []Handler
	MaxLocals int
}

// Handler catches what the instructions from Start up to End throw. All three are indexes into [Method.Code].
type Handler struct {
	Start, End, Target int
	// Class is empty if it catches everything.
	Class string
}

// Ref names a field or a method.
type Ref struct{ Class, Name, Descriptor string }

func (r Ref) String() string { return r.Class + "." + r.Name + ":" + r.Descriptor }

// Ref is how code names the member.
func (m *Member) Ref() Ref { return Ref{m.Class.Name, m.Name, m.Descriptor} }

// Method returns one that c itself declares, or nil. c may be nil.
func (c *Class) Method(name, descriptor string) *Method {
	if c != nil {
		for _, m := range c.Methods {
			if m.Name == name && m.Descriptor == descriptor {
				return m
			}
		}
	}
	return nil
}

// Field returns one that c itself declares, or nil. c may be nil.
func (c *Class) Field(name, descriptor string) *Field {
	if c != nil {
		for _, f := range c.Fields {
			if f.Name == name && f.Descriptor == descriptor {
				return f
			}
		}
	}
	return nil
}

// IsVirtual reports whether a method can override another, or be overridden.
func (m *Method) IsVirtual() bool { return !m.Is(Static|Private) && m.Name != Constructor }

// IsGlue reports whether the compiler made a method for the code that calls it, as for a lambda or an accessor.
func (m *Method) IsGlue() bool { return m.Is(Synthetic) && !m.Is(Bridge) }

// Inputs lists the types of the receiver, if there is one, and of the parameters.
func (m *Method) Inputs() []string {
	types, _ := Signature(m.Descriptor)
	if m.Is(Static) {
		return types
	}
	return append([]string{TypeOf(m.Class.Name)}, types...)
}

// Lines lists the source lines that have code of a method, in order.
func (m *Method) Lines() (lines []int) {
	for _, in := range m.Code {
		if in.Line > 0 {
			lines = append(lines, in.Line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// Signature splits a method's descriptor into those of its parameters and its result.
func Signature(descriptor string) (parameters []string, result string) {
	rest, result, _ := strings.Cut(strings.TrimPrefix(descriptor, "("), ")")
	for rest != "" {
		end := len(rest) - len(strings.TrimLeft(rest, "["))
		if strings.HasPrefix(rest[end:], "L") {
			end += max(0, strings.IndexByte(rest[end:], ';'))
		}
		end = min(end+1, len(rest))
		parameters, rest = append(parameters, rest[:end]), rest[end:]
	}
	return parameters, result
}

// TypeOf returns the descriptor of a class. That of an array is its name.
func TypeOf(class string) string {
	if strings.HasPrefix(class, "[") {
		return class
	}
	return "L" + class + ";"
}

// Width is the number of slots that a value of a type takes.
func Width(descriptor string) int {
	switch descriptor {
	case "V":
		return 0
	case "J", "D":
		return 2
	}
	return 1
}
