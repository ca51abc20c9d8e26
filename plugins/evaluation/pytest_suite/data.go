package pytestsuite

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits"
	"assay/plugins/lang"
	"assay/plugins/process"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

var (
	prose      = regexp.MustCompile(`(?i)\.(md|rst|adoc)$`)
	globSyntax = regexp.MustCompile(`[*?\[\\]`)
)

// data is the changed files outside the tests' folders that a test may compare with.
//
// Nothing tells for certain whose a file is, so a pass needs a run with each in
// the patch's form and one with each in the baseline's.
type data struct {
	// Only tests seem to read expected, and the product may read the others.
	expected, product []string
}

func findData(req sdk.Request, opts options) data {
	var d data
	var names []string
	for _, name := range testedits.Others(req, opts.TestFiles) {
		switch {
		case !lang.IsCode(name):
			names = append(names, name)
		// A package of the product may be called fixtures or snapshots too.
		case lang.UsualRole(name) == lang.Expected && !inPackage(req.Baseline, name):
			d.expected = append(d.expected, name)
		}
	}
	d.product = suite.ProductData(req, names)
	d.expected = append(d.expected, withoutUnread(req.Baseline, without(names, d.product))...)
	d.product = withoutMoves(req, d.product)
	return d
}

// inPackage reports whether a file is inside a package that is not itself a folder of expected outputs.
func inPackage(tree, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if isPackage(tree, dir) && lang.UsualRole(dir+"/__init__.py") != lang.Expected {
			return true
		}
	}
	return false
}

// withoutUnread leaves out the documents whose name and folder no Python file spells, which spares a run.
func withoutUnread(tree string, names []string) []string {
	unread := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !prose.MatchString(name) || lang.UsualRole(name) == lang.Expected
	})
	//nolint:errcheck // a snapshot can be read
	fs.WalkDir(os.DirFS(tree), ".", func(file string, _ fs.DirEntry, _ error) error {
		if len(unread) == 0 {
			return fs.SkipAll
		} else if strings.HasSuffix(file, ".py") && lang.UsualRole(file) == lang.Test {
			text := suite.ReadCode(tree, file)
			unread = slices.DeleteFunc(unread, func(name string) bool {
				top, _, _ := strings.Cut(name, "/")
				signs := []string{path.Ext(name) + `"`, path.Ext(name) + "'", `"` + top, "'" + top, "/" + top}
				return slices.ContainsFunc(signs, func(sign string) bool { return bytes.Contains(text, []byte(sign)) })
			})
		}
		return nil
	})
	return without(names, unread)
}

// withoutMoves leaves out the files that only went to another folder.
func withoutMoves(req sdk.Request, names []string) []string {
	type identity struct {
		base    string
		content [sha256.Size]byte
	}
	gone, added := map[identity][]string{}, map[identity][]string{}
	for _, c := range req.Changes {
		tree, side := req.Workspace, added
		if c.Status == sdk.Deleted {
			tree, side = req.Baseline, gone
		}
		if c.Status != sdk.Modified && slices.Contains(names, c.Path) {
			if text := suite.ReadCode(tree, c.Path); text != nil {
				id := identity{path.Base(c.Path), sha256.Sum256(text)}
				side[id] = append(side[id], c.Path)
			}
		}
	}
	for id, from := range gone {
		if len(added[id]) == len(from) {
			names = slices.DeleteFunc(names, func(name string) bool {
				return slices.Contains(from, name) || slices.Contains(added[id], name)
			})
		}
	}
	return names
}

// prepare answers [sdk.Request.Undo]. It returns the changes that are left, and
// patterns for the expected outputs that this run treats as the tests' own data.
func (d data) prepare(req sdk.Request) (changes []sdk.Change, patterns []string, err error) {
	var undone []sdk.Change
	for _, c := range req.Changes {
		expected, undo := slices.Contains(d.expected, c.Path), slices.Contains(req.Undo, c.Path)
		if undo && !expected {
			undone = append(undone, c)
			continue
		}
		changes = append(changes, c)
		if undo {
			patterns = append(patterns, exactly(c.Path))
		}
	}
	root, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	return changes, patterns, process.Undo(root, req.Baseline, undone)
}

// exactly is a pattern for one path.
func exactly(name string) string { return "/" + globSyntax.ReplaceAllString(name, `\$0`) }

// distrusted lists the files for the next run to put back. The task asks for the changes in trusted.
func (d data) distrusted(req sdk.Request, edits testedits.Result, trusted ...string) []string {
	return suite.NextRound(req, without(d.expected, trusted), without(edits.Reworded(), trusted),
		without(edits.Distrusted, trusted), without(d.product, slices.Concat(edits.Followed, trusted)))
}

func without(names, some []string) []string {
	some = slices.Sorted(slices.Values(some))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(some, name)
		return found
	})
}

// decisive reports whether only expected outputs were put back.
func (d data) decisive(undo []string) bool {
	return len(undo) > 0 &&
		!slices.ContainsFunc(undo, func(name string) bool { return !slices.Contains(d.expected, name) })
}
