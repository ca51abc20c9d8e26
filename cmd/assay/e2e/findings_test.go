package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func TestFindingsShipWithABenchmark(t *testing.T) {
	const manifest, file = "plugins/benchmarks/toy/plugin.yaml", "plugins/benchmarks/toy/findings.yaml"
	author := newHome(t)
	author.write(manifest, `apiVersion: 1
version: 1
benchmark:
  findings: findings.yaml
  stages: [{metric: file_artifact, options: {paths: [shop.py], matches: _sum_of}}]
  performed: file_artifact
  repositories: {shop: {source: {path: repo}}}
  tasks:
    - {key: a/lazy, pairKey: a, repository: shop, instruction: i, solution: rename.patch}
    - {key: a/full, pairKey: a, repository: shop, instruction: j, solution: rename.patch}
    - {key: b, repository: shop, instruction: i}
    - {key: marked, repository: shop, instruction: i, unsound: Its check is wrong.}
`)
	save := func(h *home) []string { return []string{"audit", "toy", "--save", filepath.Join(h.dir, file)} }
	facets := func(h *home) (all []string) {
		for _, task := range parse[client.TaskList](t, h.ok("tasks", "--benchmark", "toy", "--json")).Items {
			all = append(all, task.Facets["audit"])
		}
		return all
	}
	require.Equal(t, []string{"", "", "", "unsound"}, facets(author))
	require.Len(t, parse[client.AuditList](t, author.ok("audit", "toy", "--task", "a/*", "--json")).Items, 2)
	require.Contains(t, author.ok(save(author)...), "here: 1. Kept from the benchmark: 0.\n"+
		"Tasks without a finding (2): b, marked")
	require.Equal(t, author.read(file), author.ok("audit", "toy", "--save", "-"), "saving makes no finding lapse")

	user := emptyHome(t, "fresh")
	user.write(manifest, author.read(manifest))
	user.write(file, author.read(file))
	require.Equal(t, []string{"controlled", "controlled", "", "unsound"}, facets(user))
	require.NoDirExists(t, filepath.Join(user.dir, "services"))
	user.write("plugins/benchmarks/toy/repo/new.py", "")
	require.Equal(t, []string{"", "", "", "unsound"}, facets(user), "the files are not those that were audited")
	user.write(file, "formatVersion: 1\nfindings: none")
	user.refused("findings.yaml: line 2: findings must be a list", "tasks", "--benchmark", "toy")

	// Any edit ends the findings that the author's home has stored, and leaves the shipped ones.
	author.write(manifest, strings.Replace(author.read(manifest), "instruction: j", "instruction: k", 1))
	s := author.serve()
	s.refused("run assay audit toy first", save(author)...)
	require.Contains(t, s.get("/api/benchmarks/toy/audit"), "This finding came with the benchmark. Doing nothing")
	require.Equal(t, "controlled", s.shell("true", "--task", "a/full").Facets["audit"])
	s.ok("audit", "toy", "--task", "b")
	require.Contains(t, s.ok(save(author)...), "here: 1. Kept from the benchmark: 1.")
	again := parse[client.AuditList](t, s.ok("audit", "toy", "--task", "a/full", "--json")).Items[0]
	require.Equal(t, "Doing nothing fails, and the reference solution passes.", again.Message)
	s.expect(200, "PUT", "/api/benchmarks/toy/settings", `{"passed": "file_artifact"}`)
	require.Equal(t, []string{"", "", "", "unsound"}, facets(author))
	s.refused("would hold for nobody else", save(author)...)
}
