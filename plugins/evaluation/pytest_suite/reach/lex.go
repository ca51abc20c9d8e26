package reach

import "strings"

type tokenKind uint8

const (
	// A name token is a whole dotted name, as in os.path.join.
	nameToken tokenKind = iota
	stringToken
	otherToken
)

type token struct {
	kind tokenKind
	text string
}

// line is a logical line of Python, without its comments.
type line struct {
	indent int
	tokens []token
}

// lex splits any text into lines. It is not a parser: it must read a large
// project in a second, and never refuses a file.
func lex(src string) []line {
	var lines []line
	var all []token
	first, indent, depth, lineStart := 0, 0, 0, 0
	flush := func() {
		if len(all) > first {
			lines = append(lines, line{indent, all[first:len(all):len(all)]})
		}
		first = len(all)
	}
	src = strings.TrimPrefix(src, "\ufeff")
	for i := 0; i < len(src); {
		c, end, kind := src[i], i+1, otherToken
		switch {
		case c == '#':
			for end < len(src) && src[end] != '\n' {
				end++
			}
			fallthrough
		case c == ' ' || c == '\t' || c == '\r' || c == '\f':
			i = end
			continue
		case c == '\\':
			i = len(src) - len(strings.TrimPrefix(strings.TrimPrefix(src[end:], "\r"), "\n"))
			continue
		case c == '\n' || (c == ';' && depth == 0):
			if depth == 0 {
				flush()
			}
			i = end
			if c == '\n' {
				lineStart = end
			} else {
				lineStart = -1
			}
			continue
		case c == '"' || c == '\'':
			end, kind = stringEnd(src, i), stringToken
		case isWordByte(c):
			end, kind = nameEnd(src, i), nameToken
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(0, depth-1)
		}
		if len(all) == first && lineStart >= 0 {
			indent = i - lineStart
		}
		all, i = append(all, token{kind, src[i:end]}), end
	}
	flush()
	return lines
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}

func nameEnd(src string, i int) int {
	for i < len(src) && (isWordByte(src[i]) || src[i] == '.' && i+1 < len(src) && isWordByte(src[i+1])) {
		i++
	}
	return i
}

func stringEnd(src string, i int) int {
	quote := src[i : i+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(src[i:], triple) {
		quote = triple
	}
	for i += len(quote); i < len(src); i++ {
		switch {
		case src[i] == '\\':
			i++
		case src[i] == quote[0] && strings.HasPrefix(src[i:], quote):
			return i + len(quote)
		case src[i] == '\n' && len(quote) == 1:
			return i
		}
	}
	return len(src)
}

// names calls visit with each dotted name of a line. Names in strings count,
// such as mock targets and the fields of f-strings, but not the words of prose.
func (l line) names(visit func(name string)) {
	for n, t := range l.tokens {
		if t.kind == nameToken {
			visit(t.text)
		}
		if t.kind != stringToken || len(l.tokens) == 1 {
			continue
		}
		formatted := n > 0 && len(l.tokens[n-1].text) <= 2 && strings.ContainsAny(l.tokens[n-1].text, "fF")
		prose, inField := strings.ContainsAny(t.text, " \n"), false
		for i := 0; i < len(t.text); i++ {
			if c := t.text[i]; c == '{' || c == '}' {
				inField = formatted && c == '{'
			} else if isWordByte(c) {
				end := nameEnd(t.text, i)
				if name := t.text[i:end]; !prose || inField || strings.ContainsAny(name, "._") {
					visit(name)
				}
				i = end - 1
			}
		}
	}
}

func (l line) text(i int) string {
	if i < len(l.tokens) {
		return l.tokens[i].text
	}
	return ""
}
