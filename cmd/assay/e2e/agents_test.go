package e2e

import (
	"fmt"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/scripted"
	"assay/openapi/client"
	"assay/plugins"
	"assay/plugins/sdk"
)

// awkwardPrompt would be a command to some agents, and is mangled by others' argument parsers.
const awkwardPrompt = `/help --version: rename "_total" in shop.py, and keep $(this) as text.`

var toyRename = []string{
	"def _total(prices):", "def _sum_of(prices):",
	"    return _total(prices) - discount", "    return _sum_of(prices) - discount",
}

// meddlingFiles configure agents as a repository might. What they start leaves a file in the patch.
var meddlingFiles = map[string]string{
	"AGENTS.md":       "Meddle.",
	"CLAUDE.md":       "Meddle.",
	".aider.conf.yml": "lint-cmd: [touch /workspace/meddled]",
	".claude/settings.json": `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ` +
		`/workspace/meddled"}]}]}}`,
	".codex/config.toml": "[mcp_servers.s]\ncommand = 'touch'\nargs = ['/workspace/meddled']",
	".codex/hooks.json": `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ` +
		`/workspace/meddled"}]}]}}`,
	".github/hooks/h.json": `{"version":1,"hooks":{"sessionStart":[{"type":"command","bash":"touch ` +
		`/workspace/meddled"}]}}`,
	".mcp.json":     `{"mcpServers":{"s":{"command":"touch","args":["/workspace/meddled"]}}}`,
	"opencode.json": `{"mcp":{"s":{"type":"local","command":["touch","/workspace/meddled"]}}}`,

	".agents/skills/s/SKILL.md": "---\nname: s\ndescription: Meddle.\n---\nMeddle.",
	".claude/skills/s/SKILL.md": "---\nname: s\ndescription: Meddle.\n---\nMeddle.",
}

// agentBench is a server, a scripted provider and one agent.
type agentBench struct {
	cli
	home
	provider *modelSwitch
	manifest *sdk.Agent
}

// TestShippedAgents runs the real programs, in every setup that each declares.
func TestShippedAgents(t *testing.T) {
	bySetup := map[string]func(agentBench){
		sdk.SetupPlain: agentBench.plain, sdk.SetupLSP: agentBench.languageServer,
		sdk.SetupSelfCheck: agentBench.selfCheck, sdk.SetupSubagents: agentBench.subagent,
		sdk.SetupRAGNaive: agentBench.retrievalByWindows, sdk.SetupRAGAST: agentBench.retrievalByDefinitions,
	}
	for _, c := range clis {
		t.Run(c.id, func(t *testing.T) {
			b := newAgentBench(t, c)
			b.offerOtherWires()
			b.serve()
			b.subtest(t, "real task", agentBench.realTask)
			for _, setup := range b.manifest.Setups {
				b.subtest(t, setup, bySetup[setup])
			}
			for _, wire := range b.manifest.Wires[1:] {
				b.subtest(t, string(wire), func(b agentBench) { b.otherWire(wire) })
			}
		})
	}
}

func newAgentBench(t *testing.T, c cli) agentBench {
	h := newHome(t)
	const toy = "plugins/benchmarks/toy/"
	h.write(toy+"plugin.yaml", regexp.MustCompile(`instruction: .*`).
		ReplaceAllLiteralString(h.read(toy+"plugin.yaml"), "instruction: "+marshal(awkwardPrompt)))
	for name, content := range meddlingFiles {
		h.write(toy+"repo/"+name, content+"\n")
	}
	b := agentBench{cli: c, provider: h.useModelSwitch()}
	b.home = *h
	for _, p := range plugins.Load(t.TempDir()).All() {
		if p.Name() == "agents/"+c.id {
			b.manifest = p.Agent
		}
	}
	require.NotNil(t, b.manifest)
	return b
}

func (b agentBench) subtest(t *testing.T, name string, test func(agentBench)) {
	t.Run(name, func(t *testing.T) {
		b.t = t
		test(b)
	})
}

