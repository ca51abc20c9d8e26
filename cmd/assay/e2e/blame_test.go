package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/openapi/client"
)

func TestAnArmWhoseRequestsKeepBeingRefusedPausesAlone(t *testing.T) {
	h := newHome(t)
	h.ownAgent("")
	var mended atomic.Bool
	h.useProvider(&scripted.Model{Script: func(req scripted.Request) scripted.Answer {
		if req.Model == "strict" && req.ToolResults() > 0 && !mended.Load() {
			return scripted.Answer{Status: http.StatusBadRequest, Text: "messages.2: property 'x' is unsupported"}
		}
		return calls("sh", rename).Script(req)
	}})
	s := h.serve()
	const arms = "agents: [own]\nrepeats: 4\n" +
		"models: [{provider: openrouter, model: strict}, {provider: openrouter, model: m}]\n"
	runs := parse[client.Campaign](t, h.assay(h.campaign(arms)...).stdout).Runs
	strict := runs[0]
	require.Equal(t, "error error error queued", statuses(s.trials(strict.ID)))
	require.Equal(t, "error null null null null request_failed", verdicts(s.trials(strict.ID)[0]))
	require.Equal(t, client.RunStatusPaused, strict.Status)
	require.Regexp(t, `3 of its last 3 trials.*property 'x' is unsupported`, strict.Message)
	require.Equal(t, "judged judged judged judged", statuses(s.trials(runs[1].ID)))

	// Trials that fail once more must not keep the run from the rest.
	again := parse[document](t, h.assay("resume", strict.ID, "--json").stdout)
	require.Equal(t, "error error error error", statuses(again.Trials))
	require.Equal(t, client.RunStatusCompleted, again.Status)

	mended.Store(true)
	again = parse[document](t, h.ok("resume", strict.ID, "--json"))
	require.Equal(t, "judged judged judged judged", statuses(again.Trials))
}

func TestAWaitingTrialSaysWhyAndEndsWhenTold(t *testing.T) {
	h := newHome(t)
	h.ownAgent("")
	var wait atomic.Value
	h.useProvider(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", wait.Load().(string))
		http.Error(w, `{"error":{"message":"slow down"}}`, http.StatusTooManyRequests)
	}))
	wait.Store("3000")
	s := h.serve()
	const why = "for the provider, off the agent's clock: 429 Too Many Requests: slow down"
	for verb, want := range map[string]string{"stop": "stopped", "skip": "skipped"} {
		run := s.submitOwn("s1")
		s.until(run, why)
		s.ok("runs", verb, map[string]string{"stop": run, "skip": s.trials(run)[0].ID}[verb])
		trials := s.finish(run)
		require.Equal(t, want, statuses(trials))
		require.Contains(t, h.artifact(trials[0], "events.jsonl"), `"cause":"rate_limit"`)
	}

	wait.Store("30000")
	run := parse[document](t, h.assay(own("--repeats", "2")...).stdout)
	require.Equal(t, "error queued", statuses(run.Trials))
	require.Regexp(t, `assay resume .* asks to wait until \d{4}-\d\d-\d\d \d\d:\d\d UTC`, run.Message)
}

// Claude Code repeats a refused request in other shapes, and exits 0 without a sub-agent that it lost.
func TestARealAgentsRefusedSubagentIsAnErrorUnlessItIsRepeated(t *testing.T) {
	h := newHome(t)
	provider := h.useModelSwitch()
	h.serve()
	claude := clis[slices.IndexFunc(clis, func(c cli) bool { return c.id == "claude" })]
	for refusals, want := range map[int32]string{2: "judged not_measured", 99: "error request_failed"} {
		steps := claude.play(claude.delegate, claude.edit("shop.py", toyRename, false))
		var refused atomic.Int32
		provider.Store(&scripted.Model{Script: func(req scripted.Request) scripted.Answer {
			if last := lastSaid(req); last.Role == "user" && strings.Contains(last.Text, subtask) &&
				refused.Add(1) <= refusals {
				return scripted.Answer{Status: http.StatusBadRequest, Text: "messages.2: not allowed"}
			}
			return steps.Script(req)
		}})
		out := h.assay(toy("--agent", "claude", "--provider", "custom", "--model", "m",
			"--setup", "s3", "--stages", quick)...)
		trial := parse[document](t, out.stdout).Trials[0]
		require.Equal(t, want, string(trial.Status)+" "+*trial.Reason, trial.Message)
		require.Zero(t, *trial.AgentExitCode)
		require.GreaterOrEqual(t, refused.Load(), int32(3))
	}
}
