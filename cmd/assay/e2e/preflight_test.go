package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"assay/agentrun/gateway/scripted"
	"assay/agentrun/gateway/standin"
	"assay/openapi/client"
)

const groqModel = "llama-3.3-70b-versatile"

// withBadProviders has a wrong key for openai, no balance at deepseek, and a groq that works.
func (h *home) withBadProviders() (groq *standin.Server) {
	groq = standin.Start(h.t, standin.Groq(), calls("sh", rename))
	openai, deepseek := standin.Start(h.t, standin.OpenAI(), nil), standin.Start(h.t, standin.DeepSeek(), nil)
	deepseek.Fail(standin.EmptyBalance, -1)
	h.write("config.yaml", fmt.Sprintf(`providers:
  openai: {baseUrl: %q}
  deepseek: {baseUrl: %q}
  groq: {baseUrl: %q, prices: {%s: {input: 1, output: 1}}}
`, openai.URL, deepseek.URL, groq.URL, groqModel))
	h.write(".env", "OPENAI_API_KEY="+providerKey+"\nDEEPSEEK_API_KEY="+standin.Key+"\nGROQ_API_KEY="+standin.Key)
	h.ownAgent("  needsTools: true\n  setups: [s1, s1_eval]\n")
	return groq
}

func TestABadKeyModelOrBalanceIsRefusedBeforeAnyTrial(t *testing.T) {
	h := newHome(t)
	groq := h.withBadProviders()
	on := func(provider, model string, flags ...string) []string {
		return toy(append(flags, "--agent", "own", "--provider", provider, "--model", model, "--stages", quick)...)
	}
	s := h.serve()
	h.refused("Put a valid key into OPENAI_API_KEY", on("openai", "gpt-4.1")...)
	h.refused("is out of credit", on("deepseek", "deepseek-v4-pro")...)
	h.refused(`Did you mean "`+groqModel+`"`, on("groq", "llama-3.3-70b")...)
	h.refused("takes no tools, and own cannot work without them", on("groq", "allam-2-7b")...)

	request := `{"benchmark": "toy", "agent": "codex", "provider": "openai", "model": "gpt-4.1"}`
	problem := s.expect(http.StatusUnprocessableEntity, "POST", "/api/runs", request)
	require.Equal(t, "body.provider", gjson.Get(problem, "errors.0.location").Str)
	require.Contains(t, problem, "Incorrect API key")
	require.NotContains(t, problem+s.logs(), providerKey)
	require.Empty(t, parse[client.RunPage](t, s.get("/api/runs")).Items)

	request = `{"benchmark": "toy", "agent": "own", "provider": "groq", "model": "` + groqModel + `"}`
	s.expect(http.StatusOK, "POST", "/api/runs/check", request)
	h.refused("no stage", on("groq", groqModel, "--stages", "none")...)
	require.Empty(t, groq.Accepted(), "a review, or a request with a local fault, was paid for")

	doc := parse[document](t, h.ok(on("groq", groqModel)...))
	require.Equal(t, "passed", doc.Preflight.Status)
	require.EqualValues(t, 2*scripted.PreflightInput, *doc.Preflight.TokensInput)
	require.InDelta(t, 2*(scripted.PreflightInput+scripted.PreflightOutput)/1e6, *doc.Preflight.CostUsd, 1e-12)
	billed := groq.Totals()
	require.Equal(t, billed.Input+billed.Output-*doc.Preflight.TokensInput-*doc.Preflight.TokensOutput, doc.SpentTokens)

	// A limit that outlasts the check's waitLimit, and not a trial's.
	limited := false
	groq.FailWhen(func(c *standin.Call) standin.Fault {
		if limited {
			return ""
		}
		c.Wait, limited = waitLimit, true
		return standin.RateLimit
	})
	out := h.assay("runs", "restart", doc.ID, "--json")
	require.Zero(t, out.code, out.stderr)
	require.Contains(t, out.stderr, "could not be checked just now")
	require.Equal(t, "inconclusive", parse[document](t, out.stdout).Preflight.Status)

	groq.Fail(standin.EmptyBalance, -1)
	h.refused("is out of credit", "runs", "restart", doc.ID)
	doc = parse[document](t, h.assay(on("groq", groqModel, "--skip-preflight")...).stdout)
	require.Equal(t, "skipped error", doc.Preflight.Status+" "+statuses(doc.Trials))
}

