package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/openapi/client"
)

// withWordsBenchmark adds a benchmark whose preserved is the word that the patch
// writes into the file word: true, false or null. Any other breaks the stage.
func (h *home) withWordsBenchmark(tasks int) {
	h.write("plugins/evaluation/word/plugin.yaml", "{apiVersion: 1, version: 1, module: m, metric: {}}")
	h.write("plugins/evaluation/word/m", `#!/bin/sh
[ -e word ] && same="\"same\": $(cat word)"
echo "{\"protocol\": 1, \"verdict\": {\"passed\": true, \"outputs\": {$same}}}"`)
	h.write("plugins/benchmarks/words/repo/word", "true")
	text := `apiVersion: 1
version: "1"
benchmark:
  stages: [{metric: workspace_changed}, {metric: word}]
  performed: workspace_changed
  preserved: word.same
  repositories: {one: {source: {path: repo}}}
  tasks:
`
	for i := range tasks {
		text += fmt.Sprintf("    - {key: t%d, repository: one, instruction: Do it.}\n", i)
	}
	h.write("plugins/benchmarks/words/plugin.yaml", text)
}

func sharesOf(s client.Scores) client.Shares {
	share := func(r client.Rate) client.Share {
		return client.Share{Yes: r.Yes, Of: r.Of, Open: r.Open, LeftOut: r.LeftOut, TasksLeftOut: r.TasksLeftOut}
	}
	return client.Shares{
		Passed: share(s.Passed), Performed: share(s.Performed), Preserved: share(s.Preserved),
		Verified: share(s.Verified),
	}
}

func TestAPatchCannotTakeItselfOutOfARate(t *testing.T) {
	h := newHome(t)
	h.withWordsBenchmark(2)
	s := h.serve()
	var ids []string
	for word, open := range map[string]int64{"false": 0, "null": 1, "broken": 1} {
		script := `touch done; [ "$ASSAY_TASK_KEY" = t0 ] || echo ` + word + " > word"
		run := parse[document](t,
			s.assay("run", "--json", "--benchmark", "words", "--agent", "command", "--command", script).stdout)
		require.Equal(t, client.Share{Yes: 1, Of: 2, Open: open}, run.Rates.Verified, word)
		require.Contains(t, s.ok("runs", "show", run.ID),
			[]string{"Verified: 1 of 2. ", "Verified: 1 of 2, 1 open. "}[open])
		ids = append(ids, run.ID)
	}
	fewer := parse[document](t,
		s.ok("run", "--json", "--benchmark", "words", "--agent", "noop", "--stages", "workspace_changed"))
	require.Contains(t, s.ok("runs", "show", fewer.ID), "Verified: not measured, 2 tasks left out")

	c := parse[client.Comparison](t, s.ok(append([]string{"compare", "--json", fewer.ID}, ids...)...))
	require.Equal(t, fewer.Rates, sharesOf(c.Runs[0].Reported))
	for _, run := range c.Runs[1:] {
		require.Equal(t, 0.5, *run.Reported.Verified.Rate)
	}
	require.Len(t, c.Differences, 3)

	silent := parse[document](t,
		s.ok("run", "--json", "--benchmark", "words", "--agent", "command", "--command", "rm word"))
	require.Equal(t, client.Share{Of: 2, Open: 2}, silent.Rates.Verified,
		"every patch kept the stage from giving its output")
}

