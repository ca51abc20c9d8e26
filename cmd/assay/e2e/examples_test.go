package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const examples = "../../../plugins/examples"

func TestTheExamplePluginsRunUnchanged(t *testing.T) {
	h := newHome(t)
	require.NoError(t, os.CopyFS(filepath.Join(h.dir, "plugins"), os.DirFS(examples)))
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest, strings.Replace(h.read(manifest), "{metric: workspace_changed}",
		"{metric: example-function-length, options: {maxLines: 2}}", 1))
	h.ownAgent("  setups: [s1_lsp]\n  signals: {lspTools: [sh]}\n")
	model := calls("shell", "sed -i s/_cut/_shorten/ slug.py")
	h.useProvider(model)
	s := h.serve()
	require.NotContains(t, s.ok("plugins"), "BROKEN")

	trials := parse[document](t, s.ok("run", "--json", "--benchmark", "example-renames", "--agent", "example-agent",
		"--provider", "openrouter", "--model", "m")).Trials
	require.Equal(t, "judged false false true false wrong_target", verdicts(trials[0]))
	require.Equal(t, verified, verdicts(trials[1]))

	long := s.shell(`printf 'def f():\n    a = 1\n    return a\n' > new.py`, "--stages", "example-function-length")
	require.Equal(t, "function_too_long", *long.Reason)
	require.Equal(t, map[string]any{"new.py:f": 3.0}, (*long.Stages[0].Outputs)["tooLong"])

	const ask = `{"id":1,"method":"textDocument/references",` +
		`"params":{"textDocument":{"uri":"file:///workspace/slug.py"},"position":{"line":0,"character":5}}}`
	model.Script = calls("sh",
		`m='`+ask+`'; printf 'Content-Length: %d\r\n\r\n%s' ${#m} "$m" | "$ASSAY_LSP_COMMAND"`).Script
	trial := parse[document](t,
		s.ok("run", "--json", "--benchmark", "example-renames", "--task", "*/shorten", "--stages", "git_diff",
			"--agent", "own", "--provider", "openrouter", "--model", "m", "--setup", "s1_lsp")).Trials[0]
	require.Contains(t, trial.Provenance.Plugins, "lsp/example-lsp")
	require.Contains(t, s.artifact(trial, "terminal.log"), `{"line": 9, "character": 12}`)
}

func TestPluginsCheckPassesEachExample(t *testing.T) {
	h := newHome(t)
	for dir, want := range map[string]string{
		"benchmarks/example-renames":         "the reference solution passes",
		"agents/example-agent":               "calls the model through the gateway",
		"evaluation/example-function-length": "failed: sample.py does not parse",
		"lsp/example-lsp":                    "it answers, with capabilities",
	} {
		path, err := filepath.Abs(filepath.Join(examples, dir))
		require.NoError(t, err)
		out := h.assay("plugins", "check", path)
		require.Zero(t, out.code, "%s%s", out.stdout, out.stderr)
		require.Contains(t, out.stdout, want)
		require.NotRegexp(t, "(?m)^(note|problem)", out.stdout)
	}
	require.Empty(t, h.glob("check-*"))
	require.Empty(t, h.glob("services"), "the home's own runs are left alone")
}

func TestPluginsCheckNamesWhatBreaksAContract(t *testing.T) {
	h := newHome(t)
	const head = "{apiVersion: 1, version: 1, "
	h.write("drafts/fragile/m", "#!/bin/sh -e\ntest -e sample.py || { echo no sample >&2; exit 3; }\n"+
		`echo '{"protocol": 1, "verdict": {"passed": true}}'`)
	for name, c := range map[string][2]string{
		"typo":  {head + "agent: {comand: [x]}}", `problem +manifest .*comand`},
		"codex": {head + "agent: {command: [x]}}", `problem +manifest +a shipped plugin has this id`},
		"no-stage": {
			head + "benchmark: {stages: [{metric: nope}], repositories: {r: {source: {path: .}}}," +
				" tasks: [{key: k, repository: r, instruction: i}]}}", `unknown metric "nope"`,
		},
		"fragile": {head + "module: m, metric: {}}", `(?s)ok +an edit.*problem +a deleted file .*no sample`},
		"deaf": {
			head + "agent: {model: required, command: [sh, -c, 'echo lost; exit 2']}}",
			`(?s)exited with code 2.*lost.*never called the gateway`,
		},
	} {
		h.write("drafts/"+name+"/plugin.yaml", c[0])
		out := h.assay("plugins", "check", filepath.Join(h.dir, "drafts", name))
		require.Equal(t, 1, out.code, name)
		require.Regexp(t, c[1], out.stdout, out.stderr)
	}
	h.refused("is not a folder", "plugins", "check", "absent")
}

func TestPluginsInstallGetsAnAgentsPrograms(t *testing.T) {
	h := newHome(t)
	require.Contains(t, h.ok("plugins", "install", "agents/copilot"), "@github/copilot@")
	h.refused("ASSAY_JUNIE_DIR", "plugins", "install", "agents/junie")
	h.refused("unknown kind", "plugins", "install", "agent")
}
