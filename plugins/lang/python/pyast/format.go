package pyast

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// forms gives, by kind, what goes before, between and after the kids.
var forms = map[string][3]string{
	List: {"[", ", ", "]"}, "set": {"{", ", ", "}"}, "dictionary": {"{", ", ", "}"}, "pair": {"", ": ", ""},
	"list_comprehension": {"[", " ", "]"}, "set_comprehension": {"{", " ", "}"},
	"dictionary_comprehension": {"{", " ", "}"}, "generator_expression": {"(", " ", ")"},
	ForIn: {"for ", " in ", ""}, "if_clause": {"if ", "", ""}, Splat: {"*", "", ""}, DictSplat: {"**", "", ""},
	Not: {"not ", "", ""}, "await": {"await ", "", ""}, "named_expression": {"", " := ", ""},
	Group: {"", ", ", ""}, Hint: {}, "type_parameter": {"", ", ", ""}, "member_type": {"", ".", ""},
}

// primaries are the kinds that never need parentheses.
var primaries = []string{
	Name, Attribute, Call, Subscript, Constant, String, Bytes, FString, Tuple, List, "set", "dictionary",
	"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression",
}

// Format writes an expression, an import statement or a list of parameters from [ParseText] on one line.
// It keeps the parentheses around operators as they were written, because the grammar's precedence is not
// quite Python's. Any other statement comes out as text that does not parse.
func Format(n *Node) string {
	if n.Parenthesized && !slices.Contains(primaries, n.Kind) {
		return "(" + format(n) + ")"
	}
	return format(n)
}

func format(n *Node) string {
	switch n.Kind {
	case Name, Constant, Number, Word:
		return n.Text
	case String:
		return Quote(n.Text)
	case Bytes:
		return "b" + quote(n.Text, unicode.MaxASCII)
	case FString:
		return formatFString(n)
	case Attribute:
		return primary(n.Kids[0]) + "." + n.Text
	case Call:
		return primary(n.Kids[0]) + "(" + join(n.Kids[1:], ", ") + ")"
	case Subscript:
		if index := n.Kids[1]; index.Kind == Tuple && len(index.Kids) > 0 {
			return primary(n.Kids[0]) + "[" + items(index) + "]"
		}
		return primary(n.Kids[0]) + "[" + Format(n.Kids[1]) + "]"
	case Tuple:
		return "(" + items(n) + ")"
	case Param:
		return formatParam(n)
	case Imports, Import:
		return formatImport(n)
	}
	return formatOperator(n)
}

func formatOperator(n *Node) string {
	switch n.Kind {
	case Keyword:
		return n.Text + "=" + Format(n.Kids[0])
	case Unary:
		return n.Text + Format(n.Kids[0])
	case Binary, Boolean, Compare, "union_type":
		code := []string{Format(n.Kids[0])}
		for i, operator := range strings.Split(n.Text, ",") {
			code = append(code, operator, Format(n.Kids[i+1]))
		}
		return strings.Join(code, " ")
	case Ternary:
		return Format(n.Kids[0]) + " if " + join(n.Kids[1:], " else ")
	case Lambda:
		return strings.TrimSpace("lambda "+Format(n.Kids[0])) + ": " + Format(n.Kids[1])
	case Yield:
		return strings.TrimSpace(strings.TrimSpace("yield "+n.Text) + " " + join(n.Kids, ""))
	case Slice:
		var bounds []any
		for _, k := range n.Kids {
			bounds = append(bounds, Format(k))
		}
		return fmt.Sprintf(strings.ReplaceAll(n.Text, "_", "%s"), bounds...)
	}
	form, known := forms[n.Kind]
	if !known {
		form = [3]string{"$" + n.Kind + n.Text + "(", ", ", ")"}
	}
	if n.Async {
		form[0] = "async " + form[0]
	}
	return form[0] + join(n.Kids, form[1]) + form[2]
}

func join(nodes []*Node, separator string) string {
	code := make([]string, len(nodes))
	for i, n := range nodes {
		code[i] = Format(n)
	}
	return strings.Join(code, separator)
}

func items(tuple *Node) string {
	if len(tuple.Kids) == 1 {
		return Format(tuple.Kids[0]) + ","
	}
	return join(tuple.Kids, ", ")
}

// primary writes what comes before a dot or a bracket.
func primary(n *Node) string {
	if slices.Contains(primaries, n.Kind) {
		return format(n)
	}
	return "(" + format(n) + ")"
}

func formatParam(n *Node) string {
	code := n.Text
	for _, k := range slices.Backward(n.Kids) {
		if k.Kind == Hint {
			code += ": " + Format(k)
		} else {
			code += "=" + Format(k)
		}
	}
	return code
}

func formatImport(n *Node) string {
	switch {
	case n.Kind == Imports && n.Text == "":
		return "import " + join(n.Kids, ", ")
	case n.Kind == Imports:
		return "from " + n.Text + " import " + join(n.Kids, ", ")
	case n.Aliased:
		return n.Kids[len(n.Kids)-1].Text + " as " + n.Text
	}
	return n.Kids[len(n.Kids)-1].Text
}

// braces matches what an f-string doubles, and \N{DASH}, where it does not. The unread byte matches as U+FFFD.
var braces = regexp.MustCompile(`(\x{FFFD}N\{.*?\})|([{}])`)

// formatFString takes quotes that the fields do not use, as Python before 3.12 demands.
func formatFString(n *Node) string {
	body := fields(n, 0)
	for _, mark := range []string{`'`, `"`, `"""`, `'''`} {
		if !strings.Contains(body, mark) && !strings.HasSuffix(body, mark[:1]) {
			return "f" + mark + body + mark
		}
	}
	return "f'" + fields(n, '\'') + "'"
}

func fields(n *Node, mark rune) string {
	var code strings.Builder
	for _, part := range n.Kids {
		if part.Kind == String {
			code.WriteString(escapeText(braces.ReplaceAllString(part.Text, "$1$2$2"), mark, unicode.MaxRune))
			continue
		}
		value := Format(part.Kids[0])
		if value[0] == '{' {
			value = " " + value
		}
		code.WriteString("{" + value + part.Text)
		for _, spec := range part.Kids[1:] {
			code.WriteString(":" + fields(spec, mark))
		}
		code.WriteString("}")
	}
	return code.String()
}

// Quote writes a string as Python's repr does.
func Quote(text string) string { return quote(text, unicode.MaxRune) }

func quote(text string, highest rune) string {
	mark := '\''
	if strings.Contains(text, `'`) && !strings.Contains(text, `"`) {
		mark = '"'
	}
	return string(mark) + escapeText(text, mark, highest) + string(mark)
}

var shortEscapes = map[rune]string{'\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

// escapeText escapes the quote mark, and what is unprintable or above highest.
func escapeText(text string, mark, highest rune) string {
	var code strings.Builder
	for at, r := range text {
		switch {
		case r == utf8.RuneError && text[at] == unread[0]:
			code.WriteByte('\\')
		case shortEscapes[r] != "":
			code.WriteString(shortEscapes[r])
		case r > highest || !unicode.IsPrint(r):
			code.WriteString(escape(r))
		case r == mark:
			code.WriteString(`\` + string(r))
		default:
			code.WriteRune(r)
		}
	}
	return code.String()
}

func escape(r rune) string {
	switch {
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}
