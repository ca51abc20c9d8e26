package pyast

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"assay/plugins/lang/syntax"
)

// maxDigits bounds the numbers that are converted, which takes more than linear time.
const maxDigits = 4300

// numberValue spells a number as Python prints it.
func numberValue(text string) string {
	text = strings.ToLower(strings.ReplaceAll(text, "_", ""))
	if len(text) > maxDigits {
		return text
	}
	if i, ok := new(big.Int).SetString(text, 0); ok {
		return i.String()
	}
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return text
	case f >= 1e16 || f < 1e-4 && f != 0:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// literal collects the parts of adjacent string literals.
type literal struct {
	*source
	out  *Node
	text strings.Builder
}

func (s *source) stringLiteral(n *syntax.Node) *Node {
	l, parts := literal{source: s, out: s.node(n, String, "")}, n.Children
	if n.Kind == String {
		parts = []*syntax.Node{n}
	}
	for _, part := range parts {
		opening := part.Children[0].Text(s.text)
		prefix := strings.ToLower(strings.TrimRight(opening, `'"`))
		if strings.Contains(prefix, "f") {
			l.out.Kind = FString
		} else if strings.Contains(prefix, "b") {
			l.out.Kind = Bytes
		}
		l.read(part, part.Start+len(opening), part.End-len(opening)+len(prefix), prefix)
	}
	return l.finish()
}

// read takes the text from around the fields, since the grammar's nodes for it miss some, such as all of r"\\".
func (l *literal) read(n *syntax.Node, start, end int, prefix string) {
	for _, c := range n.Children {
		if c.Kind == Field || c.Kind == "format_expression" {
			l.text.WriteString(stringValue(string(l.source.text[start:c.Start]), prefix))
			l.field(c)
			start = c.End
		}
	}
	l.text.WriteString(stringValue(string(l.source.text[start:max(start, end)]), prefix))
}

func (l *literal) finish() *Node {
	if l.out.Kind == FString {
		l.endText()
	}
	l.out.Text = l.text.String()
	return l.out
}

func (l *literal) endText() {
	if l.text.Len() > 0 {
		l.out.Kids = append(l.out.Kids, &Node{Kind: String, Text: l.text.String(), Line: l.out.Line})
		l.text.Reset()
	}
}

func (l *literal) field(n *syntax.Node) {
	field := l.node(n, Field, "", l.lower(n.Child("expression")))
	for i, c := range n.Children {
		switch c.Kind {
		case "=": // {x=} is short for x={x!r}.
			l.text.Write(l.source.text[n.Start+1 : n.Children[i+1].Start])
			if !hasChild(n, "format_specifier") {
				field.Text = "!r"
			}
		case "type_conversion":
			field.Text = c.Text(l.source.text)
		case "format_specifier":
			format := literal{source: l.source, out: l.node(c, FString, "")}
			format.read(c, c.Start+1, n.End-1, "")
			field.Kids = append(field.Kids, format.finish())
		}
	}
	l.endText()
	l.out.Kids = append(l.out.Kids, field)
}

// unread takes the place of the backslash of an escape that has no value in Go: \N{DASH}, or
// half of a surrogate pair. It is not UTF-8, so no other text has it, and [Format] writes it back.
const unread = "\xff"

var (
	escapes     = regexp.MustCompile(`(?s)\\([0-7]{1,3}|x..|u....|U........|.)`)
	byteEscapes = regexp.MustCompile(`(?s)\\([0-7]{1,3}|x..|.)`)
	oneBrace    = strings.NewReplacer("{{", "{", "}}", "}")
)

func stringValue(text, prefix string) string {
	if strings.Contains(prefix, "f") {
		text = oneBrace.Replace(text)
	}
	if strings.Contains(prefix, "r") || !strings.Contains(text, `\`) {
		return text
	}
	pattern, isText := byteEscapes, !strings.Contains(prefix, "b")
	if isText {
		pattern = escapes
	}
	return pattern.ReplaceAllStringFunc(text, func(escape string) string {
		if octal, err := strconv.ParseUint(escape[1:], 8, 16); err == nil {
			return string(rune(octal))
		}
		r, _, _, err := strconv.UnquoteChar(escape, '"')
		switch {
		case err == nil:
			return string(r)
		case escape[1] == '\n':
			return ""
		case escape[1] == '\'':
			return "'"
		case isText && strings.ContainsRune("NuU", rune(escape[1])):
			return unread + escape[1:]
		}
		return escape
	})
}
