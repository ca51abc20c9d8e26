package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func prediction(id string, patch any) string { return predictionBy("m", id, patch) }

func predictionBy(model, id string, patch any) string {
	return marshal(map[string]any{"instance_id": id, "model_name_or_path": model, "model_patch": patch})
}

func allVerdicts(trials []client.Trial) (all []string) {
	for _, t := range trials {
		all = append(all, verdicts(t))
	}
	return all
}

func TestScoreAndRescore(t *testing.T) {
	s := newHome(t).serve()
	right := s.read("plugins/benchmarks/toy/rename.patch")
	var lines []string
	for _, patch := range []any{
		right, strings.TrimSpace(right),
		nil, strings.Replace(right, "_sum_of(prices) - discount", "_sum_of(prices)", 1),
		strings.Replace(right, "-def _total", "-def stale", 1), "--- /dev/null\n+++ b/../escaped\n@@ -0,0 +1 @@\n+x\n",
	} {
		lines = append(lines, prediction("shop/rename", patch))
	}
	score := []string{"score", "--json", "--benchmark", "toy", "--predictions", filepath.Join(s.dir, "p.jsonl")}
	s.write("p.jsonl", lines[0]+"\n\n"+prediction("rename", ""))
	s.refused(`line 3: unknown instance_id "rename"; did you mean shop/rename?`, score...)
	s.write("p.jsonl", lines[0]+"\n{oops")
	s.refused("line 2: not valid JSON", score...)
	require.Empty(t, parse[client.RunPage](t, s.get("/api/runs")).Items)

	s.write("p.jsonl", "\ufeff"+strings.Join(lines, "\r\n\r\n"))
	scored := parse[document](t, s.ok(score...))
	const rejected = "judged false false null false patch_does_not_apply"
	want := []string{verified, verified, noChange, "judged false true false false tests_regressed", rejected, rejected}
	require.Equal(t, want, allVerdicts(scored.Trials))
	require.Equal(t, right, s.artifact(scored.Trials[1], "diff.patch"))
	require.Equal(t, strings.TrimSpace(right), s.artifact(scored.Trials[1], "submitted.patch"))
	require.Nil(t, scored.Trials[0].AgentSeconds)

	again := parse[document](t, s.ok("rescore", scored.ID, "--json"))
	require.Equal(t, scored.ID, *again.RescoreOf)
	require.Equal(t, want, allVerdicts(again.Trials))
}

func TestRescoreKeepsWhatTheAgentDidAndRunsNone(t *testing.T) {
	s := newHome(t).serve()
	run := s.submit(rename+"; date +%N; "+waitForGo, 2, quick)
	s.awaitFile("started")
	s.ok("runs", "skip", run)
	s.awaitFile("started")
	s.letGo()
	old := s.finish(run)[1]
	terminal := s.artifact(old, "terminal.log")

	again := parse[document](t, s.ok("rescore", run, "--stages", "all", "--json"))
	require.Equal(t, []string{"skipped null null null null", verified}, allVerdicts(again.Trials),
		"a cut-off agent's patch is not judged")
	require.Equal(t, old.AgentSeconds, again.Trials[1].AgentSeconds)
	require.Equal(t, old, s.trials(run)[1])
	s.ok("runs", "delete", run)
	require.Equal(t, terminal, s.artifact(again.Trials[1], "terminal.log"))
}

func TestAudit(t *testing.T) {
	h := newHome(t)
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write("plugins/benchmarks/toy/wrong.patch", "--- /dev/null\n+++ b/note\n@@ -0,0 +1 @@\n+x\n")
	h.write("plugins/benchmarks/toy/good.pyedit", "version(1)\nrename('shop.py:_total', '_sum_of')")
	h.write("plugins/benchmarks/toy/stale.pyedit", "version(1)\nrename('shop.py:_gone', '_sum_of')")
	h.write("plugins/benchmarks/toy/broken/conftest.py", "import missing\n")
	h.write("plugins/benchmarks/toy/red/test_red.py", "def test_red():\n    assert False\n")
	h.write(manifest, `apiVersion: 1
version: 1
benchmark:
  environment: [{name: python, conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]}]
  stages: [{metric: file_artifact, options: {paths: [shop.py], matches: _sum_of}}, {metric: pytest_suite}]
  performed: file_artifact
  preserved: pytest_suite
  repositories: {shop: {source: {path: repo}}, broken: {source: {path: broken}}, red: {source: {path: red}}}
  tasks:
    - {key: good, repository: shop, instruction: i, solution: rename.patch}
    - {key: no-solution, repository: shop, instruction: i}
    - {key: solved-already, repository: shop, instruction: i, options: {file_artifact: {matches: _total}}}
    - {key: wrong-solution, repository: shop, instruction: i, solution: wrong.patch}
    - {key: bad-baseline, repository: broken, instruction: i}
    - {key: no-green-test, repository: red, instruction: i}
    - {key: script, repository: shop, instruction: i, solution: good.pyedit}
    - {key: stale-script, repository: shop, instruction: i, solution: stale.pyedit}
`)
	var got []string
	audits := parse[client.AuditList](t, h.ok("audit", "toy", "--json")).Items
	for _, a := range audits {
		got = append(got, a.TaskKey+" "+marshal([]any{a.Status, a.BaselineSound, a.NoopFails, a.OraclePasses}))
	}
	require.Equal(t, []string{
		`good ["controlled",true,true,true]`, `no-solution ["uncontrolled",true,true,null]`,
		`solved-already ["unsound",true,false,null]`,
		`wrong-solution ["unsound",true,true,false]`, `bad-baseline ["unsound",false,null,null]`,
		`no-green-test ["unsound",false,null,null]`,
		`script ["controlled",true,true,true]`, `stale-script ["uncontrolled",true,true,null]`,
	}, got)
	require.Contains(t, audits[7].Message,
		"stale.pyedit cannot be applied: step 1 (rename, line 2): shop.py does not define _gone")

	facet := func() string {
		return parse[client.TaskList](t, h.ok("tasks", "--benchmark", "toy", "--json")).Items[0].Facets["audit"]
	}
	require.Equal(t, "controlled", facet())
	require.Equal(t, "controlled", h.shell("true", "--task", "good", "--stages", "file_artifact").Facets["audit"])
	h.write("other/shop.py", "")
	h.ok("provision", "toy", "--task", "good", "--from", filepath.Join(h.dir, "other"))
	require.Empty(t, facet(), "a finding about other files is not shown")
	h.ok("provision", "toy", "--task", "good", "--refresh")
	require.Equal(t, "controlled", facet())
	h.write(manifest, strings.Replace(h.read(manifest), "matches: _sum_of", "matches: def", 1))
	require.Empty(t, facet(), "a finding about the task as it was is not shown")
}
