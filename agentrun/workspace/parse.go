package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lazy"
)

// section is the part of a unified diff that is about one file.
type section struct {
	// text is all of it but its hunks.
	text strings.Builder
	// headers has what follows "--- ", "rename from " and the like, by those words.
	headers map[string]string
	hunks   []hunk
}

// hunk replaces old with new, between two runs of context. Lines keep their ends.
type hunk struct {
	// start is the index in the old file that the header gives to its first line.
	start                 int
	lead, old, new, trail []string
}

var (
	fileHeader = lazy.Regexp(
		`^(---|\+\+\+|(?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)) (.*)\n`)
	hunkRanges = lazy.Regexp(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@`)
)

// parsePatch splits a patch that ends in a newline. The first section is what comes before any file's.
func parsePatch(patch string) ([]*section, error) {
	lines := slices.Collect(strings.Lines(patch))
	s := &section{headers: map[string]string{}}
	sections, inGitHeader := []*section{s}, false
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if _, named := s.headers["+++"]; named && strings.HasPrefix(line, "@@") {
			h, length := parseHunk(lines[i:])
			if length == 0 {
				return nil, fmt.Errorf("%w: the hunk at line %d of the patch has no line numbers, or lacks "+
					"the lines that its header counts", ErrBadPatch, i+1)
			}
			s.hunks, i = append(s.hunks, h), i+length-1
			continue
		}
		isGit := strings.HasPrefix(line, "diff --git ")
		isPair := strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ ")
		if isGit || (isPair && !inGitHeader) {
			s = &section{headers: map[string]string{}}
			sections = append(sections, s)
		}
		m := fileHeader().FindStringSubmatch(line)
		if m != nil && len(sections) > 1 && len(s.hunks) == 0 {
			s.headers[m[1]] = m[2]
		}
		inGitHeader = isGit || (inGitHeader && !isPair && (m != nil || strings.Contains(line, "index ")))
		s.text.WriteString(line)
	}
	return sections, nil
}

// parseHunk returns the hunk that lines start with, and how many it takes. That is 0 if it is malformed.
func parseHunk(lines []string) (h hunk, length int) {
	m := hunkRanges().FindStringSubmatch(lines[0])
	if m == nil {
		return h, 0
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(cmp.Or(digits, "1")) // the pattern takes only digits
		return n
	}
	oldCount, newCount := number(m[2]), number(m[3])
	var kinds []byte
	for length = 1; len(h.old) < oldCount || len(h.new) < newCount; length++ {
		if length == len(lines) {
			return h, 0
		}
		kind, text := lines[length][0], lines[length][1:]
		if kind == '\n' || kind == '\t' {
			kind, text = ' ', lines[length] // context that lost its leading space
		} else if kind != ' ' && kind != '-' && kind != '+' {
			return h, 0
		}
		if length+1 < len(lines) && lines[length+1][0] == '\\' {
			text, length = strings.TrimSuffix(text, "\n"), length+1
		}
		kinds = append(kinds, kind)
		if kind != '+' {
			h.old = append(h.old, text)
		}
		if kind != '-' {
			h.new = append(h.new, text)
		}
	}
	if len(h.old) != oldCount || len(h.new) != newCount {
		return h, 0
	}
	// A range of no lines names the line before it.
	h.start = max(0, number(m[1])-min(1, oldCount))
	change := strings.TrimLeft(string(kinds), " ")
	lead, trail := len(kinds)-len(change), len(change)-len(strings.TrimRight(change, " "))
	h.lead, h.trail = h.old[:lead], h.old[oldCount-trail:]
	h.old, h.new = h.old[lead:oldCount-trail], h.new[lead:newCount-trail]
	return h, length
}

// name reads the path in a header, which may be quoted, or have a time after it.
func (s *section) name(header string) string {
	text := s.headers[header]
	if quoted := quotedName().FindString(text); quoted != "" {
		return nameEscape().ReplaceAllStringFunc(quoted[1:len(quoted)-1], func(escape string) string {
			plain, _ := strconv.Unquote(`"` + escape + `"`) // git refuses what is left of a bad name
			return plain
		})
	}
	text, _, _ = strings.Cut(text, "\t")
	return timeAfterName().ReplaceAllString(text, "")
}

var (
	quotedName    = lazy.Regexp(`^"(\\.|[^"\\])*"`)
	nameEscape    = lazy.Regexp(`\\([0-7]{3}|.)`)
	timeAfterName = lazy.Regexp(` +\d{4}-\d\d-\d\d \d\d:\d\d:\d\d.*$`)
	// diff -N gives a file that is not there the time zero.
	timeZero = lazy.Regexp(`\s(1970-01-01|1969-12-31) \d\d:\d\d:00`)
)

// absent reports whether the header "---" or "+++" says that there is no file on its side.
func (s *section) absent(header string) bool {
	return strings.TrimSpace(s.name(header)) == "/dev/null" || timeZero().MatchString(s.headers[header])
}
