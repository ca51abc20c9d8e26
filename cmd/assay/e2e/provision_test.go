package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func (h *home) sh(script string) string {
	cmd := exec.Command("sh", "-ec", `git() { command git -c user.name=a -c user.email=a@a "$@"; }; `+script)
	cmd.Dir = h.dir
	out, err := cmd.CombinedOutput()
	require.NoError(h.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func TestAGitSourceGivesItsPinnedCommitOnly(t *testing.T) {
	h := newHome(t)
	ids := strings.Fields(
		h.sh(
			`cp -r plugins/benchmarks/toy/repo shop; cd shop; git init -q
		git add .; git commit -qm task; git rev-parse HEAD HEAD^{tree}
		` + rename + `; git commit -qam fix; git archive -o ../later.tar HEAD`))
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest, strings.Replace(h.read(manifest), "source: {path: repo}",
		"source: {git: 'file:///moved/away', ref: "+ids[0]+"}\n      tree: "+ids[1], 1))
	out := h.assay(toy("--agent", "noop")...)
	require.Equal(t, "error null null null null provision_failed", verdicts(parse[document](t, out.stdout).Trials[0]))

	h.refused("no such file", "provision", "toy", "--from", "absent")
	out = h.assay("provision", "toy", "--from", filepath.Join(h.dir, "later.tar"))
	require.Contains(t, out.stderr, "warning: these files differ")
	require.False(t, *h.shell("true", "--stages", quick).Provenance.DataMatchesPin)

	h.ok("provision", "toy", "--from", filepath.Join(h.dir, "shop"))
	trial := h.shell("git log --all -p | grep -c _sum_of; "+rename, "--stages", "pyrefactor")
	require.True(t, *trial.Performed)
	require.True(t, *trial.Provenance.DataMatchesPin)
	require.Equal(t, "0\r\n", h.artifact(trial, "terminal.log"))
}

func TestABenchmarksDataIsSplitIntoTasksAndRepositories(t *testing.T) {
	h := newHome(t)
	ids := strings.Fields(
		h.sh(
			`mkdir -p bundle/tasks bundle/repos; cd bundle
		cp -r ../plugins/benchmarks/toy/repo repos/shop; printf one > tasks/key
		git init -q; git add tasks; git write-tree; git add .; git commit -qm data; git rev-parse HEAD HEAD:repos/shop
		mkdir ../edited; cp -r tasks repos ../edited; printf two > ../edited/tasks/key`))
	h.write("plugins/benchmarks/bundled/plugin.yaml", `apiVersion: 1
version: 1
module: m.sh
benchmark:
  data: {source: {git: "file://`+h.dir+`/bundle", ref: `+ids[1]+`}, include: [tasks], tree: `+ids[0]+`}
  stages: [{metric: workspace_changed}]
  repositories: {shop: {source: {data: repos/shop}, tree: `+ids[2]+`}}
`)
	h.write("plugins/benchmarks/bundled/m.sh", `#!/bin/sh
echo '{"protocol": 1, "taskSet": {"tasks": [{"key": "'$(cat /assay/data/tasks/key)'", `+
		`"repository": "shop", "instruction": "i"}]}}'`)
	run := func() client.Trial {
		return parse[document](t, h.ok("run", "--json", "--benchmark", "bundled", "--agent", "command", "--command",
			"ls . ..| grep -c tasks; ls shop.py")).Trials[0]
	}
	trial := run()
	require.Equal(t, "one", trial.TaskKey)
	require.True(t, *trial.Provenance.DataMatchesPin)
	require.Equal(t, "0\r\nshop.py\r\n", h.artifact(trial, "terminal.log"))

	h.refused("not its data", "provision", "bundled", "--from", filepath.Join(h.dir, "plugins"))
	require.Contains(t, h.assay("provision", "bundled", "--from", filepath.Join(h.dir, "edited")).stderr, "warning")
	trial = run()
	require.Equal(t, "two", trial.TaskKey)
	require.False(t, *trial.Provenance.DataMatchesPin, "the repository is as pinned, but its task is not")
	h.ok("provision", "bundled", "--refresh")
	require.Equal(t, "one", run().TaskKey)
}
