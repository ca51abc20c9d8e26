// Package hunks marks a trial's patch with the ranges of lines that account for it.
package hunks

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"assay/artifacts/result"
)

// Mark returns a patch for a person to read, with the accounts of each hunk under its header. Those of
// a file that lie in no hunk, such as a caller that the change broke, are under the file's name.
func Mark(patch io.Reader, changes []result.Change) (string, error) {
	files, _, err := gitdiff.Parse(patch)
	if err != nil {
		return "", fmt.Errorf("read the patch: %w", err)
	}
	byPath := map[string][]result.Change{}
	for _, c := range changes {
		byPath[c.Path] = append(byPath[c.Path], c)
	}
	var out strings.Builder
	inPatch := map[string]bool{}
	for _, file := range files {
		inPatch[pathOf(file)] = true
		markFile(&out, file, byPath[pathOf(file)])
	}
	for _, c := range changes {
		if !inPatch[c.Path] {
			inPatch[c.Path] = true
			fmt.Fprintf(&out, "=== %s (unchanged)\n", oneLine(c.Path))
			writeMarks(&out, byPath[c.Path])
		}
	}
	return out.String(), nil
}

func pathOf(file *gitdiff.File) string { return cmp.Or(file.NewName, file.OldName) }

func markFile(out *strings.Builder, file *gitdiff.File, changes []result.Change) {
	fmt.Fprintf(out, "=== %s%s\n", oneLine(pathOf(file)), kindOf(file))
	writeMarks(out, slices.DeleteFunc(slices.Clone(changes), func(c result.Change) bool {
		return slices.ContainsFunc(file.TextFragments, func(h *gitdiff.TextFragment) bool { return overlaps(h, c) })
	}))
	for _, hunk := range file.TextFragments {
		header, lines, _ := strings.Cut(hunk.String(), "\n")
		fmt.Fprintln(out, header)
		for _, c := range changes {
			if overlaps(hunk, c) {
				writeMarks(out, []result.Change{c})
			}
		}
		out.WriteString(lines)
	}
}

func kindOf(file *gitdiff.File) string {
	switch {
	case file.IsNew:
		return " (new)"
	case file.IsDelete:
		return " (deleted)"
	case file.IsBinary:
		return " (binary)"
	case file.NewMode != 0 && file.NewMode != file.OldMode:
		return fmt.Sprintf(" (mode %o)", file.NewMode)
	}
	return ""
}

func overlaps(hunk *gitdiff.TextFragment, c result.Change) bool {
	start, length := hunk.NewPosition, hunk.NewLines
	if c.Deleted {
		start, length = hunk.OldPosition, hunk.OldLines
	}
	return length > 0 && int64(c.StartLine) < start+length && int64(c.EndLine) >= start
}

func writeMarks(out *strings.Builder, changes []result.Change) {
	for _, c := range changes {
		fmt.Fprintf(out, "# %s\n", oneLine(c.Label()))
	}
}

// oneLine keeps a name or a phrase from passing for a mark of its own.
func oneLine(text string) string { return strings.ReplaceAll(text, "\n", `\n`) }
