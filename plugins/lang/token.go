package lang

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// Token is a piece of code. Comments and layout make none.
type Token struct {
	Kind TokenKind
	Text string
	// Line is where it starts, and Offset the byte.
	Line, Offset int
	// Depth is the number of blocks around a [LineStart].
	Depth int
}

// TokenKind is what a token is.
type TokenKind uint8

// The values of [TokenKind].
const (
	// Word is a keyword, a number or a whole dotted name, as in os.path.join.
	Word TokenKind = iota
	// Quoted is a string or a character, with its quotes and prefix.
	Quoted
	// Mark is one character of punctuation, or a comment that has an effect.
	Mark
	// LineStart has no text. It precedes each logical line, where indentation has meaning.
	LineStart
)

// Lexer splits the languages that are written like C or like Python. It refuses no text.
type Lexer struct {
	LineComment string
	// BlockComments are those in /* and */.
	BlockComments bool
	// IsDirective, if set, tells the comments that have an effect.
	IsDirective func(comment string) bool
	// RawQuote, if set, encloses a string that has no escapes and may span lines.
	RawQuote byte
	// StringPrefixes are the letters of which one or two may precede a quote.
	StringPrefixes string
	// IsString, if set, rules out what only looks like a string. Its first quote is then a [Mark].
	IsString func(quoted string) bool
	// Indented is true if indentation makes the blocks.
	Indented bool
}

// Tokens is as for a [Language].
func (l *Lexer) Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		var blocks indentation
		line := 1
		for at := 0; at < len(text); {
			end, kind, isToken := l.scan(text, at)
			if kind == Quoted && l.IsString != nil && !l.IsString(text[at:end]) {
				end, kind = at+1, Mark
			}
			piece := text[at:end]
			if l.Indented {
				depth, starts := blocks.advance(piece, isToken)
				if starts && !yield(Token{Kind: LineStart, Line: line, Offset: at, Depth: depth}) {
					return
				}
			}
			if isToken && !yield(Token{Kind: kind, Text: piece, Line: line, Offset: at}) {
				return
			}
			if kind != Word {
				line += strings.Count(piece, "\n")
			}
			at = end
		}
	}
}

// scan finds the end of the token, comment or layout that starts at an offset.
func (l *Lexer) scan(text string, at int) (end int, kind TokenKind, isToken bool) {
	switch c, rest := text[at], text[at:]; {
	case isWordByte(c):
		end = wordEnd(text, at)
		if end-at <= 2 && end < len(text) && isQuote(text[end]) && strings.Trim(text[at:end], l.StringPrefixes) == "" {
			return stringEnd(text, end), Quoted, true
		}
		return end, Word, true
	case c == ' ' || c == '\t' || c == '\f':
		return len(text) - len(strings.TrimLeft(rest, " \t\f")), Mark, false
	case c == '\n':
		return at + 1, Mark, false
	case isQuote(c):
		return stringEnd(text, at), Quoted, true
	case c == l.RawQuote && c != 0:
		return after(text, at+1, rest[:1]), Quoted, true
	case strings.HasPrefix(rest, "\\\n"):
		return at + 2, Mark, false
	case strings.HasPrefix(rest, l.LineComment):
		comment, _, _ := strings.Cut(rest, "\n")
		end = at + len(comment)
	case l.BlockComments && strings.HasPrefix(rest, "/*"):
		end = after(text, at+2, "*/")
	default:
		return at + 1, Mark, true
	}
	return end, Mark, l.IsDirective != nil && l.IsDirective(text[at:end])
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || '0' <= c && c <= '9' || c == '$' || c >= utf8.RuneSelf
}

func wordEnd(text string, at int) int {
	for at < len(text) && (isWordByte(text[at]) || text[at] == '.' && at+1 < len(text) && isWordByte(text[at+1])) {
		at++
	}
	return at
}

// after returns the offset past the next closer, or else the text's end.
func after(text string, from int, closer string) int {
	_, rest, _ := strings.Cut(text[from:], closer)
	return len(text) - len(rest)
}

// stringEnd ends a string that is not closed with its line.
func stringEnd(text string, at int) int {
	quote := text[at : at+1]
	if at+3 <= len(text) && text[at+1] == text[at] && text[at+2] == text[at] {
		quote = text[at : at+3]
	}
	for at += len(quote); at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == quote[0] && strings.HasPrefix(text[at:], quote):
			return at + len(quote)
		case text[at] == '\n' && len(quote) == 1:
			return at
		}
	}
	return len(text)
}

// indentation follows the logical lines and the blocks of a text.
type indentation struct {
	// open has the indents of the blocks around the line.
	open             []int
	column, brackets int
	inLine           bool
}

// advance takes the next token or layout, and reports whether it starts a logical line.
func (b *indentation) advance(piece string, isToken bool) (depth int, starts bool) {
	switch c := piece[0]; {
	case c == '\n' && b.brackets == 0:
		b.column, b.inLine = 0, false
	case !isToken:
		b.column += len(piece)
	case c == '(' || c == '[' || c == '{':
		b.brackets++
	case c == ')' || c == ']' || c == '}':
		b.brackets = max(0, b.brackets-1)
	}
	if !isToken || b.inLine {
		return 0, false
	}
	for len(b.open) > 0 && b.open[len(b.open)-1] >= b.column {
		b.open = b.open[:len(b.open)-1]
	}
	b.open, b.inLine = append(b.open, b.column), true
	return len(b.open) - 1, true
}
