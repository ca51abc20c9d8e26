package testedits

import (
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/plugins/lang"
	"assay/plugins/lazy"
)

// plain is the [lang.Language] of a file that Assay has no reader for. It goes by the forms that the common
// languages share. Where it errs, an edit is not followed: what runs is always the baseline's text, with new names.
type plain struct{ extension string }

func plainFor(f File) lang.Language { return plain{path.Ext(f.Path)} }

func (plain) Name() string                { return "plain text" }
func (l plain) Extension() string         { return l.extension }
func (plain) Version() int                { return 1 }
func (l plain) Module(file string) string { return strings.TrimSuffix(file, l.extension) }
func (plain) Role(file string) lang.Role  { return lang.UsualRole(file) }

func (plain) Decode(data []byte) ([]byte, error) {
	text, _ := lang.UnixText(data)
	return text, nil
}

func (plain) Resolver(fs.FS, []string, ...string) lang.Resolver {
	return func(_, _ string) []string { return nil }
}

func hashComments(file string) bool {
	return slices.Contains([]string{
		".py", ".pyi", ".pyx", ".rb", ".sh", ".bash", ".bats", ".pl", ".pm", ".t", ".r", ".R", ".jl", ".ex", ".exs",
		".nim", ".tcl",
	}, path.Ext(file))
}

var (
	hashLexer  = lang.Lexer{LineComment: "#", IsString: isClosed}
	slashLexer = lang.Lexer{LineComment: "//", BlockComments: true, RawQuote: '`', IsString: isClosed}
	// In Rust, a quote before more than one character starts a lifetime.
	rustLexer = lang.Lexer{LineComment: "//", BlockComments: true, IsString: func(text string) bool {
		return isClosed(text) && (text[0] == '"' || text[1] == '\\' || utf8.RuneCountInString(text) == 3)
	}}
)

// isClosed is false for the rest of a line after a lone quote, as in a regular expression or in JSX.
func isClosed(text string) bool { return len(text) > 1 && text[0] == text[len(text)-1] }

func (l plain) Tokens(text string) iter.Seq[lang.Token] {
	switch {
	case hashComments(l.extension):
		return hashLexer.Tokens(text)
	case l.extension == ".rs":
		return rustLexer.Tokens(text)
	}
	return slashLexer.Tokens(text)
}

// Outline takes a definition's lines and owner from the indentation. Its bindings say only where the imports are.
func (l plain) Outline(data []byte) lang.Outline {
	text := string(data)
	o := outliner{plain: l, tokens: lex(l, text)}
	for i, t := range o.tokens {
		if startsLine(o.tokens, i) {
			o.startLine(i, t.start-strings.LastIndexByte(text[:t.start], '\n'))
			if isImport(text, o.tokens, i) {
				lines := lang.Span{Start: t.line, End: o.tokens[lineEnd(o.tokens, i)-1].line}
				o.Bindings = append(o.Bindings, lang.Binding{Span: lines})
			}
		}
		if change := depthChange(t.text); change > 0 {
			o.brackets = append(o.brackets, i)
		} else if change < 0 && len(o.brackets) > 0 {
			o.brackets = o.brackets[:len(o.brackets)-1]
		}
		if kind, defines := o.kindAt(i); defines {
			o.define(t, kind)
		}
	}
	return o.Outline
}

var requireCall = lazy.Regexp(`^(const|let|var)\s[^=;]*=\s*require\(['"][^'"]*['"]\);?$`)

// isImport takes the position of a line's first token.
func isImport(text string, tokens []token, i int) bool {
	switch first, next := tokens[i].text, at(tokens, i+1); first {
	case "import", "from", "use", "using", "require", "require_relative":
		return !among(next, "=", ".", "(", ":=", ",")
	case "#":
		return next == "include"
	case "const", "let", "var":
		return requireCall().MatchString(text[tokens[i].start:tokens[lineEnd(tokens, i)-1].end])
	}
	return false
}