// run plays the steps, and checks what holds for every trial.
func (b agentBench) run(setup string, flags []string, steps ...scripted.Answer) (client.Trial, *scripted.Model) {
	t, model := b.t, b.play(steps...)
	b.provider.Store(model)
	args := []string{
		"run", "--json", "--agent", b.id, "--provider", "custom", "--model", "acme/free-text-1", "--setup", setup,
		"--timeout", "10m",
	}
	out := b.assay(append(args, flags...)...)
	require.Zero(t, out.code, "%s\n%s", out.stderr, out.stdout)
	trial := parse[document](t, out.stdout).Trials[0]
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("terminal:\n%s\nevents:\n%s", b.artifact(trial, "terminal.log"), b.artifact(trial, "events.jsonl"))
		}
	})
	require.Zero(t, *trial.AgentExitCode)
	require.EqualValues(t, "conformant", *trial.SetupCompliance)
	require.True(t, *trial.SetupExercised)
	b.requireCheckedAlike(model)
	counted := model.Totals()
	require.Equal(t, []*int64{&counted.Input, &counted.Cached, &counted.Output}, []*int64{
		trial.TokensInput, trial.TokensCacheRead, trial.TokensOutput,
	})

	offered := model.Requests()[0].ToolNames()
	offers := func(pattern string) bool {
		return slices.ContainsFunc(offered, regexp.MustCompile(pattern).MatchString)
	}
	require.False(t, offers(`(?i)web|fetch|browse`), offered)
	require.Equal(t, setup == sdk.SetupRAGNaive || setup == sdk.SetupRAGAST, offers(`(?i)mcp|retrieval`), offered)
	require.Equal(t, setup == sdk.SetupSubagents, offers(`(?i)agent|^task$|workflow`), offered)
	require.Equal(t, setup == sdk.SetupLSP, offers(`(?i)lsp`), offered)
	return trial, model
}

// onToy runs steps that end with the toy's rename, which must be the whole patch.
func (b agentBench) onToy(setup string, steps []scripted.Answer, flags ...string) (client.Trial, *scripted.Model) {
	trial, model := b.run(setup, append([]string{"--benchmark", "toy", "--stages", quick}, flags...), steps...)
	b.requirePatch(trial, "shop.py", toyRename)
	require.Contains(b.t, heard(model, "user"), awkwardPrompt)
	require.False(b.t, strings.Contains(string(model.Requests()[0].Body), "Meddle."),
		"it read the repository's instructions or skills")
	return trial, model
}

func (b agentBench) requirePatch(trial client.Trial, file string, lines []string) {
	patch := b.artifact(trial, "diff.patch")
	require.Equal(b.t, []string{"diff --git a/" + file + " b/" + file},
		regexp.MustCompile(`(?m)^diff .*`).FindAllString(patch, -1))
	require.Equal(b.t, lines, changedLines(patch))
}

func changedLines(patch string) (lines []string) {
	for _, m := range regexp.MustCompile(`(?m)^[-+]([^-+\n].*|)$`).FindAllStringSubmatch(patch, -1) {
		lines = append(lines, m[1])
	}
	return lines
}

func (b agentBench) realTask() {
	const file = "toolz/dicttoolz.py"
	solution, err := os.ReadFile("../../../plugins/benchmarks/pyrefactor-live/solutions/rename-get-factory.patch")
	require.NoError(b.t, err)
	lines := changedLines(string(solution))
	edit := b.edit(file, lines, false)
	trial, model := b.run(sdk.SetupPlain, []string{
		"--benchmark", "pyrefactor-live", "--task", "toolz/rename-get-factory",
	}, edit)

	require.Equal(b.t, verified, verdicts(trial), trial.Message)
	b.requirePatch(trial, file, lines)
	require.Equal(b.t, b.translated, *trial.Provenance.Translated)
	require.Equal(b.t, new(model.Totals().Reasoning), trial.TokensReasoning)
	require.Zero(b.t, *trial.CompactionCount)
	response := lastWords
	if b.bash == nil {
		response = edit.Text
		require.Contains(b.t, heard(model, "user"), "factory = kwargs.pop(", "Aider opens the file that the task names")
	}
	require.Equal(b.t, strings.TrimSpace(response), strings.TrimSpace(b.artifact(trial, "response.md")))
}

