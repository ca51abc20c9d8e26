package cut

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/charmap"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/textfile"
)

// patch gives the parent the taken declarations.
func (c *commit) patch() ([]byte, error) {
	var patch bytes.Buffer
	for _, file := range c.files {
		if !slices.ContainsFunc(c.decls, func(d *decl) bool { return d.file == file && (d.taken || d.opened) }) {
			continue
		}
		text, err := c.textOf(file)
		if err == nil {
			err = diff(&patch, file.path, c.fileOn(file), file.added(), text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %w", file.path, err)
		}
	}
	return patch.Bytes(), nil
}

// textOf is empty for a file that is left with no class.
func (c *commit) textOf(file *decl) (string, error) {
	if !slices.ContainsFunc(file.allMembers(), func(d *decl) bool { return d.kind == classDecl && d.present() }) {
		return "", nil
	}
	// A style check may refuse an import that the cut leaves unused.
	like := c.fileOn(file)
	text := file.write(func(d *decl) bool { return d.kind == importDecl })
	now, old := like.With([]byte(text)), like.With(nil)
	if v := file.on[before]; v != nil {
		start := slices.IndexFunc(file.members[before], func(d *decl) bool { return d.kind != importDecl })
		if start >= 0 {
			old = like.With(v.file.Text[file.members[before][start].on[before].start:])
		}
	}
	text = file.write(func(d *decl) bool {
		name := java.SimpleName(d.imported)
		return d.kind == importDecl && name != "*" && !now.Mentions(name) && (d.added() || old.Mentions(name))
	})
	root, err := java.Syntax(like.With([]byte(text)))
	if err != nil || root.FirstBroken() != nil && file.any().file.Root.FirstBroken() == nil {
		return "", errors.New("does not parse with a part of its changes")
	}
	return text, nil
}

// fileOn returns the parent's file, or else the commit's.
func (c *commit) fileOn(file *decl) *lang.File {
	if file.added() {
		return c.change.After.File(file.path)
	}
	return c.change.Before.File(file.path)
}

func (d *decl) present() bool { return d.taken && !d.removed() || !d.taken && !d.added() }

// write returns a present declaration with its members, less those to leave out.
func (d *decl) write(leaveOut func(*decl) bool) string {
	v := d.on[before]
	if d.added() || d.taken && d.changed() {
		v = d.on[after]
	}
	var b strings.Builder
	text := v.text
	if v == d.on[before] {
		if text = cmp.Or(d.spliced, text); d.opened {
			text = d.withNewAccess(text)
		}
	}
	b.WriteString(text)
	var last *decl
	for _, m := range d.order() {
		if m.present() && !leaveOut(m) {
			b.WriteString(d.gap(last, m) + m.write(leaveOut))
			last = m
		}
	}
	return b.String() + v.tail
}

// order lists the parent's members, with each new one behind the member that it follows in the commit.
func (d *decl) order() []*decl {
	all, at := slices.Clone(d.members[before]), 0
	for _, m := range d.members[after] {
		if m.added() {
			at += m.placeAmong(all[at:])
			all = slices.Insert(all, at, m)
		}
		at = slices.Index(all, m) + 1
	}
	return all
}

// placeAmong says how many of the following members a new one goes behind. Those are
// imports, and for an import those that the commit removes and that sort before it.
func (d *decl) placeAmong(following []*decl) (n int) {
	isStatic := func(i *decl) bool { return java.OfKind(i.any().node, "static") != nil }
	for i, m := range following {
		switch {
		case m.kind != importDecl || d.kind == importDecl && !m.removed():
			return n
		case d.kind == importDecl && isStatic(m) == isStatic(d) && m.imported > d.imported:
			return i
		case d.kind != importDecl || isStatic(m) == isStatic(d):
			n = i + 1
		}
	}
	return n
}

// gap is the widest white space that either side has between two members, so that groups stay apart.
// last is nil before the first.
func (d *decl) gap(last, next *decl) string {
	for s, members := range d.members {
		from, to := slices.Index(members, last), slices.Index(members, next)
		if to <= from || last != nil && from < 0 {
			continue
		}
		widest := members[from+1].on[s].gap
		for _, m := range members[from+1 : to+1] {
			if gap := m.on[s].gap; last != nil && strings.Count(gap, "\n") > strings.Count(widest, "\n") {
				widest = gap
			}
		}
		return widest
	}
	return next.any().gap
}

// withNewAccess gives the commit's visibility to a text that starts as the parent's.
func (d *decl) withNewAccess(text string) string {
	v, word := d.on[before], []string{"private ", "", "protected ", "public "}[d.access(after)]
	modifiers, at := java.OfKind(v.node, "modifiers"), v.node.Start
	if modifiers != nil {
		at = v.node.Children[1].Start
		for _, n := range slices.Backward(modifiers.Children) {
			if n.Kind == "private" || n.Kind == "protected" {
				return text[:n.Start-v.start] + word + strings.TrimLeft(text[n.End-v.start:], " ")
			} else if !n.Named {
				at = n.Start
			}
		}
	}
	return text[:at-v.start] + word + text[at-v.start:]
}

// diff adds one file to a patch, in the encoding and with the line ends that like is stored with.
func diff(patch *bytes.Buffer, name string, like *lang.File, isNew bool, text string) error {
	stored, err := fs.ReadFile(like.Tree.FS, like.Path)
	if err != nil || strings.ContainsAny(name, "\t\n\"\\") {
		return errors.New("cannot be put into a patch")
	}
	if bytes.Contains(stored, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if !utf8.Valid(stored) {
		if text, err = charmap.ISO8859_1.NewEncoder().String(text); err != nil {
			return errors.New("changes its encoding")
		}
	}
	from, to, mode := "a/"+name, "b/"+name, ""
	switch mark := stored[:len(stored)-len(textfile.TrimBOM(stored))]; {
	case isNew:
		stored, from, mode = nil, "/dev/null", "new file mode 100644\n"
	case text == "":
		to, mode = "/dev/null", "deleted file mode 100644\n"
	default:
		text = string(mark) + text
	}
	if text == string(stored) {
		return nil
	}
	hunks, err := udiff.ToUnified(
		from,
		to,
		string(stored),
		udiff.Lines(string(stored), text),
		udiff.DefaultContextLines,
	)
	if err != nil {
		return errors.New("cannot be put into a patch")
	}
	fmt.Fprintf(patch, "diff --git a/%s b/%s\n%s%s", name, name, mode, hunks)
	return nil
}
