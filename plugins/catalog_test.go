package plugins_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins"
	"assay/plugins/sdk"
)

const head = "apiVersion: 1\nversion: '1'\n"

func drop(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

func TestShippedPluginsLoad(t *testing.T) {
	all := plugins.Load(t.TempDir()).All()
	require.NotEmpty(t, all)
	for _, p := range all {
		require.NoError(t, p.Err, p.Name())
		require.NotEmpty(t, p.Description, p.Name())
	}
}

func TestDropInsOfEveryKindLoadAsWindowsSavedThem(t *testing.T) {
	c := plugins.Load(drop(t, map[string]string{
		"agents/a/plugin.yaml":     "\ufeffapiVersion: 1\r\nversion: 1\r\nagent: {command: [sh]}\r\n",
		"evaluation/m/plugin.yaml": head + "module: ./m.py\nmetric: {}",
		"evaluation/m/m.py":        "\ufeff#!/usr/bin/env python3\r\n",
		"lsp/l/plugin.yaml":        head + "lsp: {command: [pylsp], languages: {.py: python}}",
		"benchmarks/b/plugin.yaml": head + `benchmark: {stages: [{metric: m}], repositories: {r: {source: {path: ` +
			`r}}}, tasks: [{key: k, repository: r, instruction: i}]}`,
	}))
	for kind, id := range map[sdk.Kind]string{
		sdk.KindAgent: "a", sdk.KindMetric: "m", sdk.KindLSP: "l", sdk.KindBenchmark: "b",
	} {
		_, err := c.Get(kind, id)
		require.NoError(t, err)
	}
	m, _ := c.Get(sdk.KindMetric, "m")
	require.Equal(t, []string{"/usr/bin/env", "python3", "m.py"}, m.Exec)
}

func TestABrokenPluginIsListedAndStopsNothing(t *testing.T) {
	benchmark := func(stages, task string) string {
		return head + "benchmark: {stages: " + stages + ", repositories: {r: {source: {path: r}}}, tasks: [" + task +
			"]}"
	}
	const task, stages = "{key: k, repository: r, instruction: i}", "[{metric: git_diff}]"
	for _, c := range [][3]string{
		{"agents/x", "apiVersion: 2\nnewKey: 1", "apiVersion is 2"},
		{"agents/x", head + "agent: {comand: [sh]}", `unknown key "agent.comand"`},
		{"agents/x", head + "metric: {}", "belongs under evaluation/"},
		{"agent/x", head + "agent: {command: [sh]}", "not a kind of plugin"},
		{"agents/noop", head + "agent: {command: [sh]}", "a shipped plugin has this id"},
		{"agents/x", head + "agent: {command: [sh], seesSolution: true}", "only a shipped agent"},
		{"agents/x", head + "agent: {command: ['${ASSAY_PROMT}']}", "unknown variable ${ASSAY_PROMT}"},
		{"agents/x", head + "tools: [{name: t, conda: [python]}]\nagent: {command: [sh]}", "not pinned"},
		{"agents/x", head + "tools: [{name: t, conda: ['other::python=3']}]\nagent: {command: [sh]}", "not pinned"},
		{"agents/x", head + "tools: [{name: t, npm: [a@1]}]\nagent: {command: [sh]}", "needs nodejs"},
		{"evaluation/x", head + "module: ../../escape\nmetric: {}", "not a file in the plugin's folder"},
		{"evaluation/x", head + "metric: {}", "needs a module"},
		{"evaluation/x", "#!/bin/sh\n" + head + "module: plugin.yaml\nmetric: {follows: java_build}", "only a shipped"},
		{
			"evaluation/x", "#!/bin/sh\n" + head + "module: plugin.yaml\nmetric: {options: {most: A limit.}," +
				" optionTypes: {most: int}}", `most has the type "int"; valid: array, boolean`,
		},
		{
			"evaluation/x", "#!/bin/sh\n" + head + "module: plugin.yaml\nmetric: {options: {most: A limit.}," +
				" optionTypes: {mots: integer}}", `no option "mots"; valid: most`,
		},
		{"benchmarks/x", benchmark("[{metric: nope}]", task), `unknown metric "nope"; valid: behaviour, check_command`},
		{
			"benchmarks/x", benchmark("[{metric: file_artifact, options: {pth: x}}]", task),
			`no option "pth"; valid: matches, paths`,
		},
		{"benchmarks/x", benchmark(stages, task+","+task), "given twice"},
		{"benchmarks/x", benchmark(stages, "{key: ../k, repository: r, instruction: i}"), "a key is"},
		{
			"benchmarks/x", benchmark(stages, "{key: k, repository: r, instruction: i, unsound: false}"),
			`unsound needs the reason, not "false"`,
		},
		{"benchmarks/x", benchmark(stages+", findings: ../f.yaml", task), "not a path inside the plugin's folder"},
		{
			"benchmarks/x", benchmark(stages, "{key: k, repository: q, instruction: i}"),
			`unknown repository "q"; valid: r`,
		},
		{
			"benchmarks/x", benchmark(stages, "{key: k, repository: r, instruction: i, solution: s.patch}"),
			`solution "s.patch"`,
		},
	} {
		catalog := plugins.Load(drop(t, map[string]string{c[0] + "/plugin.yaml": c[1]}))
		var broken []error
		for _, p := range catalog.All() {
			if p.Err != nil {
				broken = append(broken, p.Err)
			}
		}
		require.Len(t, broken, 1, c[1])
		require.ErrorContains(t, broken[0], c[2])
		noop, err := catalog.Get(sdk.KindAgent, "noop")
		require.NoError(t, err)
		require.True(t, noop.Shipped)
	}
}

func TestAPluginEditedAfterLoadingIsNotRunUnderItsOldDigest(t *testing.T) {
	dir := drop(t, map[string]string{"agents/a/plugin.yaml": head + "agent: {command: [sh]}", "agents/a/run.sh": "one"})
	p, err := plugins.Load(dir).Get(sdk.KindAgent, "a")
	require.NoError(t, err)
	require.NoError(t, p.CopyTo(t.TempDir()))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "agents/a/run.sh"), []byte("two"), 0o600))
	require.ErrorContains(t, p.CopyTo(t.TempDir()), "changed")
}
