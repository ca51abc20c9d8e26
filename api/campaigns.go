package api

import (
	"cmp"
	"context"
	"net/http"

	"assay/jobs/campaign"
)

func (s *server) addCampaigns() {
	type request struct{ Body CampaignRequest }
	route(s, created(operation("createCampaign", http.MethodPost, "/api/campaigns",
		"Queue a run for each combination of agent, model, setup and prompt mode")),
		func(ctx context.Context, in *request) (Campaign, error) {
			return campaignAnswer(s.Runs.Campaigns.Submit(ctx, in.Body.value()))
		})
	route(s, operation("checkCampaign", http.MethodPost, "/api/campaigns/check",
		"Count a campaign's trials, list what is refused, and estimate its cost"),
		func(ctx context.Context, in *request) (CampaignPlan, error) {
			dry, err := s.Runs.Campaigns.Check(ctx, in.Body.value())
			return CampaignPlan{
				dry.Trials, convert(dry.Combinations, combinationBody), Estimate(dry.Estimate), dry.Warnings,
			}, err
		})
	route(s, operation("listCampaigns", http.MethodGet, "/api/campaigns", "List campaigns, newest first"),
		func(ctx context.Context, in *Paging) (CampaignPage, error) {
			campaigns, next, err := s.Runs.Campaigns.List(ctx, in.Cursor, in.Limit)
			return CampaignPage{convert(campaigns, campaignBody), next}, err
		})
	route(s, operation("getCampaign", http.MethodGet, "/api/campaigns/{id}", "Get a campaign with its runs"),
		func(ctx context.Context, in *ByID) (Campaign, error) {
			return campaignAnswer(s.Runs.Campaigns.Get(ctx, in.ID))
		})
	route(s, operation("stopCampaign", http.MethodPost, "/api/campaigns/{id}/stop", "Stop all of a campaign's runs"),
		func(ctx context.Context, in *ByID) (Campaign, error) {
			return campaignAnswer(s.Runs.Campaigns.Stop(ctx, in.ID))
		})
	route(s, operation("resumeCampaign", http.MethodPost, "/api/campaigns/{id}/resume",
		"Go on with a campaign, under a new budget if one is given"),
		func(ctx context.Context, in *struct {
			ByID
			Body *ResumeRequest
		},
		) (Campaign, error) {
			budget := cmp.Or(in.Body, &ResumeRequest{})
			return campaignAnswer(s.Runs.Campaigns.Resume(ctx, in.ID, budget.Tokens, budget.USD))
		})
	deleteRoute(s, "deleteCampaign", "/api/campaigns/{id}", "Delete an ended campaign, its runs and their evidence",
		s.Runs.Campaigns.Delete)
}

func campaignAnswer(c campaign.Campaign, err error) (Campaign, error) { return campaignBody(c), err }
