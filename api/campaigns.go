package api

import (
	"cmp"
	"context"
	"net/http"

	"assay/jobs"
)

// CampaignPage is a page of campaigns.
type CampaignPage struct {
	Items []jobs.Campaign `json:"items" nullable:"false"`
	Next  *string         `json:"next" doc:"The cursor of the next page, or null on the last."`
}

func (s *server) addCampaigns() {
	type request struct{ Body jobs.CampaignRequest }
	route(s, created(operation("createCampaign", http.MethodPost, "/api/campaigns",
		"Queue a run for each combination of agent, model, setup and prompt mode")),
		func(ctx context.Context, in *request) (jobs.Campaign, error) {
			return s.Runs.SubmitCampaign(ctx, in.Body)
		})
	route(s, operation("checkCampaign", http.MethodPost, "/api/campaigns/check",
		"Count a campaign's trials, list what is refused, and estimate its cost"),
		func(ctx context.Context, in *request) (jobs.CampaignPlan, error) {
			return s.Runs.CheckCampaign(ctx, in.Body)
		})
	route(s, operation("listCampaigns", http.MethodGet, "/api/campaigns", "List campaigns, newest first"),
		func(ctx context.Context, in *Paging) (page CampaignPage, err error) {
			page.Items, page.Next, err = s.Runs.Campaigns(ctx, in.Cursor, in.Limit)
			return page, err
		})
	route(s, operation("getCampaign", http.MethodGet, "/api/campaigns/{id}", "Get a campaign with its runs"),
		func(ctx context.Context, in *ByID) (jobs.Campaign, error) { return s.Runs.Campaign(ctx, in.ID) })
	route(s, operation("stopCampaign", http.MethodPost, "/api/campaigns/{id}/stop", "Stop all of a campaign's runs"),
		func(ctx context.Context, in *ByID) (jobs.Campaign, error) { return s.Runs.StopCampaign(ctx, in.ID) })
	route(s, operation("resumeCampaign", http.MethodPost, "/api/campaigns/{id}/resume",
		"Go on with a campaign, under a new budget if one is given"),
		func(ctx context.Context, in *struct {
			ByID
			Body *jobs.ResumeRequest
		},
		) (jobs.Campaign, error) {
			return s.Runs.ResumeCampaign(ctx, in.ID, *cmp.Or(in.Body, &jobs.ResumeRequest{}))
		})
	deleteRoute(s, "deleteCampaign", "/api/campaigns/{id}", "Delete an ended campaign, its runs and their evidence",
		s.Runs.DeleteCampaign)
}
