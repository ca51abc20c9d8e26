package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
	"assay/plugins/textfile"
)

// withModes gives the toy benchmark five more tasks, of which the last has one mode only.
func (h *home) withModes() {
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	text := h.read(manifest)
	for mode, tasks := range map[string]string{"lazy": "abcde", "full": "dcba"} {
		for _, task := range tasks {
			text += fmt.Sprintf("    - {key: %c/%s, pairKey: %[1]c, repository: shop, instruction: Do it., facets: "+
				"{mode: %[2]s, odd: %[3]v}}\n", task, mode, task%2 == 1)
		}
	}
	h.write(manifest, text)
}

func (h *home) campaign(text string, flags ...string) []string {
	h.write("campaign.yaml", "benchmark: toy\nstages: [workspace_changed]\n"+text)
	return append([]string{"campaign", filepath.Join(h.dir, "campaign.yaml"), "--json"}, flags...)
}

func TestACampaignIsCheckedBeforeAnythingIsQueued(t *testing.T) {
	h := newHome(t)
	h.withModes()
	s := h.serve("--role", "api")
	for text, want := range map[string]string{
		"agent: [noop]": "line 3",
		"agents: [noop]\npromptModes: [lazy, ful]":           "valid: full, lazy",
		"agents: [noop]\ntasks: {facets: {even: [true]}}":    "valid: mode, odd",
		"agents: [noop]\ntasks: {sample: 7}":                 "from 6 tasks",
		"agents: [noop]\nversion: 2\nnovelty: 1":             "its version is 2",
		"agents: [noop, nobody]":                             "1 of 2 combinations",
		"agents: [noop]\nsetups: [s3]\nskipRefused: true":    "no combination can run",
		"agents: [noop]\nrepeats: 0":                         "repeats",
		"agents: [noop, command]\ncommand: x\nrepeats: 9000": "more than 100000 trials",
	} {
		h.refused(want, h.campaign(text)...)
	}
	const text = "agents: [noop, nobody]\nsetups: [s1, s3]\npromptModes: [lazy, full]\nrepeats: 2\n" +
		"tasks: {facets: {odd: [true]}}\n"
	clean := h.ok(h.campaign(text, "--dry-run")...)
	plan := parse[client.CampaignPlan](t, clean)
	require.EqualValues(t, 2*2*2, plan.Trials)
	require.Len(t, slices.DeleteFunc(plan.Combinations, func(c client.Combination) bool { return c.Refusal == nil }), 6)
	require.Nil(t, plan.Estimate.Seconds)
	h.write("campaign.yaml", "\ufeff"+strings.ReplaceAll(h.read("campaign.yaml"), "\n", "\r\n\r\n"))
	require.Equal(t, clean, h.ok("campaign", filepath.Join(h.dir, "campaign.yaml"), "--json", "--dry-run"))
	require.Empty(t, parse[client.RunPage](t, s.get("/api/runs")).Items)

	sample := func(n, seed int) []string {
		body := fmt.Sprintf(`{"benchmark": "toy", "agents": ["noop"], "promptModes": ["lazy"], "tasks": {"sample": `+
			`%d, "seed": %d}}`, n, seed)
		return parse[client.Campaign](t, s.expect(201, "POST", "/api/campaigns", body)).Runs[0].Tasks
	}
	require.ElementsMatch(t, []string{"c/lazy", "e/lazy"}, sample(2, 7))
	require.Subset(t, sample(3, 7), sample(2, 7))
}

func TestACampaignCutShortByItsBudgetIsMatchedAndGoesOn(t *testing.T) {
	h := newHome(t)
	h.withModes()
	h.ownAgent("")
	h.useProvider(calls("sh", rename))
	s := h.serve()
	const perTrial = 2 * perCall
	text := fmt.Sprintf("agents: [own]\nmodels: [{provider: openrouter, model: m}]\npromptModes: [lazy, full]\n"+
		"budget: {tokens: %d}\n", 4*perTrial+1)
	out := h.assay(h.campaign(text)...)
	require.Contains(t, out.stderr, "campaign's budget is spent")
	campaign := parse[client.Campaign](t, out.stdout)
	require.EqualValues(t, 4*perTrial+perCall, campaign.SpentTokens)
	lazy, full := s.trials(campaign.Runs[0].ID), s.trials(campaign.Runs[1].ID)
	for i := range lazy {
		require.Equal(t, lazy[i].PairKey, full[i].PairKey)
	}
	require.Equal(t, "judged judged stopped stopped", statuses(lazy))
	require.Equal(t, statuses(lazy), statuses(full))
	require.True(t, full[0].StartedAt.Before(*lazy[1].StartedAt))

	plan := parse[client.CampaignPlan](t, h.ok(h.campaign(text, "--dry-run")...))
	require.InDelta(t, 8*perTrial, *plan.Estimate.Tokens, 0.1)
	require.Equal(t, "4 earlier trials of this agent, model and setup", plan.Combinations[0].Estimate.Basis)

	h.refused("budget is spent", "resume", campaign.ID)
	campaign = parse[client.Campaign](t, h.ok("resume", campaign.ID, "--tokens", "1000000", "--json"))
	require.Equal(t, client.CampaignStatusCompleted, campaign.Status)
	require.EqualValues(t, 8*perTrial+perCall, campaign.SpentTokens)
	require.False(t, s.trials(campaign.Runs[0].ID)[2].OverBudget, "the trial that was cut is done again")

	again := parse[client.Run](t, s.expect(201, "POST", "/api/runs/"+campaign.Runs[0].ID+"/restart", ""))
	require.EqualValues(t, 1000000, *again.Budget.RunTokens)
	h.ok("runs", "stop", again.ID)
	h.ok("runs", "delete", again.ID)
	h.ok("runs", "delete", campaign.Runs[1].ID)
	require.EqualValues(t, 1000000-4*perTrial, *parse[client.Campaign](t, s.get("/api/campaigns/"+campaign.ID)).
		BudgetTokens)
	h.ok("campaign", "delete", campaign.ID)
	require.NotContains(t, h.ok("campaign", "list")+h.ok("runs"), "toy")
}

func TestTheShippedCampaignFilesAreWellFormed(t *testing.T) {
	files, err := filepath.Glob("../../../docs/campaigns/*.yaml")
	require.NoError(t, err)
	require.Len(t, files, 3)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, textfile.DecodeYAML(text, &client.CampaignRequest{}), file)
	}
}
