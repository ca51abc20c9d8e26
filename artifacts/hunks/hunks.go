// Package hunks relates a trial's patch to the ranges of lines that account for it.
package hunks

import (
	"cmp"
	"fmt"
	"io"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"assay/artifacts/result"
)

// Changed lists the runs of lines that a patch changes, with no account.
func Changed(patch io.Reader) (changes []result.Change, _ error) {
	files, _, err := gitdiff.Parse(patch)
	if err != nil {
		return nil, fmt.Errorf("read the patch: %w", err)
	}
	for _, file := range files {
		if len(file.TextFragments) == 0 {
			changes = append(changes, result.Change{Path: pathOf(file)})
		}
		for _, hunk := range file.TextFragments {
			changes = append(changes, runsOf(pathOf(file), hunk)...)
		}
	}
	return changes, nil
}

func pathOf(file *gitdiff.File) string { return cmp.Or(file.NewName, file.OldName) }

func runsOf(path string, hunk *gitdiff.TextFragment) (runs []result.Change) {
	before, after := int(hunk.OldPosition), int(hunk.NewPosition)
	for i := 0; i < len(hunk.Lines); i++ {
		removed, added := 0, 0
		for ; i < len(hunk.Lines) && hunk.Lines[i].Op != gitdiff.OpContext; i++ {
			if hunk.Lines[i].Op == gitdiff.OpAdd {
				added++
			} else {
				removed++
			}
		}
		if added > 0 {
			runs = append(runs, result.Change{Path: path, StartLine: after, EndLine: after + added - 1})
		} else if removed > 0 {
			runs = append(runs, result.Change{
				Path: path, StartLine: before, EndLine: before + removed - 1, Deleted: true,
			})
		}
		before, after = before+removed+1, after+added+1
	}
	return runs
}
