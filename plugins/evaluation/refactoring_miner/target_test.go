package refactoringminer

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
)

func TestALinkNamedAfterTheClassIsNoTarget(t *testing.T) {
	dir := files{"src/p/A.java": "package p; class A { void f() {} }", "docs/index.md": ""}.write(t)
	require.NoError(t, os.Symlink("../src/p/A.java", filepath.Join(dir, "docs/A.java")))
	require.NoError(t, os.Symlink("gone", filepath.Join(dir, "A.java")))

	targets, err := findTargets(lang.NewTree(t.Context(), os.DirFS(dir), languages.Of),
		options{Class: "p.A", Method: "f"})
	require.NoError(t, err)
	require.Len(t, targets, 1)
	require.Equal(t, "src/p/A.java", targets[0].file())
}
