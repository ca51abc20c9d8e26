// Package editscript has the interpreters of edit scripts: reference solutions
// that name definitions and anchors, and so hold none of the repository's code.
package editscript

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"path"

	"assay/plugins/sdk"
)

// ExitMisfit is an interpreter's exit code for a script that is malformed, or
// does not fit the tree. It has then changed nothing, and printed why.
const ExitMisfit = 3

//go:embed pyedit/*.py
var pyedit embed.FS

// Interpreter applies the scripts of one format.
type Interpreter struct {
	Tool sdk.Tool
	// Files must be the working directory of its commands, each of which starts with a program of Tool.
	Files fs.FS
	// Apply, followed by a tree and a script, edits the tree.
	Apply []string
	// Check, followed by the old tree and the new, prints what the edit broke, and fails if it broke anything.
	Check []string
}

// For returns the interpreter of a solution, unless it is a patch.
func For(solution string) (Interpreter, bool) {
	if path.Ext(solution) != ".pyedit" {
		return Interpreter{}, false
	}
	return Interpreter{
		Tool:  sdk.Tool{Name: "python", Conda: []string{"python=3.12.15"}},
		Files: pyedit,
		Apply: []string{"python", "-ESB", "-m", "pyedit.main"},
		Check: []string{"python", "-ESB", "-m", "pyedit.check"},
	}, true
}

// Version changes with the interpreter's code and with its tool's pins.
func (i Interpreter) Version() (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, i.Tool.Conda, i.Tool.PyPI, i.Apply)
	err := fs.WalkDir(i.Files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content, err := fs.ReadFile(i.Files, name)
		fmt.Fprintf(hash, "%x %q\n", sha256.Sum256(content), name)
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
