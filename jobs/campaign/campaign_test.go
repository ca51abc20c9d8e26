package campaign_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/campaign"
	"assay/jobs/domain"
	"assay/jobs/jobstest"
	"assay/jobs/store"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

func taskKeys(trials []result.Trial) (keys []string) {
	for _, t := range trials {
		keys = append(keys, t.TaskKey)
	}
	return keys
}

func TestEveryPromptModeGetsTheSameTasksInTheSameOrder(t *testing.T) {
	d := jobstest.New(t)
	c, err := d.Campaigns.Submit(t.Context(), campaign.Request{
		Benchmark: "toy", Agents: []string{"noop", "noop"}, PromptModes: []string{"lazy", "base"},
	})
	require.NoError(t, err)
	require.Len(t, c.Runs, 2)
	require.Equal(t, []string{"a/lazy", "b/lazy"}, taskKeys(d.Trials(c.Runs[0])))
	require.Equal(t, []string{"a/base", "b/base"}, taskKeys(d.Trials(c.Runs[1])))
}

func TestARefusedCombinationRefusesAllUnlessItIsSkipped(t *testing.T) {
	d, ctx := jobstest.New(t), t.Context()
	req := campaign.Request{Benchmark: "toy", Agents: []string{"noop", "oracle"}}
	_, err := d.Campaigns.Submit(ctx, req)
	jobstest.RequireRefusal(t, err, "skipRefused", "1 of 2 combinations")
	stored, _, err := d.Campaigns.List(ctx, "", 10)
	require.NoError(t, err)
	require.Empty(t, stored)

	req.SkipRefused = true
	c, err := d.Campaigns.Submit(ctx, req)
	require.NoError(t, err)
	require.Len(t, c.Runs, 1)
	require.Contains(t, c.LeftOut[0], "oracle s1: ")

	req.Tasks.Facets = map[string][]string{"mode": {"terse"}}
	_, err = d.Campaigns.Check(ctx, req)
	jobstest.RequireRefusal(t, err, "tasks", "valid: base, lazy")
}

func TestACampaignIsStoppedResumedEstimatedAndDeleted(t *testing.T) {
	d, ctx := jobstest.New(t), t.Context()
	req := campaign.Request{
		Benchmark: "toy", Agents: []string{"noop"}, Tasks: campaign.Selection{Globs: []string{"c/*"}},
	}
	c, err := d.Campaigns.Submit(ctx, req)
	require.NoError(t, err)
	require.ErrorIs(t, d.Campaigns.Delete(ctx, c.ID), domain.ErrConflict)
	c, err = d.Campaigns.Stop(ctx, c.ID)
	require.NoError(t, err)
	require.Equal(t, domain.RunStopped, c.Status)

	c, err = d.Campaigns.Resume(ctx, c.ID, new(int64(500)), nil)
	require.NoError(t, err)
	require.EqualValues(t, 500, *c.BudgetTokens)
	judged := d.Work().Await(c.Runs[0])[0]

	req.Repeats = new(10)
	dry, err := d.Campaigns.Check(ctx, req)
	require.NoError(t, err)
	require.InDelta(t, 10*(*judged.AgentSeconds+*judged.EvaluateSeconds), *dry.Estimate.Seconds, 1e-6)

	require.NoError(t, d.Campaigns.Delete(ctx, c.ID))
	_, err = d.Campaigns.Get(ctx, c.ID)
	require.ErrorIs(t, err, store.ErrNotFound)
}
