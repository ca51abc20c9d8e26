package testedits

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assay/plugins/glob"
)

// testFiles decide what the tests check. A folder named test counts only at
// the root: deeper down it is as often shipped source, like django/test.
var testFiles = []string{"test_*.py", "*_test.py", "conftest.py", "tests/*", "*/tests/*", "test/*"}

// runnerFiles decide which tests run, and how.
var runnerFiles = []string{
	"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg",
	"runtests.py", "noxfile.py", "sitecustomize.py", "usercustomize.py",
}

// bytecode can run in place of the source beside it.
var bytecode = []string{"*.pyc", "*.pyo"}

// IsTestFile reports whether a path, relative to the root and with forward
// slashes, belongs to the tests or to their runner. One of morePatterns that
// starts with "!" names source that only looks like a test.
func IsTestFile(path string, morePatterns []string) bool {
	if glob.MatchFile(bytecode, path) {
		return true
	}
	found := glob.MatchFile(testFiles, path) || glob.MatchFile(runnerFiles, path)
	for _, pattern := range morePatterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if glob.MatchFile([]string{pattern}, path) {
			found = !negated
		}
	}
	return found
}

// remove deletes a file of the workspace, but never one behind a link.
func remove(workspace, name string) error {
	target := workspace
	for part := range strings.SplitSeq(name, "/") {
		if info, err := os.Lstat(target); err != nil || !info.IsDir() {
			return nil //nolint:nilerr // without its folder, the file is gone
		}
		target = filepath.Join(target, part)
	}
	return os.RemoveAll(target)
}

// clearWay makes real folders down to name, and removes what is at name. The
// patch may have put a file or a link where a folder was.
func clearWay(workspace, name string) (string, error) {
	target := workspace
	for part := range strings.SplitSeq(name, "/") {
		if info, err := os.Lstat(target); target != workspace && (err != nil || !info.IsDir()) {
			if err := errors.Join(os.RemoveAll(target), os.Mkdir(target, 0o755)); err != nil {
				return "", err
			}
		}
		target = filepath.Join(target, part)
	}
	return target, os.RemoveAll(target)
}

// put copies a file or a link to name in the workspace.
func put(source, workspace, name string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	target, err := clearWay(workspace, name)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		link, err := os.Readlink(source)
		return errors.Join(err, os.Symlink(link, target))
	}
	data, err := os.ReadFile(source)
	return errors.Join(err, os.WriteFile(target, data, info.Mode().Perm()|0o200))
}
