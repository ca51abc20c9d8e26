package testedits

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/plugins/process"
)

// Unshown lists the edits that were left out although they keep every assertion and
// value, and the source changed in a way that can need them.
func (r Result) Unshown() []Edit {
	return slices.DeleteFunc(slices.Clone(r.Rejected), func(e Edit) bool { return r.harmless[e.File] == nil })
}

// IsSplit reports whether the patch's form of a test calls several new functions in place of one that went.
func (r Result) IsSplit(id string) bool {
	test, _, _ := strings.Cut(id, "[")
	return slices.ContainsFunc(r.split, func(e Edit) bool { return e.String() == test })
}

// UseUnshown gives the files of [Result.Unshown] the patch's form.
func (r Result) UseUnshown(workspace string) error {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, text := range r.harmless {
		// Python would take a file of the same size and second for the one that it compiled.
		mode, written := os.FileMode(0o644), time.Now()
		if info := lstat(workspace, name); info != nil {
			mode, written = info.Mode().Perm(), info.ModTime().Add(2*time.Second)
		}
		if err := errors.Join(process.Place(root, name, text, mode), root.Chtimes(name, written, written)); err != nil {
			return err
		}
	}
	return nil
}

// keepHarmless reads the patch's form of files, which was set aside or is still in place.
func (r *Result) keepHarmless(j job, names []string) (err error) {
	r.harmless = map[string][]byte{}
	for _, name := range names {
		root := j.Theirs
		if lstat(root, name) == nil {
			root = j.Workspace
		}
		if r.harmless[name], err = os.ReadFile(filepath.Join(root, name)); err != nil {
			return err
		}
	}
	return nil
}
