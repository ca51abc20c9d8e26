package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// Book adds to a run's spending what the job of t's epoch has spent in total, less what
// that job has booked before. It needs no lease: the money is gone whoever holds that.
func (s *Store) Book(ctx context.Context, t *domain.Trial, total domain.Spend) error {
	return s.Update(ctx, t.RunID, func(tx *Tx) error {
		booked, err := tx.q.JobSpending(ctx, db.JobSpendingParams{TrialID: t.ID, Epoch: t.Epoch})
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		tx.Run.Add(total.Beyond(domain.Spend(booked)))
		return tx.q.SaveJobSpending(ctx, db.SaveJobSpendingParams{
			TrialID: t.ID,
			Epoch:   t.Epoch,
			Tokens:  max(booked.SpentTokens, total.SpentTokens),
			USD:     max(booked.SpentUSD, total.SpentUSD),
		})
	})
}

// Allowances returns the run's own, and its campaign's if it has one.
func (tx *Tx) Allowances(ctx context.Context) ([]domain.Allowance, error) {
	own := domain.Allowance{Spend: tx.Run.Spend}
	if b := tx.Run.Settings.Request.Budget; b != nil {
		own.Tokens, own.USD = b.RunTokens, b.RunUSD
	}
	if tx.Run.CampaignID == nil {
		return []domain.Allowance{own}, nil
	}
	row, err := tx.q.CampaignAllowance(ctx, db.CampaignAllowanceParams{
		CampaignID: *tx.Run.CampaignID, RunID: tx.Run.ID,
	})
	// This run's share comes from memory, since it may have grown in this transaction.
	shared := domain.Allowance{Tokens: row.BudgetTokens, USD: row.BudgetUSD, Spend: own.Spend}
	shared.Add(domain.Spend{SpentTokens: row.SpentTokens, SpentUSD: row.SpentUSD})
	return []domain.Allowance{own, shared}, err
}

// SetCampaignBudget changes those parts of a budget that are not nil.
func (s *Store) SetCampaignBudget(ctx context.Context, id string, tokens *int64, usd *float64) error {
	return s.q.SetCampaignBudget(ctx, db.SetCampaignBudgetParams{ID: id, Tokens: tokens, USD: usd})
}

// LeaveCampaign takes what the run has spent off its campaign's budget, so that deleting it refunds nothing.
func (tx *Tx) LeaveCampaign(ctx context.Context) error {
	return tx.q.ReduceCampaignBudget(ctx, db.ReduceCampaignBudgetParams{
		ID: tx.Run.CampaignID, Tokens: tx.Run.SpentTokens, USD: tx.Run.SpentUSD,
	})
}

// Typical averages the latest judged trials of the runs whose request contains like.
func (s *Store) Typical(ctx context.Context, like map[string]string) (domain.Typical, error) {
	row, err := s.q.MeanUsage(ctx, database.JSONOf(like))
	known := func(mean float64, values int64) *float64 {
		if values == 0 {
			return nil
		}
		return &mean
	}
	return domain.Typical{
		Trials:  int(row.Trials),
		Tokens:  known(row.Tokens, row.WithTokens),
		CostUSD: known(row.Cost, row.WithCost),
		Seconds: known(row.Seconds, row.WithSeconds),
	}, err
}
