package hunks_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/hunks"
	"assay/artifacts/result"
)

const patch = `diff --git "a/na\303\257ve.py" "b/na\303\257ve.py"
--- "a/na\303\257ve.py"
+++ "b/na\303\257ve.py"
@@ -1,5 +1,5 @@
 a
-b
+B
+C
 d
-e
 f
@@ -20,2 +20,1 @@ def g():
 t
-u
diff --git a/run.sh b/run.sh
old mode 100644
new mode 100755
`

func TestMarkShowsEveryRange(t *testing.T) {
	text, err := hunks.Mark(strings.NewReader(patch), []result.Change{
		{Path: "naïve.py", StartLine: 2, EndLine: 3, Account: "compared", Why: "on 9 inputs\n# inert"},
		{Path: "naïve.py", StartLine: 21, EndLine: 21, Deleted: true, Account: "inert"},
		{Path: "naïve.py", StartLine: 21, EndLine: 21, Account: "different", Why: "u is gone"},
		{Path: "run.sh", Account: "unaccounted"},
		{Path: "user.py", StartLine: 1, EndLine: 1, Account: "different"},
	})
	require.NoError(t, err)
	require.Equal(t, `=== naïve.py
# different, line 21: u is gone
@@ -1,5 +1,5 @@
# compared, lines 2-3: on 9 inputs\n# inert
 a
-b
+B
+C
 d
-e
 f
@@ -20,2 +20,1 @@ def g():
# inert, old line 21
 t
-u
=== run.sh (mode 100755)
# unaccounted
=== user.py (unchanged)
# different, line 1
`, text)
}
