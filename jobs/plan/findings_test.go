package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/jobs/settings"
	"assay/plugins"
	"assay/plugins/sdk"
)

// The digests in shop's finding must never change: if they did, every shipped finding would lapse.
var shop = map[string]string{
	"fix.patch": "the fix",
	"plugin.yaml": `apiVersion: 1
version: one
benchmark:
  findings: findings.yaml
  stages: [{metric: git_diff, capture: true}, {metric: file_artifact, options: {paths: [shop.py]}}]
  performed: file_artifact
  repositories: {shop: {source: {git: shop.git, ref: v1}, tree: pinned}}
  tasks:
    - {key: a/lazy, pairKey: a, repository: shop, instruction: Tidy., solution: fix.patch,
       options: {file_artifact: {matches: total}}}
    - {key: a/full, pairKey: a, repository: shop, instruction: Rename., solution: fix.patch,
       options: {file_artifact: {matches: total}}}
    - {key: a/other, pairKey: a, repository: shop, instruction: Rename., solution: fix.patch}
    - {key: b, repository: shop, instruction: Rename., solution: fix.patch, options: {file_artifact: {matches: total}}}
`,
	"findings.yaml": `formatVersion: 1
findings:
  - {task: a, status: controlled, message: It passes., controls: {oracleVerified: true}, tree: audited,
     madeOn: {benchmark: 5a55d6c2be47, task: 00d390f2fc65, solution: 40a321dbd56b}, metrics: {file_artifact: "0.1"}}
`,
}

// planShop plans shop, with one text in its files replaced by another.
func planShop(t *testing.T, old, now string) *Plan {
	dropIns := t.TempDir()
	dir := filepath.Join(dropIns, "benchmarks/shop")
	require.NoError(t, os.MkdirAll(dir, 0o755))
	for name, text := range shop {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, old, now)), 0o644))
	}
	l := &library.Library{Catalog: plugins.Load(dropIns)}
	benchmark, err := l.Catalog.Get(sdk.KindBenchmark, "shop")
	require.NoError(t, err)
	p := &Plan{benchmark: benchmark, audits: map[string][]*domain.Audit{}}
	require.NoError(t, p.load(t.Context(), l, benchmark, nil, nil))
	return p
}

func statuses(p *Plan) (all []string) {
	for _, task := range p.Tasks {
		all = append(all, p.Facets(task)[result.AuditFacet])
	}
	return all
}

// storeIdlePass stores, under a task's own key, the finding that doing nothing passes it.
func storeIdlePass(p *Plan, task sdk.Task) {
	p.audits[task.Key] = []*domain.Audit{{
		Agent: NegativeControl, Fingerprint: p.fingerprint(task) + " audited",
		Finding: result.Judgement{Passed: new(true)},
	}}
}

func TestAShippedFindingHoldsWhileWhatItWasMadeOnIsUnchanged(t *testing.T) {
	holds, lapsed := []string{"controlled", "controlled", "", ""}, []string{"", "", "", ""}
	for _, c := range []struct {
		old, now string
		want     []string
	}{
		{"version: one", "version: two", holds},
		{"Tidy.", "Clean.", holds},
		{"git_diff", "events_metrics", holds},
		{"the fix", "another fix", lapsed},
		{"matches: total", "matches: sum", lapsed},
		{"shop.py", "cart.py", lapsed},
		{", capture: true", "", lapsed},
		{"performed:", "passed:", lapsed},
		{"ref: v1", "ref: v2", lapsed},
		{"tree: pinned", "tree: another", lapsed},
		{"tree: pinned", "tree: pinned, setup: {command: make}", lapsed},
	} {
		require.Equal(t, c.want, statuses(planShop(t, c.old, c.now)), "%s became %s", c.old, c.now)
	}

	p := planShop(t, "", "")
	for tree, want := range map[string][]string{"": holds, "audited": holds, "pinned": holds, "another": lapsed} {
		p.provisioned = func(string) string { return tree }
		require.Equal(t, want, statuses(p), "the tree %q", tree)
	}
	p.provisioned, p.process.Version = func(string) string { return "" }, "a later one"
	p.override = settings.Override{Prompt: new("Go.")}
	require.Equal(t, holds, statuses(p))
	p.override.Options = map[string]sdk.Options{"file_artifact": {"matches": "sum"}}
	require.Equal(t, lapsed, statuses(p))
}

func TestAMarkWinsOverAnAuditHereAndThatOverAShippedFinding(t *testing.T) {
	p := planShop(t, "Tidy.,", "Tidy., unsound: It is too vague.,")
	describe := func() (all []string) {
		for _, a := range p.taskAudits()[:2] {
			all = append(all, fmt.Sprint(*a.Status, " ", a.Audited, ": ", a.Message))
		}
		return all
	}
	require.Equal(t, []string{
		"unsound false: It is too vague.",
		"controlled false: This finding came with the benchmark, and was made with version 0.1 of file_artifact. " +
			"It passes.",
	}, describe())
	require.False(t, p.ReferenceVerified(p.Tasks[1]), "slips need a reference that is verified here")
	p.gateVersions["attached"] = "1"
	require.Contains(t, describe()[1], "of file_artifact and no stage attached. It passes.")

	storeIdlePass(p, p.Tasks[1])
	require.Equal(t, []string{"unsound true: It is too vague.", "unsound true: Doing nothing does not fail."},
		describe())
}

func TestOnlyTheModesOfOneTaskThatAreJudgedAlikeShareAFinding(t *testing.T) {
	p := planShop(t, "  findings: findings.yaml\n", "")
	storeIdlePass(p, p.Tasks[1])
	// Reports know the status by a constant of their own, since they cannot import plugins.
	require.Equal(t, []string{result.Unsound, result.Unsound, "", ""}, statuses(p))
	require.Equal(t, []sdk.Task{p.Tasks[0], p.Tasks[2], p.Tasks[3]}, p.Distinct().Tasks)
}
