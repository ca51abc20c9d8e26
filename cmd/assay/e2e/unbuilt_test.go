package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/openapi/client"
)

func TestARepositoryThatDoesNotBuildIsUnsoundAndTheRunGoesOn(t *testing.T) {
	h := newHome(t)
	var calls atomic.Int32
	var published atomic.Bool
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1); !published.Load() {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer registry.Close()
	h.env = append(h.env, "no_proxy=127.0.0.1")
	h.write("plugins/benchmarks/toy/plugin.yaml", `apiVersion: 1
version: 1
benchmark:
  environment: [{name: python, conda: `+marshal(tooltest.Python.Conda)+`}]
  stages: [{metric: check_command, options: {command: "true"}}]
  performed: check_command
  repositories:
    sound: {source: {path: repo}}
    broken:
      source: {path: repo}
      setup:
        command: |
          python -c 'import urllib.request as r; r.urlopen("`+registry.URL+`")' && exit
          echo "assay error: tax 1.0 is gone"; seq 1000; exit 1
    away: {source: {path: repo}, setup: {command: "exit 75"}}
    lacking: {source: {path: repo}, setup: {command: "exit 1"}}
  tasks:
    - {key: a1, repository: broken, instruction: i, untried: Its registry was away.}
    - {key: a2, repository: broken, instruction: i, untried: Its registry was away.}
    - {key: a3, repository: sound, instruction: i}
    - {key: away, repository: away, instruction: i}
    - {key: lacking, repository: lacking, instruction: i, untried: Its mirror lacked a plugin.}
`)
	s := h.serve()
	statuses := func() (all []string) {
		for _, task := range parse[client.TaskList](t, s.ok("tasks", "--benchmark", "toy", "--json")).Items {
			all = append(all, task.Facets["audit"])
		}
		return all
	}
	check := func() string {
		return s.expect(http.StatusOK, "POST", "/api/runs/check",
			`{"benchmark": "toy", "agent": "noop", "tasks": ["a?"]}`)
	}
	const untried = `2 of 3 tasks are untried, .* Its registry was away \(2 tasks\)\.`
	require.Regexp(t, untried, check())
	h.write("campaign.yaml", "{benchmark: toy, agents: [noop], tasks: {globs: ['a?']}}")
	require.Regexp(t, "warning: "+untried, s.ok("campaign", filepath.Join(h.dir, "campaign.yaml"), "--dry-run"))

	out := s.assay(toy("--agent", "command", "--command", "true", "--task", "a?")...)
	require.Regexp(t, "warning: "+untried, out.stderr)
	run := parse[document](t, out.stdout)
	require.Equal(t, client.RunStatusCompleted, run.Status)
	for _, trial := range run.Trials[:2] {
		require.Equal(t, "error null null null null baseline_failed", verdicts(trial))
		require.Regexp(t, "with code 1: tax 1.0 is gone$", trial.Message)
		require.Equal(t, "unsound", trial.Facets["audit"])
		require.Nil(t, trial.AgentSeconds)
	}
	require.Equal(t, client.TrialStatusJudged, run.Trials[2].Status, run.Trials[2].Message)
	require.EqualValues(t, 1, calls.Load(), "the tasks share the failure")
	s.refused("could not finish", "provision", "toy", "--task", "away")
	require.Equal(t, []string{"unsound", "unsound", "", "", ""}, statuses(), "a fault of the network marks nothing")
	require.Contains(t, s.get("/api/benchmarks/toy/audit"), "tax 1.0 is gone")
	require.Regexp(t, `2 of 3 tasks are on a repository that could not be set up .*tax 1.0 is gone`, check())

	published.Store(true)
	for _, trial := range parse[document](t, s.ok("resume", run.ID, "--json")).Trials {
		require.Equal(t, client.TrialStatusJudged, trial.Status, trial.Message)
		require.NotContains(t, trial.Facets, "audit")
	}
	require.Equal(t, []string{"", "", "", "", ""}, statuses())
	s.ok("audit", "toy", "--task", "a1", "--task", "lacking")
	require.Contains(t, s.ok("audit", "toy", "--save", filepath.Join(h.dir, "findings.yaml")),
		"without a finding (4): a2, a3, away, lacking", "a failure of an untried task is not shipped")
	require.Contains(t, check(), "1 of 3 tasks is untried")
}
