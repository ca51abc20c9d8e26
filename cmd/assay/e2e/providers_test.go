package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"assay"
	"assay/agentrun/gateway/scripted"
	"assay/agentrun/gateway/standin"
	"assay/openapi/client"
	"assay/plugins"
	"assay/plugins/sdk"
)

var (
	allCells   = flag.Bool("matrix", false, "run every agent on every model of every provider")
	sliceOfDay = flag.Int("slice", int(time.Now().Unix()/(24*60*60)), "which slice of that to run otherwise")
)

// hostedModel is a column of the matrix.
type hostedModel struct {
	id string
	// wires are those that the provider should be asked in, best first.
	wires []standin.Wire
	// lessons are rules that only some models or agents meet, which the gateway learns from a refusal.
	// A trial may break each of them once.
	lessons []string
}

func (m hostedModel) teaching(rules ...string) hostedModel {
	m.lessons = rules
	return m
}

type hostedProvider struct {
	standin.Provider
	models []hostedModel
}

func hostedProviders() []hostedProvider {
	const chat, responses, messages = standin.Chat, standin.Responses, standin.Messages
	model := func(id string, wires ...standin.Wire) hostedModel { return hostedModel{id: id, wires: wires} }
	return []hostedProvider{
		{standin.OpenRouter(), []hostedModel{
			model("anthropic/claude-sonnet-4.6", messages, chat),
			// Copilot sends a Gemini model the tool choice "validated", which is Google's own.
			model("google/gemini-3.1-pro-preview", chat, messages).teaching("tool choice"),
			model("openai/gpt-5.5", responses, chat, messages),
			model("z-ai/glm-5.3", chat, messages),
		}},
		{standin.OpenAI(), []hostedModel{model("gpt-5.5", responses, chat)}},
		{standin.Azure(), []hostedModel{model("coder", responses, chat).teaching("sampling")}},
		{standin.Anthropic(), []hostedModel{model("claude-sonnet-5", messages).teaching("sampling", "role")}},
		{standin.Gemini(), []hostedModel{model("gemini-3.1-pro-preview", chat)}},
		{standin.Groq(), []hostedModel{model("openai/gpt-oss-120b", chat)}},
		{standin.DeepSeek(), []hostedModel{model("deepseek-v4-pro", chat)}},
		{standin.Together(), []hostedModel{model("zai-org/GLM-5.3", chat)}},
	}
}

// TestEveryAgentOnEveryProvider runs the real programs against strict stand-ins for the hosted providers.
// A slice has each provider once and each agent at least once. Successive slices go through the whole matrix.
func TestEveryAgentOnEveryProvider(t *testing.T) {
	h := newHome(t)
	providers := hostedProviders()
	current := h.standInFor(providers)
	h.serve()
	spoken := map[string][]sdk.Wire{}
	for _, p := range plugins.Load(t.TempDir()).All() {
		if id, ok := strings.CutPrefix(p.Name(), "agents/"); ok {
			spoken[id] = p.Agent.Wires
		}
	}
	slice := max(*sliceOfDay, 0)
	if !*allCells {
		t.Logf("slice %d; -args -slice %[1]d runs it again", slice)
	}
	for i, p := range providers {
		agents, models := clis, p.models
		if !*allCells {
			agents = []cli{clis[(slice+i)%len(clis)]}
			models = []hostedModel{models[slice/len(clis)%len(models)]}
		}
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			for _, m := range models {
				for _, c := range agents {
					t.Run(c.id+"_on_"+strings.ReplaceAll(m.id, "/", "_"), func(t *testing.T) {
						server := standin.New(p.Provider, c.severalSteps())
						current[i].Store(server)
						b := agentBench{cli: c, home: *h}
						b.t = t
						matrixCell{b, m, server, spoken[c.id]}.run()
					})
				}
			}
		})
	}
}

