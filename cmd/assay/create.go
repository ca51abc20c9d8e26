package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/providers"
	"assay/openapi/client"
	"assay/rag/models"
)

// onceReady submits. If the server refuses with the words of notReady, it waits and submits again.
func onceReady(notReady error, wait func() error, submit func() (*http.Response, error)) (*http.Response, error) {
	resp, err := submit()
	if err != nil || resp.StatusCode != http.StatusUnprocessableEntity {
		return resp, err
	}
	refusal, err := io.ReadAll(resp.Body)
	resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(refusal))
	if err != nil || !bytes.Contains(refusal, []byte(notReady.Error())) {
		return resp, err
	}
	if err := wait(); err != nil {
		return nil, err
	}
	return submit()
}

// createRun submits a run, and waits for any models that the server has yet to download.
func createRun(ctx context.Context, s server, req client.RunRequest) (*http.Response, error) {
	model := client.ModelRequest{Provider: result.OrZero(req.Provider), Model: result.OrZero(req.Model)}
	pull := func() error { return awaitPull(ctx, s, model) }
	provision := func() error { return awaitModels(ctx, s, req.Retrieval) }
	return onceReady(models.ErrNotReady, provision, func() (*http.Response, error) {
		return onceReady(providers.ErrNotPulled, pull, func() (*http.Response, error) { return s.CreateRun(ctx, req) })
	})
}

// createCampaign waits for the retrieval models first. Without them skipRefused would drop the runs that need them.
func createCampaign(ctx context.Context, s server, req client.CampaignRequest) (*http.Response, error) {
	retrieves := func(id string) bool { return setup.Get(id).Gives == setup.Retrieval }
	if slices.ContainsFunc(result.OrZero(req.Setups), retrieves) {
		plan, err := decode[client.CampaignPlan](s.CheckCampaign(ctx, req))
		if err == nil && slices.ContainsFunc(plan.Combinations, func(k client.Combination) bool {
			return retrieves(k.Setup) && (k.Refusal == nil || strings.Contains(*k.Refusal, models.ErrNotReady.Error()))
		}) {
			err = awaitModels(ctx, s, req.Retrieval)
		}
		if err != nil {
			return nil, err
		}
	}
	pull := func() error {
		for _, model := range result.OrZero(req.Models) {
			// Under skipRefused, the next submission leaves out a model that cannot be had, and says why.
			if err := awaitPull(ctx, s, model); err != nil && !result.OrZero(req.SkipRefused) {
				return err
			}
		}
		return nil
	}
	return onceReady(providers.ErrNotPulled, pull, func() (*http.Response, error) { return s.CreateCampaign(ctx, req) })
}

func awaitPull(ctx context.Context, s server, model client.ModelRequest) error {
	resp, err := s.PullModel(ctx, model)
	_, err = followRetrieval(resp, err, nil)
	return err
}
