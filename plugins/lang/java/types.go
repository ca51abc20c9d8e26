package java

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	annotation    = regexp.MustCompile(`@[\w.$]+(\([^)]*\))?`)
	typeArguments = regexp.MustCompile(`<[^<>]*>`)
)

// ErasedType keeps of a type what tells overloads apart: its simple name
// and its brackets. So java.util.List<T>... is List[].
func ErasedType(text string) string {
	if strings.Contains(text, "@") {
		text = annotation.ReplaceAllString(text, "")
	}
	for depth := 0; depth < 32 && strings.Contains(text, "<"); depth++ {
		text = typeArguments.ReplaceAllString(text, "")
	}
	return SimpleName(strings.ReplaceAll(strings.Join(strings.Fields(text), ""), "...", "[]"))
}

// IsNumeric reports whether a type is a primitive number.
func IsNumeric(typ string) bool {
	return slices.Contains([]string{"byte", "short", "char", "int", "long", "float", "double"}, typ)
}

func isPrimitiveOrString(typ string) bool {
	return typ == "String" || typ == "boolean" || IsNumeric(typ)
}

var primitives = map[string]string{
	"Byte": "byte", "Short": "short", "Character": "char", "Integer": "int", "Long": "long", "Float": "float",
	"Double": "double", "Boolean": "boolean",
}

func unboxed(typ string) string { return cmp.Or(primitives[typ], typ) }
