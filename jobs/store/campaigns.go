package store

import (
	"context"

	"assay/jobs/domain"
)

const selectCampaigns = "SELECT id, seq, name, request, budget_tokens, budget_usd, created_at FROM campaigns "

// Campaign returns one campaign.
func (s *Store) Campaign(ctx context.Context, id string) (*domain.Campaign, error) {
	return byID[domain.Campaign](ctx, s.Pool, "campaign", selectCampaigns+"WHERE id = $1", id)
}

// CampaignRuns returns a campaign's runs, oldest first.
func (s *Store) CampaignRuns(ctx context.Context, id string) ([]*domain.Run, error) {
	c, err := s.Campaign(ctx, id)
	if err != nil {
		return nil, err
	}
	return all[domain.Run](ctx, s.Pool, "SELECT "+runColumns+" FROM runs WHERE campaign_id = $1 ORDER BY seq", c.ID)
}

// Campaigns returns those whose Seq is below before, newest first.
func (s *Store) Campaigns(ctx context.Context, before int64, limit int) ([]*domain.Campaign, error) {
	return all[domain.Campaign](ctx, s.Pool, selectCampaigns+"WHERE seq < $1 ORDER BY seq DESC LIMIT $2", before, limit)
}

// CreateCampaign stores a campaign with all its runs and their trials, or nothing.
func (s *Store) CreateCampaign(
	ctx context.Context, c *domain.Campaign, runs []*domain.Run, trials [][]*domain.Trial,
) error {
	return s.transact(ctx, func(inner *transaction) error {
		_, err := inner.Exec(ctx,
			"INSERT INTO campaigns (id, name, request, budget_tokens, budget_usd) VALUES ($1, $2, $3, $4, $5)",
			c.ID, c.Name, jsonb{c.Request}, c.BudgetTokens, c.BudgetUSD)
		added := 0
		for i := 0; i < len(runs) && err == nil; i++ {
			runs[i].CampaignID, added = &c.ID, added+len(trials[i])
			err = create(ctx, inner, runs[i], trials[i])
		}
		if err != nil {
			return err
		}
		return analyze(ctx, inner, added)
	})
}

// SetCampaignBudget changes those parts of a budget that are not nil.
func (s *Store) SetCampaignBudget(ctx context.Context, id string, tokens *int64, usd *float64) error {
	_, err := s.Pool.Exec(ctx, "UPDATE campaigns SET budget_tokens = coalesce($2, budget_tokens), budget_usd "+
		"= coalesce($3, budget_usd) WHERE id = $1", id, tokens, usd)
	return err
}

// DeleteEmptyCampaign removes a campaign, unless it has a run.
func (s *Store) DeleteEmptyCampaign(ctx context.Context, id string) error {
	_, err := s.Pool.Exec(ctx,
		"DELETE FROM campaigns WHERE id = $1 AND NOT EXISTS (SELECT FROM runs WHERE campaign_id = $1)", id)
	return err
}

// LeaveCampaign takes what the run has spent off its campaign's budget, so that deleting it refunds nothing.
func (tx *Tx) LeaveCampaign(ctx context.Context) error {
	_, err := tx.Exec(ctx,
		"UPDATE campaigns SET budget_tokens = budget_tokens - $2, budget_usd = budget_usd - $3 WHERE id = $1",
		tx.Run.CampaignID, tx.Run.SpentTokens, tx.Run.SpentUSD)
	return err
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
	var shared domain.Allowance
	err := tx.QueryRow(ctx,
		`SELECT budget_tokens, budget_usd, coalesce(sum(spent_tokens), 0)::bigint, coalesce(sum(spent_usd), 0)
		FROM campaigns c LEFT JOIN runs r ON r.campaign_id = c.id AND r.id <> $2 WHERE c.id = $1 GROUP BY c.id`,
		tx.Run.CampaignID, tx.Run.ID).
		Scan(&shared.Tokens, &shared.USD, &shared.SpentTokens, &shared.SpentUSD)
	// The run's own may have grown in this transaction.
	shared.SpentTokens, shared.SpentUSD = shared.SpentTokens+own.SpentTokens, shared.SpentUSD+own.SpentUSD
	return []domain.Allowance{own, shared}, err
}

// Typical averages the latest judged trials of the runs whose request contains like.
func (s *Store) Typical(ctx context.Context, like map[string]string) (domain.Typical, error) {
	found, err := all[domain.Typical](ctx, s.Pool, `
		SELECT count(*) AS trials, avg((record ->> 'tokensInput')::float8 + (record ->> 'tokensOutput')::float8) AS tokens,
			avg((record ->> 'costUsd')::float8) AS cost_usd,
			avg((record ->> 'agentSeconds')::float8 + coalesce((record ->> 'evaluateSeconds')::float8, 0)) AS seconds
		FROM (SELECT record FROM runs r JOIN trials t ON t.run_id = r.id
			WHERE r.settings -> 'request' @> $1 AND r.settings ->> 'origin' = 'agent' AND t.status = 'judged' ORDER BY r.seq DESC LIMIT 2000) latest`, jsonb{like})
	if err != nil {
		return domain.Typical{}, err
	}
	return *found[0], nil
}
