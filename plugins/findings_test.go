package plugins_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins"
	"assay/plugins/sdk"
)

// withFindings opens a benchmark whose manifest names found.yaml, and whose folder has a file of that name or another.
func withFindings(t *testing.T, name, text string) *plugins.Plugin {
	files := map[string]string{"b/plugin.yaml": head + "benchmark: {findings: ./found.yaml, stages: [{metric: m}], " +
		"repositories: {r: {source: {path: r}}}, tasks: [{key: k, repository: r, instruction: i}]}"}
	files["b/"+name] = text
	return plugins.Open(sdk.KindBenchmark, filepath.Join(drop(t, files), "b"))
}

func TestFindingsReadBackHoweverSavedAndChangeNoDigest(t *testing.T) {
	findings := []plugins.Finding{{
		Task: "1.10", Status: plugins.Unsound, Message: "It fails: \"x\"\n\tat # line\r\n\x1b[0m",
		Controls: plugins.Controls{BaselineSound: new(true), NoopFails: new(false)},
		MadeOn:   plugins.Subject{Benchmark: "012345678e45", Solution: sdk.SolutionCommit},
		Metrics:  map[string]string{"m": "1.10"},
	}}
	text, err := plugins.FormatFindings(findings)
	require.NoError(t, err)
	without := withFindings(t, "r/source.py", "")
	require.NoError(t, without.Err)
	require.Empty(t, without.Findings)
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		p := withFindings(t, "found.yaml", saved)
		require.NoError(t, p.Err)
		require.Equal(t, findings, p.Findings)
		require.Equal(t, without.Digest, p.Digest)
	}
}

func TestMalformedFindingsNameTheFileAndTheCause(t *testing.T) {
	const start, entry = "formatVersion: 1\nfindings:\n", "- {task: k, status: unsound, madeOn: {benchmark: a}}\n"
	for text, want := range map[string]string{
		"":                            "formatVersion is 0",
		"formatVersion: 2\nnewKey: 1": "formatVersion is 2; this Assay reads 1",
		start + "- {task: k":          "line 2",
		start + "- {tsak: k}":         `line 3: unknown key "findings[0].tsak"`,
		start + "- {task: k}":         "findings[0] needs task and madeOn.benchmark",
		start + entry + entry:         `task "k" is given twice`,
		start + strings.Replace(entry, "unsound", "fine", 1): `task "k" has the status "fine"; valid: controlled`,
	} {
		require.ErrorContains(t, withFindings(t, "found.yaml", text).Err, "found.yaml: "+want)
	}
}
