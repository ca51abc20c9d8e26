package testedits

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// DataMove is a file of data that a patch moves or copies.
type DataMove struct {
	From, To string
	// Edited is true if its content changes too.
	Edited bool
}

// DataMoves pairs each added file of data with the baseline's file that it comes
// from: one that is deleted and has its name or content, or one that has both.
func DataMoves(baseline, patched string, changes []sdk.Change) (moves []DataMove) {
	byStatus, names := map[sdk.ChangeStatus][]string{}, map[string]bool{}
	for _, c := range changes {
		if !java.IsSource(c.Path) {
			byStatus[c.Status] = append(byStatus[c.Status], c.Path)
			names[path.Base(c.Path)] = true
		}
	}
	if len(byStatus[sdk.Added]) == 0 {
		return nil
	}
	candidates := slices.Clone(byStatus[sdk.Deleted])
	//nolint:errcheck // a snapshot can be read
	fs.WalkDir(os.DirFS(baseline), ".", func(file string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && names[d.Name()] {
			candidates = append(candidates, file)
		}
		return nil
	})
	contents, deleted := map[string][]byte{}, setOf(byStatus[sdk.Deleted])
	for _, from := range candidates {
		contents[from] = suite.ReadCode(baseline, from)
	}
	for _, to := range byStatus[sdk.Added] {
		content := suite.ReadCode(patched, to)
		var best DataMove
		var bestRank []int
		for _, from := range candidates {
			// A file that is too large to read counts as edited.
			equal := content != nil && contents[from] != nil && bytes.Equal(content, contents[from])
			signs := count(deleted[from]) + count(equal) + count(path.Base(from) == path.Base(to))
			rank := []int{signs, count(deleted[from]), commonSuffix(from, to) + commonPrefix(from, to)}
			if signs >= 2 && slices.Compare(rank, bestRank) > 0 {
				best, bestRank = DataMove{from, to, !equal}, rank
			}
		}
		if bestRank != nil {
			moves = append(moves, best)
		}
	}
	return moves
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// formerPath returns a string literal of the patched tree as it was before the
// file that it names was moved. It may be the whole path, or any part of it.
func (p *patch) formerPath(f *java.File, quoted string) string {
	text := strings.Trim(quoted, `"`)
	if f.Project == p.Before || len(p.data) == 0 || strings.Trim(text, "/") == "" || p.changedFilesHeld(quoted) {
		return quoted
	}
	for _, m := range p.data {
		scheme, part := "", text
		if i := strings.IndexByte(text, ':'); i >= 0 {
			scheme, part = text[:i+1], text[i+1:]
		}
		from, to := "/"+m.From, "/"+m.To
		for i := range len(to) {
			if !strings.HasPrefix(to[i:], part) || (to[i] != '/' && to[i-1] != '/') {
				continue
			}
			start, end := to[:i], to[i+len(part):]
			// If the two paths are the same around the part that the test names, only that part changed.
			rest, ok := strings.CutPrefix(from, start)
			former := `"` + scheme + strings.TrimSuffix(rest, end) + `"`
			if ok && strings.HasSuffix(rest, end) && p.changedFilesHeld(former) {
				return former
			}
		}
		// The file may have left its module too, or be named in another way than before.
		if strings.HasSuffix(to, "/"+strings.TrimPrefix(part, "/")) {
			for i := range len(from) {
				former := `"` + scheme + from[i:] + `"`
				if (from[i] == '/' || from[i-1] == '/') && p.changedFilesHeld(former) {
					return former
				}
			}
		}
	}
	return quoted
}

// changedFilesHeld reports whether the baseline has a text in a file that the patch changes.
func (p *patch) changedFilesHeld(text string) bool {
	for name := range p.Changed {
		if f := p.Before.File(name); f != nil && bytes.Contains(f.Text, []byte(text)) {
			return true
		}
	}
	return false
}