func TestACampaignTriesEachModelOnceAndReportsAllRefusalsTogether(t *testing.T) {
	h := newHome(t)
	groq := h.withBadProviders()
	s := h.serve("--role", "api")
	const text = `agents: [own, command]
command: "true"
setups: [s1, s1_eval]
models:
  - {provider: openai, model: gpt-4.1}
  - {provider: deepseek, model: deepseek-v4-pro}
  - {provider: groq, model: allam-2-7b}
  - {provider: groq, model: ` + groqModel + "}\n"
	h.ok(h.campaign(text, "--dry-run")...)
	h.refused("nobody", h.campaign(text, "--agent", "own,nobody")...)
	require.Empty(t, append(groq.Accepted(), groq.Refused()...))

	out := h.assay(h.campaign(text)...)
	require.Equal(t, 1, out.code)
	require.Contains(t, out.stderr, "10 of 16 combinations cannot run")
	for _, once := range []string{"openai refuses the key", "is out of credit", "takes no tools"} {
		require.Equal(t, 1, strings.Count(out.stderr, once), out.stderr)
	}
	require.Empty(t, parse[client.RunPage](t, s.get("/api/runs")).Items)
	// Two calls for own, and one on each model for command.
	require.Len(t, groq.Model.Preflights(), 4)

	request := map[string]any{
		"benchmark": "toy", "agents": []string{"own"}, "setups": []string{"s1", "s1_eval"}, "skipRefused": true,
		"models": []client.ModelRequest{{Provider: "openai", Model: "gpt-4.1"}, {Provider: "groq", Model: groqModel}},
	}
	queued := parse[client.Campaign](t, s.expect(http.StatusCreated, "POST", "/api/campaigns", marshal(request)))
	require.Contains(t, (*queued.LeftOut)[0], "own gpt-4.1 s1, own gpt-4.1 s1_eval: openai refuses the key")
	require.Equal(t, `[{"passed":2},{"passed":0}]`, preflights(queued))
	require.Zero(t, queued.SpentTokens)

	request["skipPreflight"] = true
	queued = parse[client.Campaign](t, s.expect(http.StatusCreated, "POST", "/api/campaigns", marshal(request)))
	require.Equal(t, `[{"skipped":0},{"skipped":0},{"skipped":0},{"skipped":0}]`, preflights(queued))
	require.Len(t, groq.Model.Preflights(), 6)
}

func TestTheWizardShowsARefusedModel(t *testing.T) {
	h := newHome(t)
	h.withBadProviders()
	t.Log(h.serve("--role", "api").playwright(nil, "--config", "tests/preflight.config.ts", "--output", t.TempDir()))
}

func TestAnAgentIsToldTheModelBehindAnAzureDeployment(t *testing.T) {
	h := newHome(t)
	azure := standin.Start(t, standin.Azure(), &scripted.Model{})
	h.write(".env", "AZURE_OPENAI_ENDPOINT="+azure.URL+"\nAZURE_OPENAI_API_KEY="+standin.Key+"\n")
	s, deployment := h.serve(), azure.Provider.Models[0]
	flags := []string{"--provider", "azure", "--model", deployment.ID, "--stages", quick}
	require.Equal(t, deployment.Served+"\r\n", h.artifact(h.shell(`echo "$ASSAY_MODEL"`, flags...), "terminal.log"))

	azure.FailFor(standin.RateLimit, time.Minute)
	s.refused("submit again in a minute", toy(append(flags, "--agent", "codex")...)...)
}

// preflights gives the status and the number of calls of each run's check.
func preflights(c client.Campaign) string {
	var all []map[string]int64
	for _, run := range c.Runs {
		all = append(all, map[string]int64{run.Preflight.Status: run.Preflight.ModelCalls})
	}
	return marshal(all)
}

// requireCheckedAlike holds the manifest's account of the agent's requests to what the real program sent.
func (b agentBench) requireCheckedAlike(model *scripted.Model) {
	checks := model.Preflights()
	require.NotEmpty(b.t, checks)
	check, own := gjson.ParseBytes(checks[0].Body), gjson.ParseBytes(model.Requests()[0].Body)
	for name, value := range check.Map() {
		if name != "messages" && name != "tools" {
			require.JSONEq(b.t, value.Raw, own.Get(name).Raw, "the check sends %s, and the agent does not", name)
		}
	}
	require.Equal(b.t, own.Get("tools").Exists(), check.Get("tools").Exists())
}
