package suite

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// MaxFileBytes is the size of the largest file that is read as code.
const MaxFileBytes = 4 << 20

var (
	document = lazy.Regexp(`(?i)\.(md|rst|adoc)$|(^|/)(readme|changes|changelog|news|license)[^/]*$`)
	// A framework finds these by convention, so the product need not name them.
	resource = lazy.Regexp(`(^|/)(src/main|templates|static|locales?|migrations)/`)
)

// IsDocument reports whether a file is written for people.
func IsDocument(name string) bool { return document().MatchString(name) }

// ProductData returns those of some changed files that the product may read. A
// refactoring can need a change to one of them. The others are documents, or only
// tests read them, so their form at baseline decides.
func ProductData(req sdk.Request, paths []string) []string {
	candidates := slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		return lang.UsualRole(name) == lang.Expected && !strings.Contains("/"+name, "/src/main/")
	})
	if len(candidates) == 0 {
		return nil
	}
	byProduct, byTests := map[string]bool{}, map[string]bool{}
	note := func(dir, file string) {
		named, role := byProduct, lang.UsualRole(file)
		if role == lang.Test {
			named = byTests
		} else if role != lang.Source {
			return
		}
		text := ReadCode(dir, file)
		for _, name := range candidates {
			named[name] = named[name] || mentions(text, name, role == lang.Test)
		}
	}
	//nolint:errcheck // a snapshot can be read
	fs.WalkDir(os.DirFS(req.Baseline), ".", func(file string, d fs.DirEntry, _ error) error {
		if d != nil && d.Type().IsRegular() {
			note(req.Baseline, file)
		}
		return nil
	})
	for _, c := range req.Changes {
		if lang.UsualRole(c.Path) == lang.Source {
			note(req.Workspace, c.Path)
		}
	}
	return slices.DeleteFunc(candidates, func(name string) bool {
		return !byProduct[name] && !resource().MatchString(name) && (byTests[name] || IsDocument(name))
	})
}

// NextRound is for a module that distrusts several groups of changes. It returns the
// first group that the request does not undo yet, for [sdk.Suite.Distrusted].
//
// Tests' files must come before the product's data. If both were put back at once, a
// break in that data and an expected output that was rewritten to match would cancel out.
func NextRound(req sdk.Request, groups ...[]string) []string {
	for _, group := range groups {
		if len(group) > 0 && !slices.Contains(req.Undo, group[0]) {
			return group
		}
	}
	return nil
}

// mentions looks for a file's name, or for a folder of it in a quoted path, as
// code has it that builds the name. With nearest, only its own folder counts.
func mentions(text []byte, name string, nearest bool) bool {
	if bytes.Contains(text, []byte(path.Base(name))) {
		return true
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		folder := []byte(path.Base(dir))
		for rest := text; ; {
			before, after, found := bytes.Cut(rest, folder)
			if !found {
				break
			}
			opens := len(before) > 0 && strings.IndexByte("\"'`/", before[len(before)-1]) >= 0 ||
				bytes.HasSuffix(before, []byte("go:embed "))
			if opens && len(after) > 0 && strings.IndexByte("\"'`/\n", after[0]) >= 0 {
				return true
			}
			rest = after
		}
		if nearest {
			break
		}
	}
	return false
}

// ReadCode returns a file of a tree. It is nil if the file is absent, too
// large, or not a plain file.
func ReadCode(dir, name string) []byte {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileBytes {
		return nil
	}
	text, _ := root.ReadFile(name) // then it is nil
	return text
}
