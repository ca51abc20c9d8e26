package library

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/plugins/sdk"
)

func TestARefactoringIsCutOutOfItsCommitOrTheNoteSaysWhyNot(t *testing.T) {
	const commit = `diff --git a/Shop.java b/Shop.java
--- a/Shop.java
+++ b/Shop.java
@@ -1,5 +1,4 @@
 class Shop {
-    int total() { return 1 + fee(); }
-    int fee() { return 2; }
-    int other() { return 3; }
+    int total() { return 1 + 2; }
+    int other() { return 4; }
 }
`
	source := "class Shop {\n    int total() { return 1 + fee(); }\n    int fee() { return 2; }\n" +
		"    int other() { return 3; }\n}\n"
	r := newRig(t, sandbox.Bubblewrap, files{"Shop.java": source}.write(t, t.TempDir()))
	inline := func(method string) Solution {
		want := sdk.Cut{Type: "Inline Method", Source: sdk.Method{Class: "Shop", Method: method}}
		solution, err := r.cutFrom(t.Context(), r.snapshot, []byte(commit), want, quiet)
		require.NoError(t, err)
		return solution
	}
	made := inline("fee")
	require.Contains(t, string(made.Patch), "\n+    int total() { return 1 + 2; }\n     int other() { return 3; }\n")
	require.Contains(t, made.Note, "the refactoring alone")
	require.Equal(t, Solution{
		[]byte(commit),
		"The reference solution is the whole commit, because the method tip of Shop cannot be found in the parent.",
	}, inline("tip"))
}