type outliner struct {
	lang.Outline
	plain  plain
	tokens []token
	// first is the position of the present line's first token, and brackets those of the brackets that are open.
	first, indent int
	brackets      []int
	// open has the definitions that the present line is indented under, outermost first.
	open []openDefinition
}

type openDefinition struct{ index, indent int }

func (o *outliner) startLine(first, indent int) {
	o.first, o.indent = first, indent
	continues := among(o.tokens[first].text, "{", "}", ")", "]", "end")
	o.open = slices.DeleteFunc(o.open, func(d openDefinition) bool {
		return d.indent > indent || (d.indent == indent && !continues)
	})
	for _, d := range o.open {
		o.Definitions[d.index].End = o.tokens[first].line
	}
}

// owner returns the innermost function or class around the present line, or one without a name.
func (o *outliner) owner() lang.Definition {
	for _, open := range slices.Backward(o.open) {
		if d := o.Definitions[open.index]; d.Kind != lang.Variable && open.indent < o.indent {
			return d
		}
	}
	return lang.Definition{Kind: lang.Module}
}

func (o *outliner) define(t token, kind lang.Kind) {
	d := lang.Definition{Name: t.text, Owner: o.owner().FullName(), Kind: kind, Lead: t.line}
	d.Start, d.End = t.line, t.line
	// Only a line's first definition owns the lines below it.
	if n := len(o.open); n == 0 || o.Definitions[o.open[n-1].index].Start < t.line {
		o.open = append(o.open, openDefinition{len(o.Definitions), o.indent})
	}
	o.Definitions = append(o.Definitions, d)
}

var (
	functionWords = strings.Fields("def defp func function fn fun sub")
	classWords    = strings.Fields("class type struct enum interface trait record module object")
	variableWords = strings.Fields("const let var val static")
	modifiers     = strings.Fields("public private protected internal readonly pub export")
	controlWords  = strings.Fields(
		"if else for while switch catch return new match select go defer await throw case when with try func function")
	keywords = slices.Concat(functionWords, classWords, variableWords, controlWords)
)

// kindAt says what the token at a position defines, if anything.
func (o *outliner) kindAt(i int) (kind lang.Kind, defines bool) {
	before := at(o.tokens, i-1)
	switch {
	case o.tokens[i].kind != name || before == "." || among(o.tokens[i].text, keywords...):
		return kind, false
	case among(before, classWords...) && at(o.tokens, i-2) != ".":
		return lang.Class, true
	case among(before, functionWords...) && at(o.tokens, i-2) != ".", o.isMethod(i):
		return lang.Function, true
	}
	return lang.Variable, o.isVariable(i)
}

// isMethod finds a function that has no keyword before it, by what follows its parameters.
func (o *outliner) isMethod(i int) bool {
	if at(o.tokens, i+1) != "(" || hashComments(o.plain.extension) || o.plain.extension == ".rs" ||
		among(at(o.tokens, i-1), controlWords...) || among(at(o.tokens, o.first), controlWords...) {
		return false
	}
	after := at(o.tokens, closing(o.tokens, i+1)+1)
	return among(after, "{", "throws", "const") || (after == ":" && (i == o.first || o.tokens[i-1].kind == name))
}

func (o *outliner) isVariable(i int) bool {
	before, after, depth := at(o.tokens, i-1), at(o.tokens, i+1), len(o.brackets)
	switch {
	case hashComments(o.plain.extension):
		return i == o.first && depth == 0 && among(after, "=", ":") && o.owner().Kind != lang.Function &&
			!among(o.tokens[i].text, "finally", "except")
	case among(before, variableWords...):
		return depth == 0
	case depth > 0 && among(at(o.tokens, o.brackets[depth-1]-2), "struct", "interface", "enum", "class"):
		return among(after, "=", ";", ":", ",", "?", "}") && before != "=" && before != ":"
	}
	return among(at(o.tokens, o.first), modifiers...) && among(after, "=", ";") && i > o.first && before != "="
}
