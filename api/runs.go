package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"assay/artifacts/result"
	"assay/jobs"
	"assay/jobs/domain"
)

// RunPage is a page of runs.
type RunPage struct {
	Items []jobs.Run `json:"items" nullable:"false"`
	Next  *string    `json:"next" doc:"The cursor of the next page, or null on the last."`
}

func (s *server) addRuns() {
	route(s, created(operation("createRun", http.MethodPost, "/api/runs", "Queue a run")),
		func(ctx context.Context, in *struct{ Body domain.RunRequest }) (jobs.Run, error) {
			return s.Runs.Submit(ctx, in.Body)
		})
	route(s,
		operation("checkRun", http.MethodPost, "/api/runs/check", "Say what a request would do, or why it is refused"),
		func(ctx context.Context, in *struct{ Body domain.RunRequest }) (jobs.RunPlan, error) {
			return s.Runs.Check(ctx, in.Body)
		})
	route(s, operation("listRuns", http.MethodGet, "/api/runs", "List runs, newest first"),
		func(ctx context.Context, in *struct {
			Paging
			domain.RunFilter
		},
		) (page RunPage, err error) {
			page.Items, page.Next, err = s.Runs.List(ctx, in.RunFilter, in.Cursor, in.Limit)
			return page, err
		})
	route(s, operation("getRun", http.MethodGet, "/api/runs/{id}", "Get a run"),
		func(ctx context.Context, in *ByID) (jobs.Run, error) { return s.Runs.Get(ctx, in.ID) })
	route(s,
		operation("stopRun", http.MethodPost, "/api/runs/{id}/stop", "Stop a run, keeping its results and evidence"),
		func(ctx context.Context, in *ByID) (jobs.Run, error) { return s.Runs.Stop(ctx, in.ID) })
	route(s, operation("getCurrentTrial", http.MethodGet, "/api/runs/{id}/current",
		"Get the trial that is under way, or else the next"),
		func(ctx context.Context, in *ByID) (result.Trial, error) { return s.Runs.Current(ctx, in.ID) })
	route(s, operation("skipCurrentTrial", http.MethodPost, "/api/runs/{id}/skip",
		"Skip whichever trial is under way at this moment, or else the next"),
		func(ctx context.Context, in *ByID) (result.Trial, error) { return s.Runs.SkipCurrent(ctx, in.ID) })
	route(s, operation("resumeRun", http.MethodPost, "/api/runs/{id}/resume",
		"Go on with a run, redoing only its stopped trials and those in error"),
		func(ctx context.Context, in *ByID) (jobs.Run, error) { return s.Runs.Resume(ctx, in.ID) })
	route(s, created(operation("restartRun", http.MethodPost, "/api/runs/{id}/restart",
		"Submit an ended run's request again, as a new run")),
		func(ctx context.Context, in *ByID) (jobs.Run, error) { return s.Runs.Restart(ctx, in.ID) })
	deleteRoute(s, "deleteRun", "/api/runs/{id}", "Delete an ended run and its evidence", s.Runs.Delete)
	huma.Register(s.api, streaming[domain.Event](s, operation("followRun", http.MethodGet, "/api/runs/{id}/events",
		"Follow a run's events, from its first until it has ended")), s.followRun)
}

func (s *server) followRun(ctx context.Context, in *struct {
	ByID
	After int64 `header:"Last-Event-ID" minimum:"0" doc:"Resume after this event."`
},
) (*huma.StreamResponse, error) {
	if _, err := s.Runs.Get(ctx, in.ID); err != nil {
		return nil, s.problem(ctx, err)
	}
	return eventStream(func(ctx context.Context, out *eventWriter) {
		lastWrite := time.Now()
		// After a failure the client reconnects, and resumes.
		s.Runs.Follow(ctx, in.ID, in.After, func(events []domain.Event) error { //nolint:errcheck // see above
			for _, e := range events {
				out.send(e.ID, e)
			}
			if len(events) == 0 && time.Since(lastWrite) < keepAliveEvery {
				return nil
			}
			lastWrite = time.Now()
			return out.flush()
		})
	}), nil
}
