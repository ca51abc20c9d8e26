package lang

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// ReadHunks lists the runs of lines that the patch in a file changes, by path.
func ReadHunks(patchFile string) (map[string][]Hunk, error) {
	patch, err := os.Open(patchFile)
	if err != nil {
		return nil, err
	}
	defer patch.Close()
	files, _, err := gitdiff.Parse(patch)
	if err != nil {
		return nil, fmt.Errorf("read the patch: %w", err)
	}
	hunks := map[string][]Hunk{}
	for _, file := range files {
		name := cmp.Or(file.NewName, file.OldName)
		for _, fragment := range file.TextFragments {
			hunks[name] = append(hunks[name], hunksOf(fragment)...)
		}
	}
	return hunks, nil
}

func hunksOf(f *gitdiff.TextFragment) (hunks []Hunk) {
	// These are the last lines passed. A header with no lines on a side names the line before.
	before, after := int(f.OldPosition-min(1, f.OldLines)), int(f.NewPosition-min(1, f.NewLines))
	for i, line := range f.Lines {
		if line.Op != gitdiff.OpContext && (i == 0 || f.Lines[i-1].Op == gitdiff.OpContext) {
			hunks = append(hunks, Hunk{Span{before + 1, before}, Span{after + 1, after}})
		}
		if line.Old() {
			before++
		}
		if line.New() {
			after++
		}
		if line.Op != gitdiff.OpContext {
			hunks[len(hunks)-1].Before.End, hunks[len(hunks)-1].After.End = before, after
		}
	}
	return hunks
}

// UseHunks makes each file's hunks those that a person sees in the patch, since moved code can be lined up
// in several ways. A file keeps its own where git counts lines otherwise, as with a lone carriage return.
func (c *Change) UseHunks(hunks map[string][]Hunk) {
	for i, f := range c.Files {
		before, after := f.Before.lines(), f.After.lines()
		for _, h := range hunks[f.Path] {
			blank(before, h.Before)
			blank(after, h.After)
		}
		isBlank := func(line string) bool { return line == "" }
		if slices.Equal(slices.DeleteFunc(before, isBlank), slices.DeleteFunc(after, isBlank)) {
			c.Files[i].hunks = hunks[f.Path]
		}
	}
}

func blank(lines []string, span Span) {
	clear(lines[min(span.Start-1, len(lines)):min(span.End, len(lines))])
}