// standInFor changes only the host of each shipped provider, and sets its key. It returns who answers for each.
func (h *home) standInFor(providers []hostedProvider) []atomic.Pointer[standin.Server] {
	var shipped struct {
		Providers map[string]struct {
			BaseURL    string `yaml:"baseUrl"`
			BaseURLEnv string `yaml:"baseUrlEnv"`
			KeyEnv     string `yaml:"keyEnv"`
		}
	}
	require.NoError(h.t, yaml.Unmarshal(assay.DefaultConfig, &shipped))
	current, config := make([]atomic.Pointer[standin.Server], len(providers)), "providers:\n"
	for i, p := range providers {
		listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			current[i].Load().ServeHTTP(w, r)
		}))
		h.t.Cleanup(listener.Close)
		entry := shipped.Providers[p.Name]
		address, err := url.Parse(entry.BaseURL)
		require.NoError(h.t, err)
		h.env = append(h.env, entry.KeyEnv+"="+standin.Key)
		if entry.BaseURLEnv != "" {
			h.env = append(h.env, entry.BaseURLEnv+"="+listener.URL+address.Path)
		} else {
			config += fmt.Sprintf("  %s: {baseUrl: %q}\n", p.Name, listener.URL+address.Path)
		}
	}
	h.write("config.yaml", config)
	return current
}

// severalSteps renames the toy's function as a reasoning model would: it looks with two calls at once, and then edits
// twice, the second time with apply_patch where the model's id has brought that tool. Aider is asked for the
// file first, and gets its third turn because its linter finds the first edit incomplete.
func (c cli) severalSteps() *scripted.Model {
	last := c.edit("shop.py", toyRename[2:], false)
	first := scripted.Answer{Text: "Please add shop.py to the chat."}
	if c.bash != nil {
		count := c.bash("echo $((6 * 7)) callers")
		first = c.bash("grep -n discount shop.py")
		first.Text, first.Calls = "I will look first.", []scripted.Call{{Tool: count.Tool, Arguments: count.Arguments}}
	}
	model := c.play(first, c.edit("shop.py", toyRename[:2], false), last)
	play := model.Script
	var thoughts atomic.Int64
	model.Script = func(req scripted.Request) scripted.Answer {
		answer := play(req)
		if patch, ok := applyPatch(req, "shop.py", toyRename[2], toyRename[3]); ok && marshal(answer) == marshal(last) {
			answer = patch
		}
		if answer.Tool != "" && slices.Contains(req.ToolNames(), codexExec) {
			answer = inJavaScript(answer)
		}
		answer.Reasoning = fmt.Sprintf("This is thought number %d of the model.", thoughts.Add(1))
		return answer
	}
	return model
}

// applyPatch replaces a line, if the request offers the tool. Agents have it free-form or as a function.
func applyPatch(req scripted.Request, file, from, to string) (scripted.Answer, bool) {
	i := slices.Index(req.ToolNames(), "apply_patch")
	if i < 0 {
		return scripted.Answer{}, false
	}
	argument := "input"
	if strings.Contains(string(req.Tools[i].Function.Parameters), "patchText") {
		argument = "patchText"
	}
	patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", file, from, to)
	return callTool("apply_patch", arguments{argument: patch}), true
}

// codexExec is all that Codex offers OpenAI's newest models. It runs JavaScript, which calls the other tools.
const codexExec = "functions__exec"

func inJavaScript(answer scripted.Answer) scripted.Answer {
	calls := append([]scripted.Call{{Tool: answer.Tool, Arguments: answer.Arguments}}, answer.Calls...)
	for i, call := range calls {
		program := fmt.Sprintf("// @exec: {\"yield_time_ms\": %d}\ntext(await tools.%s(%s))",
			waitLimit.Milliseconds(), call.Tool, marshal(call.Arguments))
		calls[i] = scripted.Call{Tool: codexExec, Arguments: arguments{"input": program}}
	}
	return scripted.Answer{Text: answer.Text, Calls: calls}
}

// matrixCell is one agent on one model.
type matrixCell struct {
	agentBench
	model  hostedModel
	server *standin.Server
	spoken []sdk.Wire
}

func (m matrixCell) run() {
	t := m.t
	provider := m.server.Provider.Name
	out := m.assay(toy("--agent", m.id, "--provider", provider, "--model", m.model.id, "--timeout", "10m")...)
	m.checkRefusals()
	require.Zero(t, out.code, "%s\n%s", out.stderr, out.stdout)
	trial := parse[document](t, out.stdout).Trials[0]
	t.Cleanup(func() {
		if t.Failed() {
			terminal := m.artifact(trial, "terminal.log")
			t.Logf("the terminal ends:\n%s", terminal[max(0, len(terminal)-4000):])
		}
	})
	require.Equal(t, verified, verdicts(trial), trial.Message)
	require.Zero(t, *trial.AgentExitCode)
	m.requirePatch(trial, "shop.py", toyRename)
	if m.bash != nil {
		results := heard(m.server.Model, "tool")
		assert.Contains(t, results, "8:def checkout(prices, discount)")
		assert.Contains(t, results, "42 callers")
	}

	calls := slices.DeleteFunc(m.server.Accepted(), inPreflight)
	for _, c := range calls {
		for _, call := range c.Reply.Calls {
			assert.Contains(t, c.Request.ToolNames(), call.Name, "the model called a tool that did not reach it")
		}
	}
	m.checkWire(trial, calls)
	m.checkCounts(trial, calls)
	m.checkReasoning(calls)
}

