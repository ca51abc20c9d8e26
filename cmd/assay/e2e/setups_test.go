package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func compliance(t client.Trial) string { return *t.SetupCompliance + " " + marshal(t.SetupExercised) }

func TestSelfCheck(t *testing.T) {
	h := newHome(t)
	// Comparing old and new code would import the slow module many times over.
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest, h.read(manifest)+"  without: [behaviour]\n")
	s := h.serve()
	// The checks take far longer than the platform's own work on the trial.
	const slow = "printf 'import time\\ntime.sleep(1.5)\\n' >> shop.py; "
	trial := s.shell(rename+`; sed -i 's/- discount/+ discount/' shop.py; ./eval.sh; echo "exit $?"
		sed -i 's/+ discount/- discount/' shop.py; `+slow+
		`./eval.sh; echo "exit $?"; ./eval.sh; ./eval.sh; echo "exit $?"; git status --short`,
		"--setup", "s1_eval", "--stages", "pyrefactor")
	require.GreaterOrEqual(t, *trial.SelfCheckSeconds, 3.0)
	requireOffTheClock(t, trial, *trial.SelfCheckSeconds)
	require.Equal(t, "conformant true", compliance(trial))
	require.EqualValues(t, 3, *trial.EvalAttempts)
	terminal := s.artifact(trial, "terminal.log")
	require.Regexp(t, `(?s)Check 1 of 3.*failed.*test_discount.*assert 7 == 3.*exit 1.*Check 2 of 3.*passed.*exit `+
		`0.*All 3 checks are used.*exit 1\s+\S*M\S* shop.py\s+$`, terminal)
	require.NotContains(t, terminal, "Grader")
	require.Contains(t, s.artifact(trial, "prompt.md"), "./eval.sh")
	require.Contains(t, s.artifact(trial, "selfcheck/1/diff.patch"), "+ discount")
	require.NotContains(t, s.artifact(trial, "diff.patch"), "eval.sh")

	graded := s.shell("echo '# x' >> shop.py; ./eval.sh; "+rename+"; ./eval.sh", "--setup", "s1_eval",
		"--self-check-grader", "--stages", quick)
	require.Regexp(t, `(?s)Grader: failed.*Grader: passed`, s.artifact(graded, "terminal.log"))
	require.NotContains(t, s.artifact(graded, "terminal.log"), "_sum_of", "the grader's own message is not shown")
	require.True(t, *parse[client.Run](t, s.get("/api/runs/"+graded.RunID)).SelfCheck.Grader)

	unused := s.shell("true", "--setup", "s1_eval", "--stages", quick)
	require.Equal(t, "setup_not_exercised false", compliance(unused))
	require.Zero(t, *unused.EvalAttempts)
	require.Nil(t, s.shell("test ! -e eval.sh", "--stages", quick).EvalAttempts)
}

func TestComplianceComesFromWhatTheAgentDid(t *testing.T) {
	h := newHome(t)
	h.ownAgent("  setups: [s1, s3, s1_lsp]\n  signals: {subagentTools: [delegate], lspTools: [never-offered]}\n")
	h.useProvider(calls("delegate", `echo "$ASSAY_LSP_LANGUAGES"`))
	s := h.serve()
	for setup, want := range map[string]string{"s3": "conformant true", "s1": "unexpected_capability_use true"} {
		require.Equal(t,
			want, compliance(parse[document](t, s.ok(own("--setup", setup, "--stages", quick)...)).Trials[0]))
	}
	s.refused("the setup s1_eval needs a way to run eval.sh, which the agent own lacks; "+
		"valid for it: s1, s3, s1_lsp", own("--setup", "s1_eval")...)
}

func TestALanguageServerIsProvenBeforeTheAgentStarts(t *testing.T) {
	h := newHome(t)
	h.ownAgent("  setups: [s1_lsp]\n  signals: {lspTools: [sh]}\n")
	model := calls("sh", `echo "$ASSAY_LSP_LANGUAGES"; test -x "$ASSAY_LSP_COMMAND" && echo found`)
	h.useProvider(model)
	run := own("--setup", "s1_lsp", "--stages", quick)
	for _, c := range [][3]string{
		{"", "pylsp", `".py":"python"`}, {"A.java B.java C.java", "jdtls", `".java":"java"`},
	} {
		for name := range strings.FieldsSeq(c[0]) {
			h.write("plugins/benchmarks/toy/repo/"+name, "class "+name[:1]+" {}\n")
		}
		trial := parse[document](t, h.ok(run...)).Trials[0]
		require.Contains(t, trial.Provenance.Plugins, "lsp/"+c[1])
		require.Contains(t, h.artifact(trial, "lsp.log"), `"referencesProvider":true`)
		require.Regexp(t, c[2]+`.*\s+found`, h.artifact(trial, "terminal.log"))
		require.Equal(t, "setup_unavailable false", compliance(trial),
			"the tool answered without ever starting the server")
	}

	before := len(model.Requests())
	h.write("plugins/lsp/broken/plugin.yaml",
		"{apiVersion: 1, version: 1, lsp: {command: [sh, -c, 'echo the cause >&2'], languages: {.java: java}}}")
	trial := parse[document](t, h.assay(run...).stdout).Trials[0]
	require.Equal(t, "error null null null null setup_unavailable", verdicts(trial))
	require.Equal(t, "setup_unavailable false", compliance(trial))
	require.Contains(t, h.artifact(trial, "lsp.log"), "the cause")
	require.Len(t, model.Requests(), before)
}
