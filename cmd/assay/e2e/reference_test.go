package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheReferenceDecidesTheTestsThatItChangesButNotInASelfCheck(t *testing.T) {
	h := newHome(t)
	const solution = "plugins/benchmarks/toy/rename.patch"
	h.write(solution, `--- a/shop.py
+++ b/shop.py
@@ -8,2 +8,2 @@
 def checkout(prices, discount):
-    return _total(prices) - discount
+    return _total(prices) - discount * 2
--- a/tests/test_shop.py
+++ b/tests/test_shop.py
@@ -8,2 +8,2 @@
 def test_discount():
-    assert checkout([5], 2) == 3
+    assert checkout([5], 2) == 1  # from the reference
`)
	s := h.serve()
	trial := s.shell(rename+"; sed -i 's/- discount/- 2 * discount/' shop.py; ./eval.sh", "--setup", "s1_eval")
	require.True(t, *trial.Verified, trial.Message)
	require.Contains(t, s.artifact(trial, "eval/pytest_suite.log"), "since the task changes them: 1.")
	require.Regexp(t, `(?s)Check 1 of 3.*failed.*assert 1 == 3`, s.artifact(trial, "terminal.log"))
	require.NotContains(t, s.artifact(trial, "terminal.log"), "reference")
}

func TestASelfCheckNeitherShowsNorFailsWhatTheReferenceChanges(t *testing.T) {
	h := newHome(t)
	const solution = "plugins/benchmarks/toy/rename.patch"
	// The tests pass either way.
	h.write(solution, strings.Replace(h.read(solution), "_sum_of(prices) - discount",
		"max(_sum_of(prices) - discount, 0)  # from the reference", 1))
	s := h.serve()
	trial := s.shell(rename+`; sed -i 's/_sum_of(prices) - discount/max(&, 0)/' shop.py; ./eval.sh; echo "exit $?"`,
		"--setup", "s1_eval", "--self-check-grader")
	require.Equal(t, verified, verdicts(trial), trial.Message)
	require.Contains(t, accounts(trial), "reference")
	require.Regexp(t, `(?s)Old and new code: .*Keep what the task asks for.*Grader: passed.*exit 0`,
		s.artifact(trial, "terminal.log"))
	for _, a := range trial.Artifacts {
		if a.Name == "terminal.log" || strings.HasPrefix(a.Name, "selfcheck/") {
			require.NotContains(t, s.artifact(trial, a.Name), "the reference", a.Name)
		}
	}
}