// The database reads a record in SQL, and a comparison in Go.
func TestRunsCampaignsAndComparisonsLeaveOutTheSameTasks(t *testing.T) {
	h := newHome(t)
	h.withWordsBenchmark(7)
	s := h.serve()
	h.write("campaign.yaml", "{benchmark: words, agents: [command, noop], command: touch done}")
	campaign := parse[client.Campaign](t, s.ok("campaign", filepath.Join(h.dir, "campaign.yaml"), "--json"))
	exported := []byte(s.ok("export", campaign.ID, "--zip", "-", "--without-source"))
	s.ok("campaign", "delete", campaign.ID)

	// The first run's records become such as this release and the one before have stored.
	edit := func(r *result.Trial) {
		suite := func(id, scope string, flaky int) {
			r.Passed, r.Preserved, r.Verified = nil, nil, nil
			outputs := map[string]any{"scope": scope, "testsCompared": 0, "testsFlaky": flaky}
			r.Stages[1] = result.Stage{
				ID: id, Gate: true, Status: result.StagePassed, Inconclusive: true, Outputs: outputs,
			}
		}
		switch r.TaskKey {
		case "t0":
			suite("word", "", 0)
			r.AlwaysOpen = []string{"passed", "preserved", "verified"}
		case "t1":
			suite("pytest_suite", "whole", 0)
		case "t2":
			suite("test_command", "", 0)
		case "t3":
			suite("pytest_suite", "reaching", 0)
		case "t4":
			suite("pytest_suite", "whole", 1)
		case "t5":
			r.ModelCalls = new(int64(1))
		}
		if r.TaskKey == "t0" || r.TaskKey == "t3" {
			r.Facets = map[string]string{result.AuditFacet: result.Unsound}
		}
	}
	a, err := archive.Open(bytes.NewReader(exported), int64(len(exported)))
	require.NoError(t, err)
	a.Runs[0].SpentUSD = 1.5
	var edited bytes.Buffer
	_, err = archive.Write(&edited, archive.Source{
		Campaign: a.Campaign, Runs: a.Runs, Events: func(string, func(json.RawMessage) error) error { return nil },
		Open: func(string, string) (io.ReadCloser, error) { return nil, os.ErrNotExist },
		Trials: func(run string, each func(archive.Trial) error) error {
			return a.Trials(run, func(trial archive.Trial, r *result.Trial) error {
				r.AlwaysOpen = nil
				switch {
				case run == a.Runs[0].ID:
					edit(r)
				case r.TaskKey == "t6":
					r.Preserved, r.Stages[1].Outputs = nil, map[string]any{"same": nil}
				default:
					r.Preserved, r.Stages[1].Status = nil, result.StagePending
				}
				trial.Record = []byte(marshal(r))
				return each(trial)
			})
		},
	}, archive.Options{Scratch: t.TempDir()})
	require.NoError(t, err)
	h.write("edited.zip", edited.String())
	const sound = "2 of 3, 66.7 % [20.8, 93.9], 1 open, 2 unsound tasks left out"
	require.Contains(t, s.ok("import", filepath.Join(h.dir, "edited.zip")),
		"2 of 4, 2 open, 3 tasks left out; on sound tasks "+sound)
	require.Contains(t, s.ok("runs", "show", a.Runs[0].ID), "Verified on sound tasks: "+sound)
	require.NotContains(t, s.ok("runs", "show", a.Runs[1].ID), "sound")

	campaign = parse[client.Campaign](t, s.get("/api/campaigns/"+campaign.ID))
	require.Equal(t, client.Share{Of: 4, LeftOut: 3, TasksLeftOut: 3}, campaign.Runs[1].Rates.Verified,
		"none of its own trials says so")
	require.Equal(t, client.UnknownUsage{Tokens: 1, Cost: 1}, campaign.Runs[0].UnknownUsage)
	together := parse[client.Comparison](t, s.ok("compare", "--json", filepath.Join(h.dir, "edited.zip")))
	for i, run := range campaign.Runs {
		require.Equal(t, run.Rates, sharesOf(together.Runs[i].Reported))
		require.Equal(t, run.SoundRates.Verified, together.Runs[i].Sound.Reported.Verified)
		alone := parse[client.Comparison](t, s.ok("compare", "--json", run.ID)).Runs[0]
		require.Equal(t, parse[client.Run](t, s.get("/api/runs/"+run.ID)).Rates, sharesOf(alone.Reported))
	}

	require.Contains(t, s.get("/"), `<div id="root">`, "the dashboard is not built: run make dashboard")
	t.Log(s.playwright([]string{"ASSAY_TEST_CAMPAIGN=" + campaign.ID}, "--config", "tests/rates.config.ts",
		"--output", t.TempDir()))
}

func TestADryRunAddsUpNoUnknownCost(t *testing.T) {
	h := newHome(t)
	s := h.serve("--role", "api")
	for text, want := range map[string]string{
		"agents: [noop, command]\ncommand: x": "cost unknown, tokens unknown",
		"agents: [noop]":                      "no model",
	} {
		plan := parse[client.CampaignPlan](t, s.ok(h.campaign(text, "--dry-run")...))
		require.Nil(t, plan.Estimate.CostUsd)
		require.Nil(t, plan.Estimate.Tokens)
		require.Contains(t, s.ok("campaign", filepath.Join(h.dir, "campaign.yaml"), "--dry-run"),
			"not a measurement: "+want)
	}
}

func TestAnEmptyListDoesNotMeanEverything(t *testing.T) {
	h := newHome(t)
	s := h.serve("--role", "api")
	const run, campaign = `{"benchmark": "toy", "agent": "noop", `, `{"benchmark": "toy", "agents": ["noop"], `
	for _, request := range [][3]string{
		{"POST", "/api/runs", run + `"tasks": []}`},
		{"POST", "/api/runs", run + `"stages": []}`},
		{"POST", "/api/campaigns", campaign + `"tasks": {"globs": []}}`},
		{"POST", "/api/campaigns", campaign + `"promptModes": []}`},
		{"POST", "/api/campaigns", campaign + `"stages": []}`},
		{"POST", "/api/runs/any/rescore", `{"stages": []}`},
		{"POST", "/api/benchmarks/toy/audit", `{"tasks": []}`},
		{"POST", "/api/benchmarks/toy/provision", `{"tasks": []}`},
		{"POST", "/api/retrieval/retrieve", `{"benchmark": "toy", "tasks": []}`},
		{"POST", "/api/retrieval/ablation", `{"benchmark": "toy", "tasks": []}`},
		{"POST", "/api/benchmarks/toy/score?stages=", `{"instance_id": "shop/rename", "model_patch": ""}`},
		{"GET", "/api/runs.csv?runs=", ""},
	} {
		require.Contains(t, s.expect(http.StatusUnprocessableEntity, request[0], request[1], request[2]),
			"the list is empty", request)
	}
	s.expect(http.StatusUnprocessableEntity, "POST", "/api/campaigns", campaign+`"tasks": []}`)
	s.refused("line 4", h.campaign("agents: [noop]\ntasks: []")...)
	s.refused("the list is empty", h.campaign("agents: [noop]\ntasks: {globs: []}")...)
	s.refused("--agent is empty", h.campaign("agents: [noop]", "--agent", "")...)
	require.Empty(t, parse[client.RunPage](t, s.get("/api/runs")).Items)

	for _, rest := range []string{`"repeats": 1}`, `"tasks": null}`} {
		require.EqualValues(t, 1,
			parse[client.RunPlan](t, s.expect(http.StatusOK, "POST", "/api/runs/check", run+rest)).Tasks)
	}
}
