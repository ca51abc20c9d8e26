package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/openapi/client"
)

// ownAgent adds an agent by manifest alone, whose program lies outside the home and the checkout.
func (h *home) ownAgent(more string) {
	program, err := os.ReadFile("testdata/own/agent.py")
	require.NoError(h.t, err)
	path := filepath.Join(h.cwd, "my agent.py")
	require.NoError(h.t, os.WriteFile(path, program, 0o700))
	h.env = append(h.env, "MY_AGENT="+path)
	h.write("plugins/agents/own/plugin.yaml", `apiVersion: 1
version: 1
tools: [{name: own, path: "${MY_AGENT}"}]
agent:
  model: required
  command: ["${ASSAY_TOOL_OWN}/bin/own", "${ASSAY_PROMPT_FILE}"]
  env: {BASE_URL: "${ASSAY_GATEWAY_URL}"}
`+more)
}

// calls has the model call a tool with each command in turn, and then finish.
func calls(tool string, commands ...string) *scripted.Model {
	return &scripted.Model{Script: func(req scripted.Request) scripted.Answer {
		if done := req.ToolResults(); done < len(commands) {
			return scripted.Answer{Tool: tool, Arguments: map[string]string{"command": commands[done]}}
		}
		return scripted.Answer{Text: "All done."}
	}}
}

func own(flags ...string) []string {
	return toy(append([]string{"--agent", "own", "--provider", "openrouter", "--model", "m"}, flags...)...)
}

func TestAUsersOwnAgentIsMeasuredLikeAnyOther(t *testing.T) {
	h := newHome(t)
	h.ownAgent("")
	h.useProvider(calls("sh", "echo '{garbage'; "+rename, "echo second"))
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest, strings.Replace(h.read(manifest), "git_diff", "events_metrics", 1))
	s := h.serve()
	doc := parse[document](t, s.ok(own()...))
	trial := doc.Trials[0]
	require.Equal(t, verified, verdicts(trial))
	require.EqualValues(t, 3*scripted.TokensInput, *trial.TokensInput)
	require.EqualValues(t, 3*(scripted.TokensInput+scripted.TokensOutput), doc.SpentTokens)
	require.Equal(t, "conformant", *trial.SetupCompliance)
	require.Regexp(t, "^sha256:[0-9a-f]{64}$", trial.Provenance.Toolchain["own"])
	require.Nil(t, trial.CompactionCount)
	require.Equal(t, "All done.", s.artifact(trial, "response.md"))
	require.Equal(t, map[string]any{"sh": 2.0}, (*trial.Stages[0].Outputs)["toolCallsByName"])

	var kinds []string
	for line := range strings.Lines(s.artifact(trial, "events.jsonl")) {
		kinds = append(kinds, parse[struct{ Type string }](t, line).Type)
	}
	require.Equal(t, "agent.started model.call tool_call tool_result model.call tool_call tool_result model.call "+
		"message agent.exited patch.captured", strings.Join(kinds, " "))
	require.Contains(t, s.get("/api/runs/"+doc.ID+"/events"), `"kind":"tool_result","message":"second\n"`)
	checkATIF(t, s.artifact(trial, "trajectory.json"), 4, 3*scripted.TokensInput)
}

func TestNamedSecretsAndHostsAndNoOthers(t *testing.T) {
	reachable := func(text string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, text)
		}))
		t.Cleanup(server.Close)
		return strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	}
	named, other := reachable("from the named host"), reachable("from the other host")
	h := newHome(t)
	h.ownAgent("  secrets: [LICENCE]\n  hosts: ['" + named + "']\n")
	h.useProvider(calls("sh", fmt.Sprintf(`echo "$LICENCE has ${#LICENCE}"; for h in %s %s; do curl -s http://$h; `+
		`curl -sp http://$h; done`, named, other)))
	h.refused("needs the secret LICENCE", own()...)
	h.env = append(h.env, "LICENCE="+providerKey)
	h.refused("A provider's key", own()...)

	h.env = append(h.env, "LICENCE=licence-0123456789")
	s := h.serve()
	trial := parse[document](t, s.ok(own("--stages", quick)...)).Trials[0]
	terminal := s.artifact(trial, "terminal.log")
	require.Contains(t, terminal, "[redacted] has 18")
	require.Equal(t, 2, strings.Count(terminal, "from the named host"), "plainly and through a tunnel")
	require.NotContains(t, terminal, "from the other host")
	require.Equal(t, []string{named}, *trial.Provenance.Hosts)
	require.Equal(t, []string{"LICENCE"}, *trial.Provenance.Secrets)
	require.Contains(t, s.artifact(trial, "events.jsonl"), `{"allowed":false,"host":"`+other+`"}`)
	for _, a := range trial.Artifacts {
		require.NotContains(t, s.artifact(trial, a.Name), "licence-0123456789", a.Name)
	}
}

func TestAProviderThatFailsPausesTheRunUntilItIsResumed(t *testing.T) {
	h := newHome(t)
	h.ownAgent("")
	model := calls("sh", rename)
	var served atomic.Int64
	var mended atomic.Bool
	h.useProvider(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if served.Add(1) > 2 && !mended.Load() {
			http.Error(w, "no credit", http.StatusPaymentRequired)
			return
		}
		model.ServeHTTP(w, r)
	}))
	out := h.assay(own("--repeats", "3", "--stages", "pyrefactor")...)
	require.Equal(t, 1, out.code)
	paused := parse[document](t, out.stdout)
	require.Equal(t, client.RunStatusPaused, paused.Status)
	require.Equal(t, "judged error queued", statuses(paused.Trials))
	require.Contains(t, out.stderr, "assay resume "+paused.ID)

	mended.Store(true)
	resumed := parse[document](t, h.ok("resume", paused.ID, "--json"))
	require.Equal(t, "judged judged judged", statuses(resumed.Trials))
	require.Equal(t, paused.Trials[0], resumed.Trials[0])
	require.EqualValues(t, 2, resumed.Trials[1].Try)
	h.refused("no trial left", "resume", paused.ID)
}

// fragileStage gives the toy a stage that runs a command on the renamed tree, and passes once it is mended.
func (h *home) fragileStage(command string) (mend func()) {
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest, strings.Replace(h.read(manifest), "metric: workspace_changed", "metric: fragile", 1))
	h.write("plugins/evaluation/fragile/plugin.yaml", "{apiVersion: 1, version: 1, module: m, metric: {}}")
	const answer = `echo '{"protocol": 1, "verdict": {"passed": true}}'`
	h.write("plugins/evaluation/fragile/m", "#!/bin/sh\ngrep -q _total shop.py || "+command+"\n"+answer)
	return func() { h.write("plugins/evaluation/fragile/m", "#!/bin/sh\n"+answer) }
}

func TestResumeEvaluatesAgainWithoutTheAgent(t *testing.T) {
	h := newHome(t)
	mend := h.fragileStage("exit 1")
	broken := parse[document](t, h.assay(toy("--agent", "command", "--command", rename+"; date +%N")...).stdout)
	require.Equal(t, "error null null null null stage_error", verdicts(broken.Trials[0]))
	terminal := h.artifact(broken.Trials[0], "terminal.log")

	mend()
	trial := parse[document](t, h.ok("resume", broken.ID, "--json")).Trials[0]
	require.Equal(t, verified, verdicts(trial))
	require.Equal(t, terminal, h.artifact(trial, "terminal.log"))
}
