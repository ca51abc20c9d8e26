package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

func spend(tokens int64) domain.Spend {
	return domain.Spend{SpentTokens: tokens, SpentUSD: float64(tokens) / 100}
}

func TestSpendingThatIsReportedTwiceOrLateCountsOnce(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, trials := f.create(1)
	for _, tokens := range []int64{100, 100, 300, 200, 300} {
		require.NoError(t, f.Book(ctx, trials[0], spend(tokens)))
	}
	trials[0].Epoch++
	require.NoError(t, f.Book(ctx, trials[0], spend(50)))
	require.Equal(t, spend(350), must(f.Run(ctx, run.ID)).Spend)
}

func TestACampaignsRunsShareItsBudgetAndDeletingOneRefundsNothing(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	campaign := &domain.Campaign{BudgetTokens: new(int64(1000))}
	runs, trials := f.createCampaign(campaign, 1)
	require.NoError(t, f.Book(ctx, trials[0][0], spend(100)))
	require.NoError(t, f.Book(ctx, trials[1][0], spend(200)))
	require.NoError(t, f.SetCampaignBudget(ctx, campaign.ID, nil, new(9.0)))
	f.update(runs[0].ID, func(tx *store.Tx) error {
		tx.Run.Add(spend(50))
		shared := domain.Allowance{Tokens: new(int64(1000)), USD: new(9.0), Spend: spend(350)}
		require.Equal(t, []domain.Allowance{{Spend: spend(150)}, shared}, must(tx.Allowances(ctx)))
		return nil
	})

	leave := func(tx *store.Tx) error {
		tx.Delete()
		return tx.LeaveCampaign(ctx)
	}
	f.update(runs[1].ID, leave)
	require.NoError(t, f.DeleteEmptyCampaign(ctx, campaign.ID))
	left := must(f.Campaign(ctx, campaign.ID))
	require.EqualValues(t, 800, *left.BudgetTokens)
	require.EqualValues(t, 7, *left.BudgetUSD)

	f.update(runs[0].ID, leave)
	require.NoError(t, f.DeleteEmptyCampaign(ctx, campaign.ID))
	_, err := f.Campaign(ctx, campaign.ID)
	require.ErrorIs(t, err, store.ErrNotFound)
}

func TestTypicalUseLeavesOutWhatWasNotMeasured(t *testing.T) {
	f := newFixture(t)
	_, trials := f.create(3)
	for i, status := range []result.Status{result.Judged, result.Judged, result.Error} {
		trials[i].Record.Status, trials[i].Record.AgentSeconds = status, new(float64(10*(i+1)))
	}
	trials[0].Record.TokensInput, trials[0].Record.TokensOutput = new(int64(70)), new(int64(30))
	f.save(trials...)
	require.Equal(t, domain.Typical{Trials: 2, Tokens: new(100.0), Seconds: new(15.0)},
		must(f.Typical(t.Context(), map[string]string{"agent": "noop"})))
	require.Zero(t, must(f.Typical(t.Context(), map[string]string{"agent": "other"})))
}