func inPreflight(c *standin.Call) bool { return c.Request.IsPreflight() }

// checkRefusals counts the check before the run apart, since it has a gateway of its own.
func (m matrixCell) checkRefusals() {
	learned := map[string]bool{}
	for _, c := range m.server.Refused() {
		lesson := fmt.Sprint(c.Cause, inPreflight(c))
		if !slices.Contains(m.model.lessons, c.Cause) || learned[lesson] {
			m.t.Errorf("refused %s", c)
		}
		learned[lesson] = true
	}
}

// checkWire expects the best wire that the agent speaks, and else the best of all.
func (m matrixCell) checkWire(trial client.Trial, calls []*standin.Call) {
	best := slices.IndexFunc(m.model.wires, func(w standin.Wire) bool { return slices.Contains(m.spoken, sdk.Wire(w)) })
	// Copilot offers a model that is named like OpenAI's a free-form tool, which Groq can take only as a function.
	rewritten := m.id == "copilot" && m.server.Provider.Name == "groq"
	assert.Equal(m.t, new(best < 0 || rewritten), trial.Provenance.Translated, "translated")
	for _, c := range calls {
		assert.Equal(m.t, m.model.wires[max(best, 0)], c.Wire, c.String())
		assert.Equal(m.t, 1, strings.Count(fmt.Sprint(c.Header), standin.Key), "headers with the key")
	}
}

func (m matrixCell) checkCounts(trial client.Trial, calls []*standin.Call) {
	var billed scripted.Usage
	for _, c := range calls {
		u := c.Reply.Usage
		billed.Input, billed.Cached = billed.Input+u.Input, billed.Cached+u.Cached
		billed.Output, billed.Reasoning = billed.Output+u.Output, billed.Reasoning+u.Reasoning
	}
	assert.Equal(m.t, marshal([]int64{billed.Input, billed.Cached, billed.Output}),
		marshal([]*int64{trial.TokensInput, trial.TokensCacheRead, trial.TokensOutput}), "input, cached and output")
	if billed.Reasoning > 0 {
		assert.Equal(m.t, marshal(billed.Reasoning), marshal(trial.TokensReasoning), "reasoning tokens")
	}
	assert.Positive(m.t, billed.Cached, "nothing asked the provider to cache the prompt")
	if m.server.Provider.Name == "openrouter" && assert.NotNil(m.t, trial.CostUsd) {
		assert.InDelta(m.t, standin.OpenRouterCost(billed), *trial.CostUsd, 1e-9)
		m.checkHosts(trial, calls)
	}
}

func (m matrixCell) checkHosts(trial client.Trial, calls []*standin.Call) {
	answered, recorded := map[string]bool{}, map[string]bool{}
	for _, c := range calls {
		host := c.Host()
		if host.Quantization == "unknown" {
			answered[marshal([]any{host.Name, nil})] = true
		} else {
			answered[marshal([]any{host.Name, host.Quantization})] = true
		}
	}
	require.NotNil(m.t, trial.Provenance.Served)
	for _, served := range *trial.Provenance.Served {
		recorded[marshal([]any{served.Host, served.Quantization})] = true
	}
	assert.Equal(m.t, answered, recorded, "hosts and their quantizations")
}

// checkReasoning wants the model to get back what it thought before each call of a tool. Providers take a placeholder
// for it, or nothing, and the model then does worse with no error.
func (m matrixCell) checkReasoning(calls []*standin.Call) {
	last := calls[len(calls)-1].Body.Raw
	for _, c := range calls {
		thought := c.Reply.Signature
		if thought == "" && (c.Wire != standin.Chat || c.Reply.ReasoningField != "") {
			thought = c.Reply.Reasoning
		}
		if len(c.Reply.Calls) > 0 {
			assert.True(m.t, strings.Contains(last, thought), "the last request lacks %q of %s", thought, c)
		}
	}
}
