package testedits

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assay/plugins/glob"
	"assay/plugins/process"
	"assay/plugins/sdk"
)

// writtenFile is a file as the patch has it.
type writtenFile struct {
	name    string
	deleted bool
	// isSource is true for a module of the source that holds tests.
	isSource bool
	content  []byte
	mode     os.FileMode
}

// setAside keeps the patch's form of the tests, and of the source that holds some.
func (r *Result) setAside(workspace string, tests []sdk.Change, embedding []string) error {
	changes := slices.Clone(tests)
	for _, name := range embedding {
		changes = append(changes, sdk.Change{Path: name, Status: sdk.Modified})
	}
	for _, c := range changes {
		f := writtenFile{name: c.Path, deleted: c.Status == sdk.Deleted, isSource: slices.Contains(embedding, c.Path)}
		if !f.deleted {
			if !isPlainFile(workspace, c.Path) || glob.MatchFile(bytecode, c.Path) {
				continue
			}
			content, err := os.ReadFile(filepath.Join(workspace, c.Path))
			if err != nil {
				return err
			}
			f.content, f.mode = content, lstat(workspace, c.Path).Mode().Perm()
		}
		r.written = append(r.written, f)
	}
	return nil
}

// UseWritten gives all the tests the patch's form, and returns the files that this changes.
func (r Result) UseWritten(workspace string) (changed []string, err error) {
	files := slices.DeleteFunc(slices.Clone(r.written), func(f writtenFile) bool {
		return !f.deleted && isPlainFile(workspace, f.name) && textOf(workspace, f.name) == string(f.content)
	})
	for _, f := range files {
		changed = append(changed, f.name)
	}
	return changed, writeFiles(workspace, files)
}

// LendTests writes the patch's form of its test files into a workspace, which may be another patch's, until undo is
// called.
func (r Result) LendTests(workspace string) (undo func() error, err error) {
	files := slices.DeleteFunc(slices.Clone(r.written), func(f writtenFile) bool { return f.isSource })
	var present []sdk.Change
	for _, f := range files {
		c := sdk.Change{Path: f.name, Status: sdk.Modified}
		if lstat(workspace, f.name) == nil {
			c.Status = sdk.Deleted
		}
		present = append(present, c)
	}
	var before Result
	if err := before.setAside(workspace, present, nil); err != nil {
		return nil, err
	}
	return func() error { return writeFiles(workspace, before.written) }, writeFiles(workspace, files)
}

// UseUnanalysed gives the files of [Result.Unanalysed] the patch's form.
func (r Result) UseUnanalysed(workspace string) error { return r.useWrittenOf(workspace, r.Unanalysed) }

func (r Result) useWrittenOf(workspace string, names []string) error {
	return writeFiles(workspace, slices.DeleteFunc(slices.Clone(r.written), func(f writtenFile) bool {
		return !slices.Contains(names, f.name)
	}))
}

func writeFiles(workspace string, files []writtenFile) error {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range files {
		// Python would take a file of the same size and second for the one that it compiled.
		written, before := time.Now(), lstat(workspace, f.name)
		if before != nil {
			written = before.ModTime().Add(2 * time.Second)
		}
		if !f.deleted {
			err = errors.Join(err, process.Place(root, f.name, f.content, f.mode),
				root.Chtimes(f.name, written, written))
		} else if before != nil && !before.IsDir() {
			err = errors.Join(err, root.Remove(f.name))
		}
	}
	return err
}
