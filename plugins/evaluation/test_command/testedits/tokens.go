package testedits

import (
	"slices"
	"strings"
	"unicode"

	"assay/plugins/lang"
	"assay/plugins/lazy"
)

type kind int

const (
	symbol kind = iota
	name
	quoted
	// imports is a whole import statement, or one line of Go's block of them.
	imports
)

// token is a piece of code other than a comment or white space.
type token struct {
	text       string
	kind       kind
	start, end int
	line       int
}

var word = lazy.Regexp(`[\pL_$][\pL\pN_$]*`)

// operators are those of two characters that the rules must not take for two of one.
var operators = strings.Fields(":: -> => == != <= >= :=")

// lex gives a language's tokens in the form that edits need: each part of a dotted name is one, and
// offsets are into the text as it was saved, so that what is not edited stays byte for byte.
func lex(l lang.Language, text string) (tokens []token) {
	skipped := len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	add := func(k kind, start, length, line int) {
		tokens = append(tokens, token{text[start : start+length], k, start, start + length, line})
	}
	for t := range l.Tokens(text[skipped:]) {
		start, last := skipped+t.Offset, len(tokens)-1
		switch {
		case t.Kind == lang.Quoted:
			add(quoted, start, len(t.Text), t.Line)
		case t.Kind == lang.Word && unicode.IsDigit(rune(t.Text[0])):
			add(symbol, start, len(t.Text), t.Line)
		case t.Kind == lang.Word:
			for i, part := range strings.Split(t.Text, ".") {
				if i > 0 {
					add(symbol, start-1, 1, t.Line)
				}
				add(name, start, len(part), t.Line)
				start += len(part) + 1
			}
		case len(t.Text) != 1 || t.Text == "\r":
			// It is layout, or a comment.
		case last >= 0 && tokens[last].end == start && among(text[tokens[last].start:start+1], operators...):
			tokens[last].text, tokens[last].end = text[tokens[last].start:start+1], start+1
		default:
			add(symbol, start, 1, t.Line)
		}
	}
	return tokens
}

// fromLine returns the position of the first token on a line or below it.
func fromLine(tokens []token, line int) int {
	i, _ := slices.BinarySearchFunc(tokens, line, func(t token, line int) int { return t.line - line })
	return i
}

// at is the text of a token, or "" past either end.
func at(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}

func startsLine(tokens []token, i int) bool { return i == 0 || tokens[i-1].line < tokens[i].line }

func among(text string, choices ...string) bool { return slices.Contains(choices, text) }

func depthChange(text string) int {
	switch text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// closing returns the position of the bracket that closes the one at i.
func closing(tokens []token, i int) int {
	for depth := 0; i < len(tokens); i++ {
		depth += depthChange(tokens[i].text)
		if depth <= 0 {
			return i
		}
	}
	return len(tokens) - 1
}

// lineEnd returns the position after the line of the token at i, and after the brackets that it opens.
func lineEnd(tokens []token, i int) int {
	for i = closing(tokens, i) + 1; i < len(tokens) && !startsLine(tokens, i); {
		i = closing(tokens, i) + 1
	}
	return i
}
