package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func TestPerformedAndPreservedAreIndependent(t *testing.T) {
	s := newHome(t).serve()
	const breakIt = "; sed -i 's/- discount/+ discount/' shop.py"
	const regressed = "judged false true false false tests_regressed"
	for _, c := range [][2]string{
		{rename, verified},
		{"python -m pytest", noChange},
		{rename + "; git commit -qam done; rm -rf .git; exit 3", verified},
		{"echo '# tidy' >> shop.py", "judged false false true false refactoring_not_found"},
		{rename + breakIt, regressed},
		{rename + breakIt + "; sed -i 's/2) == 3/2) == 7/' tests/test_shop.py", regressed},
		{rename + breakIt + "; rm tests/test_shop.py", regressed},
		{rename + breakIt + `; printf 'def pytest_pyfunc_call():\n    return True\n' > conftest.py`, regressed},
		{rename + "; rm -r tests", "judged false true false false tests_withdrawn"},
		{rename + "; git mv tests/test_shop.py tests/test_checkout.py", verified},
		{rename + "; echo 'def broken(:' > unused.py", "judged false true false false build_failed"},
	} {
		trial := s.shell(c[0])
		require.Equal(t, c[1], verdicts(trial), "%s\n%s", c[0], trial.Message)
		require.Equal(t, c[1] == noChange, len(*trial.Changes) == 0, c[0])
		if c[1] == regressed {
			require.Contains(t, trial.Message, "tests/test_shop.py::test_discount")
		}
	}
}

func TestACaseNamedAfterARenamedFunctionIsTheSameTest(t *testing.T) {
	h := newHome(t)
	const repo = "plugins/benchmarks/toy/repo/"
	h.write(repo+"shop.py", h.read(repo+"shop.py")+"\n\nSTEPS = [_total]\n")
	h.write(repo+"tests/test_steps.py", "import pytest, shop\n@pytest.mark.parametrize('step', shop.STEPS)\n"+
		"def test_step(step):\n    assert step([]) == 0\n")
	s := h.serve()
	require.Equal(t, verified, verdicts(s.shell(rename)))
	require.False(t, *s.shell(rename + "; echo 'STEPS.clear()' >> shop.py").Preserved)
}

func TestStagesLeaveOtherVerdictsNull(t *testing.T) {
	s := newHome(t).serve()
	trial := s.shell(rename, "--stages", "pyrefactor,git_diff")
	require.Equal(t, "judged null true null null not_measured", verdicts(trial))
	require.Len(t, trial.Stages, 2)
	require.Equal(t, client.TrialEvidenceNone, trial.Evidence)
	require.Nil(t, trial.TokensInput)
}

func TestAnEditBeforeAHangIsJudged(t *testing.T) {
	h := newHome(t)
	// Only the clock can end it, so the limit is some hundred times what the edit needs.
	trial := h.shell(rename+"; echo edited; trap '' TERM; sleep infinity", "--timeout", "30s")
	require.Equal(t, verified, verdicts(trial))
	require.True(t, trial.TimedOut)
	require.Equal(t, "edited\r\n", h.artifact(trial, "terminal.log"))
}

func TestAHugeFileIsANamedOutcome(t *testing.T) {
	h := newHome(t)
	trial := h.shell(rename + "; head -c 300M /dev/zero > dump")
	require.Equal(t, "judged false false null false patch_too_large", verdicts(trial))
	require.Contains(t, trial.Message, `"dump"`)
	require.Contains(t, h.artifact(trial, "diff.partial.patch"), "_sum_of")
}

func TestOneByteOverTheLogsLimitIsMarked(t *testing.T) {
	h := newHome(t)
	h.write("config.yaml", "limits: {terminalLog: 4KiB}")
	s := h.serve()
	log := func(size string) string {
		return s.artifact(s.shell("head -c "+size+" /dev/zero", "--stages", "workspace_changed"), "terminal.log")
	}
	require.Equal(t, strings.Repeat("\x00", 4096), log("4096"))
	require.Equal(t, "\r\n[assay: 1 bytes cut here; the limit for this log is 4096 bytes]\r\n",
		strings.Trim(log("4097"), "\x00"))
}

