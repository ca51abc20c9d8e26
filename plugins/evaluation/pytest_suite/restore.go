package pytestsuite

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/sdk"
)

// testFiles decide what the tests check, which of them run, and how.
var testFiles = []string{
	"test_*.py", "*_test.py", "conftest.py", "tests/*", "*/tests/*", "test/*",
	"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg",
	// Bytecode can run in place of the source beside it.
	"*.pyc",
}

// restoreTests undoes the patch's edits to the tests, so that the patched code
// faces the tests that the baseline faced. It returns the paths that it undid.
func restoreTests(req sdk.Request, more []string) ([]string, error) {
	patterns := slices.Concat(testFiles, more)
	restored := []string{}
	for _, c := range req.Changes {
		if !glob.MatchFile(patterns, c.Path) {
			continue
		}
		restored = append(restored, c.Path)
		if c.Status == sdk.Added {
			// It is gone already if a restored file took its folder's place.
			os.Remove(filepath.Join(req.Workspace, c.Path)) //nolint:errcheck // see above
		} else if err := restore(req.Baseline, req.Workspace, c.Path); err != nil {
			return nil, err
		}
	}
	return restored, nil
}

func restore(baseline, workspace, name string) error {
	// The patch may have put a file or a link where a folder was.
	target := workspace
	for part := range strings.SplitSeq(name, "/") {
		if info, err := os.Lstat(target); err != nil || !info.IsDir() {
			if err := errors.Join(os.RemoveAll(target), os.Mkdir(target, 0o755)); err != nil {
				return err
			}
		}
		target = filepath.Join(target, part)
	}
	source := filepath.Join(baseline, name)
	info, err := os.Lstat(source)
	if err := errors.Join(err, os.RemoveAll(target)); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		link, err := os.Readlink(source)
		return errors.Join(err, os.Symlink(link, target))
	}
	data, err := os.ReadFile(source)
	return errors.Join(err, os.WriteFile(target, data, info.Mode().Perm()))
}
