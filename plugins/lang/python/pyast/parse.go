package pyast

import (
	"bytes"
	"context"
	"fmt"
	"sort"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

// SyntaxError is source that CPython would refuse.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Parse returns a file's statements as a [Block], after [Prune]. The error is a
// [*SyntaxError], wraps [lang.ErrLimit], or is the context's.
func Parse(ctx context.Context, data []byte) (*Node, error) {
	if len(data) > lang.MaxBytes {
		return nil, fmt.Errorf("%w: larger than %d bytes", lang.ErrLimit, lang.MaxBytes)
	}
	text, err := Decode(data)
	if err != nil {
		return nil, &SyntaxError{1, err.Error()}
	}
	return pruned(ParseText(ctx, text))
}

func pruned(root *Node, err error) (*Node, error) {
	if err != nil {
		return nil, err
	}
	return Prune(root), nil
}

// ParseText is like [Parse], but takes decoded text, and keeps it as it is written.
func ParseText(ctx context.Context, text []byte) (*Node, error) { return parse(ctx, text, place{}) }

// ParseFragment parses statements quoted from inside a function, at any indentation.
func ParseFragment(ctx context.Context, code string) (*Node, error) {
	first := strings.TrimLeft(code, "\n")
	margin := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	code = strings.ReplaceAll("\n"+code, "\n"+margin, "\n")[1:]
	return pruned(parse(ctx, []byte(code), place{function: true, loop: true, async: true, fragment: true}))
}

func parse(ctx context.Context, text []byte, at place) (*Node, error) {
	src := newSource(text)
	if i := bytes.IndexByte(text, 0); i >= 0 {
		return nil, src.errorAt(i, "null byte")
	}
	flat, err := flatten(src)
	if err != nil {
		return nil, err
	}
	// The grammar takes type(x).y = z for a type alias. Names are read from flat, which stays as it is.
	root, err := syntax.Parse(ctx, syntax.Python(), bytes.ReplaceAll(flat, []byte("type("), []byte("typ_(")))
	if err != nil {
		return nil, err
	}
	src.text = flat
	if broken := root.FirstBroken(); broken != nil {
		return nil, src.errorAt(broken.Start, "invalid syntax")
	}
	if err := src.check(root, at); err != nil {
		return nil, err
	}
	return src.block(root), nil
}

// source is text with the line breaks that it had before it was flattened.
type source struct {
	text   []byte
	breaks []int
}

func newSource(text []byte) *source {
	src := &source{text: text}
	for i, b := range text {
		if b == '\n' {
			src.breaks = append(src.breaks, i)
		}
	}
	return src
}

func (s *source) line(offset int) int { return sort.SearchInts(s.breaks, offset) + 1 }

func (s *source) errorAt(offset int, problem string) error {
	return &SyntaxError{s.line(offset), problem}
}
