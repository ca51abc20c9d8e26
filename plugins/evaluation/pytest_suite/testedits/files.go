package testedits

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"assay/plugins/process"
	"assay/plugins/sdk"
)

// maxFileBytes bounds the files that are analysed.
const maxFileBytes = 4 << 20

// restore undoes changes in the workspace.
func restore(req sdk.Request, changes []sdk.Change) error {
	root, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	return process.Undo(root, req.Baseline, changes)
}

// lstat is nil for a file that is missing or behind a link.
func lstat(root, name string) fs.FileInfo {
	var info fs.FileInfo
	for part := range strings.SplitSeq(name, "/") {
		if info != nil && !info.IsDir() {
			return nil
		}
		root = filepath.Join(root, part)
		if info, _ = os.Lstat(root); info == nil {
			return nil
		}
	}
	return info
}

// isPlainFile reports whether a file can be handed to the analysis.
func isPlainFile(root, name string) bool {
	info := lstat(root, name)
	return info != nil && info.Mode().IsRegular() && info.Size() <= maxFileBytes && utf8.ValidString(name)
}
