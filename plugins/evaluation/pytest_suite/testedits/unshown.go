package testedits

import (
	"slices"
	"strings"

	"assay/plugins/suite"
)

// testMove is the id of a test, a class or a file, at baseline and in the patch.
type testMove struct{ Old, New string }

// Unshown lists the edits that were left out although they keep every assertion,
// and the source may have changed in a way that needs them.
func (r Result) Unshown() []Edit {
	edits := slices.DeleteFunc(slices.Clone(r.Rejected), func(e Edit) bool {
		return !slices.Contains(r.harmless, e.File)
	})
	if len(edits) == 0 {
		// What was left out is a move or an import, which is not listed as rejected.
		for _, name := range r.harmless {
			edits = append(edits, Edit{File: name})
		}
	}
	return edits
}

// IsSplit reports whether the patch's form of a test calls several new functions in place of one that went.
func (r Result) IsSplit(id string) bool {
	test, _, _ := strings.Cut(id, "[")
	return slices.ContainsFunc(r.split, func(e Edit) bool { return e.String() == test })
}

// UseUnshown gives the files of [Result.Unshown] the patch's form.
func (r Result) UseUnshown(workspace string) error { return r.useWrittenOf(workspace, r.harmless) }

// PatchedID is the id that a test of the baseline has after [Result.UseUnshown].
func (r Result) PatchedID(id string) string {
	if !slices.Contains(r.harmless, suite.GroupOf(id)) {
		return id
	}
	return r.WrittenID(id)
}

// WrittenID is the id that a test of the baseline has in the patch's form of the tests.
func (r Result) WrittenID(id string) string {
	var nearest testMove
	for _, m := range r.testMoves {
		rest, found := strings.CutPrefix(id, m.Old)
		if found && (rest == "" || rest[0] == ':' || rest[0] == '[') && len(m.Old) > len(nearest.Old) {
			nearest = m
		}
	}
	return nearest.New + id[len(nearest.Old):]
}
