package testedits

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"assay/plugins/lazy"
)

// maxTokens bounds the time that two files take to compare.
const maxTokens = 200_000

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

const (
	literals = `"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|[\pL_$][\pL\pN_$]*|\d[\w.]*|::|->|=>|[=!<>:]=|`
	single   = `'''(?s:.*?)'''|'(?:\\.|[^'\\\n])*'|`
)

var (
	hashTokens  = lazy.Regexp(`#[^\n]*|` + single + literals + `\S`)
	slashTokens = lazy.Regexp("//[^\n]*|/\\*(?s:.*?)\\*/|`[^`]*`|" + single + literals + `\S`)
	// A lone quote starts a lifetime.
	rustTokens = lazy.Regexp(`//[^\n]*|/\*(?s:.*?)\*/|'(?:\\[^']+|[^'\\])'|` + literals + `\S`)
	word       = lazy.Regexp(`[\pL_$][\pL\pN_$]*`)
)

func hashComments(file string) bool {
	return slices.Contains([]string{
		".py", ".pyi", ".pyx", ".rb", ".sh", ".bash", ".bats", ".pl", ".pm", ".t", ".r", ".R", ".jl", ".ex", ".exs",
		".nim", ".tcl",
	}, path.Ext(file))
}

// lex splits code the way that most languages do. Where it errs, an edit is not
// followed: what runs is always the baseline's text, with names exchanged.
func lex(file, text string) (tokens []token) {
	var pattern *regexp.Regexp
	switch {
	case hashComments(file):
		pattern = hashTokens()
	case path.Ext(file) == ".rs":
		pattern = rustTokens()
	default:
		pattern = slashTokens()
	}
	line, last := 1, 0
	for _, span := range pattern.FindAllStringIndex(text, -1) {
		line, last = line+strings.Count(text[last:span[0]], "\n"), span[0]
		t := token{text: text[span[0]:span[1]], start: span[0], end: span[1], line: line}
		switch {
		case hashComments(file) && t.text[0] == '#', strings.HasPrefix(t.text, "//"), strings.HasPrefix(t.text, "/*"):
			continue
		case len(t.text) > 1 && strings.IndexByte("\"'`", t.text[0]) >= 0:
			t.kind = quoted
		case word().FindString(t.text) == t.text:
			t.kind = name
		}
		tokens = append(tokens, t)
	}
	return tokens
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

var requireCall = lazy.Regexp(`^(const|let|var)\s[^=;]*=\s*require\(['"][^'"]*['"]\);?$`)

// joinImports makes one token of each import.
func joinImports(text string, tokens []token) (joined []token) {
	for i, block := 0, 0; i < len(tokens); {
		t, end := tokens[i], i+1
		switch {
		case t.text == "import" && at(tokens, i+1) == "(" && startsLine(tokens, i):
			joined, block, i = append(joined, t, tokens[i+1]), closing(tokens, i+1), i+2
			continue
		case !startsLine(tokens, i):
		case i < block, among(t.text, "import", "from", "use", "using", "require", "require_relative") &&
			!among(at(tokens, i+1), "=", ".", "(", ":=", ","),
			t.text == "#" && at(tokens, i+1) == "include":
			end, t.kind = lineEnd(tokens, i), imports
		case among(t.text, "const", "let", "var") && !among(at(tokens, i+1), "("):
			if after := lineEnd(tokens, i); requireCall().MatchString(text[t.start:tokens[after-1].end]) {
				end, t.kind = after, imports
			}
		}
		t.end = tokens[end-1].end
		t.text = text[t.start:t.end]
		joined, i = append(joined, t), end
	}
	return joined
}

// hunk is a run of tokens that two files share, or in which they differ.
type hunk struct {
	same bool
	// The positions are in the old file and the new one. The ends are exclusive.
	from, to, newFrom, newTo int
}

// align compares two files by the keys of their tokens.
func align(old, now []token, key func(token) string) (hunks []hunk) {
	if len(old)+len(now) > maxTokens {
		return []hunk{{to: len(old), newTo: len(now)}}
	}
	// The library compares runes, so each key becomes one, from above the surrogates.
	runes := map[string]rune{}
	encode := func(tokens []token) (text []rune) {
		for _, t := range tokens {
			k := key(t)
			if runes[k] == 0 {
				runes[k] = rune(0x10000 + len(runes))
			}
			text = append(text, runes[k])
		}
		return text
	}
	differ := diffmatchpatch.New()
	// With a time limit, a busy machine would give another answer.
	differ.DiffTimeout = 0
	var i, j int
	for _, d := range differ.DiffMainRunes(encode(old), encode(now), false) {
		same := d.Type == diffmatchpatch.DiffEqual
		if n := len(hunks); same || n == 0 || hunks[n-1].same {
			hunks = append(hunks, hunk{same: same, from: i, newFrom: j})
		}
		n := len([]rune(d.Text))
		if d.Type != diffmatchpatch.DiffInsert {
			i += n
		}
		if d.Type != diffmatchpatch.DiffDelete {
			j += n
		}
		hunks[len(hunks)-1].to, hunks[len(hunks)-1].newTo = i, j
	}
	return hunks
}

// squeezed is a token's text without its white space, unless it is a string.
func squeezed(t token) string {
	if t.kind != imports {
		return t.text
	}
	return strings.Join(strings.Fields(t.text), " ")
}
