package workspace

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/textfile"
)

var (
	hunkHeader = lazy.Regexp(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
	// Git drops a path's first name, so it would take /etc/x for etc/x.
	outsideHeader = lazy.Regexp(`^(?:---|\+\+\+) "?((?:/|\.\./)[^\t\r\n"]*)`)
	crlfHeader    = lazy.Regexp(`^(diff --git |--- )[^\n]*\r\n`)
	firstHeader   = lazy.Regexp(`(?m)^(diff --git |--- )`)
)

// Repair undoes what saving a patch as text does to it: a byte order mark,
// CRLF on every line, and white space trimmed from its end. The lines that a
// last hunk lacks are taken for blank context, as GNU patch takes them.
func Repair(patch []byte) []byte {
	patch = textfile.TrimBOM(patch)
	if len(bytes.TrimSpace(patch)) == 0 {
		return nil
	}
	// Git never ends a header with CR, whatever the file's own line ends are.
	if at := firstHeader().FindIndex(patch); at != nil && crlfHeader().Match(patch[at[0]:]) {
		patch = bytes.ReplaceAll(patch, []byte("\r\n"), []byte("\n"))
	}
	patch = bytes.Clone(patch)
	if !bytes.HasSuffix(patch, []byte("\n")) {
		patch = append(patch, '\n')
	}
	const maxMissingContext = 10
	switch s := scanPatch(patch); {
	case s.oldLeft == s.newLeft && s.oldLeft > 0 && s.oldLeft <= maxMissingContext:
		return append(patch, strings.Repeat(" \n", s.oldLeft)...)
	case s.inBinary && !bytes.HasSuffix(patch, []byte("\n\n")):
		return append(patch, '\n')
	}
	return patch
}

// patchScan reads a patch line by line, telling its headers from its content.
type patchScan struct {
	// oldLeft and newLeft count the lines still to come in the present hunk.
	oldLeft, newLeft int
	inBinary         bool
	// afterHunk is true from a hunk's last line until a line that no hunk could have.
	afterHunk bool
	// problem is the first reason to refuse a patch that git might take.
	problem string
}

func scanPatch(patch []byte) (s patchScan) {
	for line := range bytes.Lines(patch) {
		s.line(line)
	}
	return s
}

func (s *patchScan) line(line []byte) {
	if s.oldLeft > 0 || s.newLeft > 0 {
		if line[0] != '+' && line[0] != '\\' {
			s.oldLeft--
		}
		if line[0] != '-' && line[0] != '\\' {
			s.newLeft--
		}
		s.afterHunk = true
		return
	}
	// Git drops what a last hunk did not count, and would apply another patch than was given.
	separator := bytes.HasPrefix(line, []byte("--- ")) || string(bytes.TrimSpace(line)) == "--"
	s.afterHunk = s.afterHunk && !separator && bytes.ContainsAny(line[:1], " +-\\")
	if s.afterHunk && bytes.ContainsAny(line[:1], "+-") {
		s.problem = cmp.Or(s.problem, fmt.Sprintf("a hunk has more lines than its header counts, from %.80q", line))
	}
	if m := hunkHeader().FindSubmatch(line); m != nil {
		s.oldLeft, _ = strconv.Atoi(cmp.Or(string(m[1]), "1"))
		s.newLeft, _ = strconv.Atoi(cmp.Or(string(m[2]), "1"))
	} else if m := outsideHeader().FindSubmatch(line); m != nil && !strings.HasPrefix(string(m[1])+" ", "/dev/null ") {
		s.problem = cmp.Or(s.problem, fmt.Sprintf("the path %.200q is outside the workspace", m[1]))
	} else if bytes.HasPrefix(line, []byte("GIT binary patch")) || bytes.HasPrefix(line, []byte("diff --git ")) {
		s.inBinary = line[0] == 'G'
	}
}

func (s patchScan) err() error {
	if s.problem == "" {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrBadPatch, s.problem)
}
