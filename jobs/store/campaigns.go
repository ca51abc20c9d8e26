package store

import (
	"context"
	"encoding/json"
	"time"
)

// Campaign is a row of campaigns.
type Campaign struct {
	ID   string
	Seq  int64
	Name string
	// Request is what was asked for, with its formatVersion.
	Request json.RawMessage
	// The budget of all its runs together.
	BudgetTokens *int64
	BudgetUSD    *float64 `db:"budget_usd"`
	CreatedAt    time.Time
}

const selectCampaigns = "SELECT id, seq, name, request, budget_tokens, budget_usd, created_at FROM campaigns "

// Campaign returns one campaign.
func (s *Store) Campaign(ctx context.Context, id string) (*Campaign, error) {
	return byID[Campaign](ctx, s.Pool, "campaign", selectCampaigns+"WHERE id = $1", id)
}

// CampaignRuns returns a campaign's runs, oldest first.
func (s *Store) CampaignRuns(ctx context.Context, id string) ([]*Run, error) {
	c, err := s.Campaign(ctx, id)
	if err != nil {
		return nil, err
	}
	return all[Run](ctx, s.Pool, "SELECT "+runColumns+" FROM runs WHERE campaign_id = $1 ORDER BY seq", c.ID)
}
