package slips

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"assay/plugins/lang/syntax"
)

// edit replaces the text between two offsets.
type edit struct {
	start, end  int
	replacement string
}

// apply takes edits in the order of the text.
func apply(text []byte, edits ...edit) []byte {
	var out []byte
	done := 0
	for _, e := range edits {
		out, done = append(append(out, text[done:e.start]...), e.replacement...), e.end
	}
	return append(out, text[done:]...)
}

func replace(n *syntax.Node, text string) edit { return edit{n.Start, n.End, text} }

// swap exchanges two nodes, of which a is the earlier.
func (s *source) swap(a, b *syntax.Node) edit {
	return edit{a.Start, b.End, s.code(b) + string(s.Text[a.End:b.Start]) + s.code(a)}
}

// remove takes out a node, and its lines if it has them to itself.
func (s *source) remove(n *syntax.Node) edit {
	parent := s.parents[n]
	if s.emptyBlock != "" && s.blocks[parent.Kind] && len(parts(parent)) == 1 && !isComment(n) {
		return replace(n, s.emptyBlock)
	}
	start, end := s.starts[n.StartLine-1], s.starts[n.EndLine]
	if len(bytes.TrimSpace(s.Text[start:n.Start]))+len(bytes.TrimSpace(s.Text[n.End:end])) == 0 {
		return edit{start, end, ""}
	}
	return replace(n, "")
}

// patch turns the file as it is stored into one with another text, and keeps its line ends and its
// encoding. It returns nil if the lines that differ are not stored as UTF-8, or if git would quote the path.
func (s *source) patch(text []byte) []byte {
	stored, err := fs.ReadFile(s.Tree.FS, s.Path)
	starts := lineStarts(stored)
	if err != nil || len(starts) != len(s.starts) || strings.ContainsAny(s.Path, "\t\n\"\\") {
		return nil
	}
	var edits []udiff.Edit
	for _, e := range udiff.Lines(string(s.Text), string(text)) {
		first, _ := slices.BinarySearch(s.starts, e.Start)
		next, _ := slices.BinarySearch(s.starts, e.End)
		old := string(stored[starts[first]:starts[next]])
		if strings.ReplaceAll(old, "\r\n", "\n") != string(s.Text[e.Start:e.End]) {
			return nil
		}
		if bytes.Contains(stored, []byte("\r\n")) {
			e.New = strings.ReplaceAll(e.New, "\n", "\r\n")
		}
		edits = append(edits, udiff.Edit{Start: starts[first], End: starts[next], New: e.New})
	}
	patch, err := udiff.ToUnified("a/"+s.Path, "b/"+s.Path, string(stored), edits, udiff.DefaultContextLines)
	if err != nil {
		return nil
	}
	return []byte("diff --git a/" + s.Path + " b/" + s.Path + "\n" + patch)
}
