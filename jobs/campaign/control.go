package campaign

import (
	"context"
	"errors"
	"fmt"

	"assay/jobs/domain"
	"assay/jobs/scheduler"
)

// Stop stops every run of a campaign.
func (s *Service) Stop(ctx context.Context, id string) (Campaign, error) {
	runs, err := s.Store.CampaignRuns(ctx, id)
	if err != nil {
		return Campaign{}, err
	}
	for _, run := range runs {
		if err := s.Scheduler.RequestStop(ctx, run.ID, ""); err != nil {
			return Campaign{}, err
		}
	}
	return scheduler.Await(ctx, s.Scheduler, func() (Campaign, bool, error) {
		c, err := s.Get(ctx, id)
		return c, c.Status.Final(), err
	})
}

// Resume resumes each run that has something left to do. A budget that is not nil replaces the
// campaign's, and what is spent counts against it.
func (s *Service) Resume(ctx context.Context, id string, tokens *int64, usd *float64) (Campaign, error) {
	runs, err := s.Store.CampaignRuns(ctx, id)
	if err != nil {
		return Campaign{}, err
	}
	for _, run := range runs {
		asked := run.Settings.Request
		costKnown := run.Settings.Price != nil || s.Planner.Providers[asked.Provider].ReportsCost
		if usd != nil && asked.Provider != "" && !costKnown {
			return Campaign{}, domain.Refusef("usd", "%s reports no cost, and the run %s has no price for %q",
				asked.Provider, run.ID, asked.Model)
		}
	}
	if err := s.Store.SetCampaignBudget(ctx, id, tokens, usd); err != nil {
		return Campaign{}, err
	}
	var refused error
	resumed := false
	for _, run := range runs {
		_, err := s.Scheduler.Resume(ctx, run.ID)
		if err != nil && !errors.Is(err, domain.ErrConflict) {
			return Campaign{}, err
		}
		resumed = resumed || err == nil
		if refused == nil || run.Status != domain.RunCompleted {
			refused = err
		}
	}
	if !resumed && refused != nil {
		return Campaign{}, refused
	}
	return s.Get(ctx, id)
}

// Delete removes an ended campaign with its runs.
func (s *Service) Delete(ctx context.Context, id string) error {
	c, err := s.Get(ctx, id)
	if err != nil {
		return err
	} else if !c.Status.Final() {
		return domain.Conflict(fmt.Sprintf("the campaign is %s; stop it first", c.Status))
	}
	for _, run := range c.Runs {
		if err := s.Evidence.DeleteRun(ctx, run.ID); err != nil {
			return err
		}
	}
	return nil
}