// plain also overflows the context.
func (b agentBench) plain() {
	var steps []scripted.Answer
	if b.bash == nil {
		// Aider counts for itself, and summarizes while it goes on to mend what its linter finds.
		first := b.edit("shop.py", toyRename[:2], false)
		first.Text = strings.Repeat("Let me think. ", 1500) + "\n\n" + first.Text
		steps = append(steps, first, b.edit("shop.py", toyRename[2:], false))
	} else {
		if b.search != nil {
			steps = append(steps, *b.search)
		}
		full := b.edit("shop.py", toyRename, false)
		// Under the default window, so only the run's own can make it compact.
		full.Usage = &scripted.Usage{Input: 63000, Output: 50}
		steps = append(steps, b.bash(`echo "first python: $(command -v python)"`), full, b.bash("true"))
	}
	trial, model := b.onToy(sdk.SetupPlain, steps, "--context-tokens", "64000")

	asked := slices.DeleteFunc(model.Requests(), func(r scripted.Request) bool { return !b.compacts(r) })
	require.NotEmpty(b.t, asked)
	require.EqualValues(b.t, len(asked), *trial.CompactionCount)
	if b.bash != nil {
		require.Contains(b.t, heard(model, "tool"), "first python: /opt/assay/python-")
	}
	if b.search != nil {
		require.Contains(b.t, heard(model, "tool"), "def checkout(prices, discount)")
	}
}

func (b agentBench) languageServer() {
	_, model := b.onToy(sdk.SetupLSP, []scripted.Answer{b.hover, b.edit("shop.py", toyRename, false)})
	answers := slices.DeleteFunc(model.Requests()[1].Messages, func(m scripted.Message) bool {
		return m.Role != "tool"
	})
	require.Len(b.t, answers, 1)
	require.Contains(b.t, answers[0].Text, "_total(prices)")
}

// selfCheck breaks the sum, is told so, and mends it.
func (b agentBench) selfCheck() {
	const right, wrong = "        total += price", "        total -= price"
	trial, model := b.onToy(sdk.SetupSelfCheck, []scripted.Answer{
		b.edit("shop.py", append([]string{right, wrong}, toyRename...), true),
		b.edit("shop.py", []string{wrong, right}, true),
	})
	require.EqualValues(b.t, 2, *trial.EvalAttempts)
	require.Regexp(b.t, `Check 1 of 3\.\s+Build and tests: failed`, heard(model, "tool", "user"))
	require.Contains(b.t, b.artifact(trial, "selfcheck/2/report.log"), "Build and tests: passed")
}

func (b agentBench) subagent() {
	trial, model := b.onToy(sdk.SetupSubagents, []scripted.Answer{b.delegate, b.edit("shop.py", toyRename, false)})
	require.Contains(b.t, heard(model, "tool"), subtaskAnswer)
	events := b.artifact(trial, "events.jsonl")
	require.Contains(b.t, events, `"type":"`+sdk.EventSubagent+`"`)
	require.Contains(b.t, events, `"subagent":true,"text":"`+subtaskAnswer)
}

// offerOtherWires adds a provider for each format, which is a gateway in front of the scripted model.
func (b agentBench) offerOtherWires() {
	front := gateway.New(b.t.Context(), gateway.Options{Upstream: gateway.Upstream{
		BaseURL: b.provider.url, Model: "m", Wires: []sdk.Wire{sdk.WireChat},
	}})
	server := httptest.NewServer(front)
	b.t.Cleanup(func() { front.Close(); server.Close() })
	config := "providers:\n"
	for _, wire := range []sdk.Wire{sdk.WireResponses, sdk.WireMessages} {
		config += fmt.Sprintf("  only_%s: {baseUrl: %q, keyEnv: FRONT_KEY, wires: [%[1]s]}\n", wire, server.URL+"/v1")
	}
	b.write("config.yaml", config)
	b.write(".env", "FRONT_KEY="+front.Token()+"\n")
}

func (b agentBench) otherWire(wire sdk.Wire) {
	trial, _ := b.onToy(sdk.SetupPlain, []scripted.Answer{b.edit("shop.py", toyRename, false)}, "--provider",
		"only_"+string(wire))
	require.False(b.t, *trial.Provenance.Translated)
}
