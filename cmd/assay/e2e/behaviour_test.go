package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/openapi/client"
)

// The test of shipping tries neither side of its limit closely, and nothing can run upload.
const shippingShop = `

def shipping(weight):
    if weight > 20:
        return 9
    return 4


def upload(order):
    import absent

    return absent.send(order, retries=3)
`

const extracted = `def _is_heavy(weight):
    return weight > 20


def shipping(weight):
    if _is_heavy(weight):
`

// rewrite is a command that puts a text in place of shop.py.
func rewrite(text string) string { return "cat > shop.py <<'END'\n" + text + "END" }

func accounts(trial client.Trial) (all []string) {
	for _, change := range *trial.Changes {
		all = append(all, string(change.Account))
	}
	return all
}

func TestEveryChangedLineIsAccountedFor(t *testing.T) {
	h := newHome(t)
	const repo, manifest = "plugins/benchmarks/toy/repo/", "plugins/benchmarks/toy/plugin.yaml"
	before := h.read(repo+"shop.py") + shippingShop
	h.write(repo+"shop.py", before)
	h.write(repo+"tests/test_shipping.py",
		"from shop import shipping\n\n\ndef test_shipping():\n    assert [shipping(1), shipping(50)] == [4, 9]\n")
	h.write(manifest, strings.NewReplacer("      solution: rename.patch\n", "", "Rename Method", "Extract Method",
		"target: _total, newName: _sum_of", "target: shipping").Replace(h.read(manifest)))
	right := strings.Replace(before, "def shipping(weight):\n    if weight > 20:\n", extracted, 1)
	slipped := strings.Replace(right, "> 20", ">= 20", 1)
	s := h.serve()

	trial := s.shell(rewrite(right))
	require.Equal(t, verified, verdicts(trial), trial.Message)
	require.Contains(t, accounts(trial), "refactoring")
	require.Contains(t, s.ok("diff", trial.ID), "\n# refactoring, line")

	different := s.shell(rewrite(slipped), "--stages", "behaviour")
	require.Equal(t, "judged false null false false behaviour_differs", verdicts(different), different.Message)
	require.Regexp(t, `(?s)^[^\n]*shipping.*eval/counterexample.py:.*=== shop.py.*\n# different, line`,
		s.ok("diff", different.ID))
	require.NotContains(t, s.artifact(different, "diff.patch"), "different")
	h.write("show.py", s.artifact(different, "eval/counterexample.py"))
	for shop, code := range map[string]int{before: 0, right: 0, slipped: 1} {
		h.write("tree/shop.py", shop)
		cmd := exec.Command(tooltest.Get(t, tooltest.Python).Bin("python"), "-B", "../show.py")
		cmd.Dir = filepath.Join(h.dir, "tree")
		out, _ := cmd.CombinedOutput()
		require.Equal(t, code, cmd.ProcessState.ExitCode(), "%s", out)
		require.Regexp(t, "got .*"+[]string{"4", "9"}[code], string(out))
	}

	unaccounted := s.shell(rewrite(strings.Replace(right, "retries=3", "retries=2", 1)))
	require.Equal(t, "judged null true null null change_unaccounted", verdicts(unaccounted), unaccounted.Message)
	require.Contains(t, unaccounted.Message, "shop.py:25")
	require.Contains(t, s.ok("runs", "show", unaccounted.RunID), "Preserved: yes 0, no 0, open 1.")

	require.Contains(t, s.get("/"), `<div id="root">`, "the dashboard is not built: run make dashboard")
	t.Log(s.playwright([]string{"ASSAY_TEST_TRIALS=" + different.ID + " " + unaccounted.ID},
		"--config", "tests/behaviour.config.ts"))
}