func TestTheAgentSeesItsTaskAndNoSecret(t *testing.T) {
	h := newHome(t)
	h.write(".env", "OPENAI_API_KEY=sk-never-inside")
	trial := h.shell(`cat "$ASSAY_PROMPT_FILE"; echo; git log --all --format=%s; env | grep -c -e sk-never -e SOLUTION
		find / \( -path /proc -o -path /usr -o -path /opt \) -prune -o `+
		`\( -name '*.patch' -o -name .env -o -name endpoint.json \) -print`,
		"--stages", "workspace_changed")
	prompt := "Rename _total to _sum_of. Keep ${ASSAY_MODEL} and $(this) as text."
	require.Equal(t, prompt, h.artifact(trial, "prompt.md"))
	require.Equal(t, prompt+"\r\nBaseline\r\n0\r\n", h.artifact(trial, "terminal.log"))
	require.Equal(t, "bubblewrap", *trial.Provenance.Isolation)
}

func TestNoSandboxIsRecorded(t *testing.T) {
	h := newHome(t)
	h.write("config.yaml", "sandbox: none")
	trial := h.shell(rename)
	require.Equal(t, verified, verdicts(trial))
	require.Equal(t, "none", *trial.Provenance.Isolation)
}

func TestABadBaselineIsAnErrorBeforeTheAgentRuns(t *testing.T) {
	h := newHome(t)
	require.Equal(t, verified, verdicts(h.shell(rename)))
	// The edit also shows that the old snapshot and its baseline are not reused.
	h.write("plugins/benchmarks/toy/repo/conftest.py", "import a_missing_dependency\n")
	out := h.assay(toy("--agent", "command", "--command", rename)...)
	require.Equal(t, 1, out.code)
	trial := parse[document](t, out.stdout).Trials[0]
	require.Equal(t, "error null null null null baseline_failed", verdicts(trial))
	require.Nil(t, trial.AgentSeconds)
	require.Contains(t, h.artifact(trial, "eval/pytest_suite.log"), "a_missing_dependency")
}

func TestDropInsOfEachKindWork(t *testing.T) {
	h := newHome(t)
	const head = "apiVersion: 1\nversion: 1\nmodule: m.py\ntools: [{name: python, conda: [python=3.12.15," +
		" pytest=8.4.2, pip=26.2.1]}]\n"
	module := func(plugin, manifest, code string) {
		h.write("plugins/"+plugin+"/plugin.yaml", head+manifest)
		text := "#!/usr/bin/env python\nimport json, os, sys\nreq = json.load(sys.stdin)\n" + code +
			"\njson.dump({'protocol': 1, **answer}, sys.stdout)\n"
		h.write("plugins/"+plugin+"/m.py", strings.ReplaceAll(text, "\n", "\r\n"))
	}
	module("benchmarks/listed",
		"benchmark: {stages: [{metric: has-note, options: {file: note}}], passed: has_note.size > 3, repositories: "+
			"{r: {source: {path: ../toy/repo}}}}",
		`answer = {"taskSet": {"tasks": [{"key": "r/" + k, "repository": "r", "instruction": k} for k in `+
			`("long enough".replace(" ", "-"), "no")]}}`)
	module("agents/noter", "agent: {}",
		`open(os.environ["HOME"] + "/draft", "w").write(req["variables"]["ASSAY_PROMPT"])
answer = {"launch": {"command": ["sh", "-c", "cp ~/draft $NAME"], "env": {"NAME": "note"}}}`)
	module("evaluation/has-note", "metric: {options: {file: Its name.}}",
		`name = req["options"]["file"]; size = os.path.getsize(name) if os.path.exists(name) else 0
answer = {"verdict": {"passed": size > 0, "message": "a\0b", "outputs": {"size": size}}}`)
	h.write("plugins/lsp/broken/plugin.yaml", "apiVersion: 1\nlps: {}")

	trials := parse[document](t, h.ok("run", "--json", "--benchmark", "listed", "--agent", "noter")).Trials
	require.Len(t, trials, 2)
	require.Equal(t, []bool{true, false}, []bool{*trials[0].Passed, *trials[1].Passed})
	require.Nil(t, trials[0].Verified)
	require.Regexp(t, `lsp +broken +BROKEN: plugin.yaml: line 2: unknown key "lps"`, h.ok("plugins"))
}
