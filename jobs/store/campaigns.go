package store

import (
	"context"

	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// CreateCampaign stores a campaign with all its runs and their trials, or nothing.
func (s *Store) CreateCampaign(
	ctx context.Context, c *domain.Campaign, runs []*domain.Run, trials [][]*domain.Trial,
) error {
	return s.transact(ctx, func(t *transaction) error {
		err := t.q.InsertCampaign(ctx, db.InsertCampaignParams{
			ID:           c.ID,
			Name:         c.Name,
			Request:      database.JSONOf(c.Request),
			BudgetTokens: c.BudgetTokens,
			BudgetUSD:    c.BudgetUSD,
		})
		if err != nil {
			return err
		}
		for _, run := range runs {
			run.CampaignID = &c.ID
		}
		return t.createRuns(ctx, runs, trials)
	})
}

// Campaign returns one campaign.
func (s *Store) Campaign(ctx context.Context, id string) (*domain.Campaign, error) {
	return byID(ctx, "campaign", id, s.q.Campaign, toCampaign)
}

// Campaigns returns those whose Seq is below before, newest first.
func (s *Store) Campaigns(ctx context.Context, before int64, limit int) ([]*domain.Campaign, error) {
	return each(toCampaign)(s.q.Campaigns(ctx, db.CampaignsParams{Before: before, MaxRows: int64(limit)}))
}

// CampaignRuns returns a campaign's runs, oldest first.
func (s *Store) CampaignRuns(ctx context.Context, id string) ([]*domain.Run, error) {
	c, err := s.Campaign(ctx, id)
	if err != nil {
		return nil, err
	}
	return each(toRun)(s.q.CampaignRuns(ctx, c.ID))
}

// DeleteEmptyCampaign removes a campaign, unless it has a run.
func (s *Store) DeleteEmptyCampaign(ctx context.Context, id string) error {
	return s.q.DeleteEmptyCampaign(ctx, id)
}
