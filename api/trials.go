package api

import (
	"context"
	"net/http"

	"assay/artifacts/result"
)

// TrialPage is a page of a run's trials.
type TrialPage struct {
	Items []result.Trial `json:"items" nullable:"false"`
	Next  *string        `json:"next" doc:"The cursor of the next page, or null on the last."`
}

func (s *server) addTrials() {
	route(s, operation("listTrials", http.MethodGet, "/api/runs/{id}/trials",
		"List a run's trials, in the order in which they run"),
		func(ctx context.Context, in *struct {
			ByID
			Paging
		},
		) (page TrialPage, err error) {
			page.Items, page.Next, err = s.Runs.Results.Trials(ctx, in.ID, in.Cursor, in.Limit)
			return page, err
		})
	route(s, operation("getTrial", http.MethodGet, "/api/trials/{id}", "Get a trial"),
		func(ctx context.Context, in *ByID) (result.Trial, error) { return s.Runs.Results.Trial(ctx, in.ID) })
	route(s, operation("skipTrial", http.MethodPost, "/api/trials/{id}/skip", "End a trial without a verdict"),
		func(ctx context.Context, in *ByID) (result.Trial, error) { return s.Runs.Scheduler.Skip(ctx, in.ID) })
	route(s, operation("unskipTrial", http.MethodPost, "/api/trials/{id}/unskip", "Bring a skipped trial back"),
		func(ctx context.Context, in *ByID) (result.Trial, error) { return s.Runs.Scheduler.Unskip(ctx, in.ID) })
}
