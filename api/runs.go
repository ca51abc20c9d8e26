package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

func (s *server) addRuns() {
	runRoute(s, created(operation("createRun", http.MethodPost, "/api/runs", "Queue a run")),
		func(ctx context.Context, in *struct{ Body RunRequest }) (*domain.Run, error) {
			return s.Runs.Submitter.Submit(ctx, in.Body.value())
		})
	route(s, operation("checkRun", http.MethodPost, "/api/runs/check",
		"Say what a request would do, or why it is refused"),
		func(ctx context.Context, in *struct{ Body RunRequest }) (RunPlan, error) {
			p, err := s.Runs.Planner.Review(ctx, in.Body.value())
			if err != nil {
				return RunPlan{}, err
			}
			return RunPlan{len(p.Tasks), p.Trials(), runRequestBody(p.Settings.Request), p.Warnings()}, nil
		})
	route(s, operation("listRuns", http.MethodGet, "/api/runs", "List runs, newest first"),
		func(ctx context.Context, in *struct {
			Paging
			RunFilter
		},
		) (RunPage, error) {
			runs, next, err := s.Runs.Results.List(ctx, domain.RunFilter(in.RunFilter), in.Cursor, in.Limit)
			if err != nil {
				return RunPage{}, err
			}
			items, err := s.runBodies(ctx, runs)
			return RunPage{items, next}, err
		})
	runRoute(s, operation("getRun", http.MethodGet, "/api/runs/{id}", "Get a run"),
		func(ctx context.Context, in *ByID) (*domain.Run, error) { return s.Runs.Results.Run(ctx, in.ID) })
	runRoute(s, operation("stopRun", http.MethodPost, "/api/runs/{id}/stop",
		"Stop a run, keeping its results and evidence"),
		func(ctx context.Context, in *ByID) (*domain.Run, error) { return s.Runs.Scheduler.Stop(ctx, in.ID) })
	route(s, operation("getCurrentTrial", http.MethodGet, "/api/runs/{id}/current",
		"Get the trial that is under way, or else the next"),
		func(ctx context.Context, in *ByID) (result.Trial, error) { return s.Runs.Scheduler.Current(ctx, in.ID) })
	route(s, operation("skipCurrentTrial", http.MethodPost, "/api/runs/{id}/skip",
		"Skip whichever trial is under way at this moment, or else the next"),
		func(ctx context.Context, in *ByID) (result.Trial, error) {
			return s.Runs.Scheduler.SkipCurrent(ctx, in.ID)
		})
	runRoute(s, operation("resumeRun", http.MethodPost, "/api/runs/{id}/resume",
		"Go on with a run, redoing only its stopped trials and those in error"),
		func(ctx context.Context, in *ByID) (*domain.Run, error) { return s.Runs.Scheduler.Resume(ctx, in.ID) })
	newRunsRoute(s, created(operation("restartRun", http.MethodPost, "/api/runs/{id}/restart",
		"Submit an ended run's request again, as a new run")),
		func(ctx context.Context, in *ByID) ([]*domain.Run, error) {
			return s.Runs.Submitter.Restart(ctx, in.ID)
		})
	deleteRoute(s, "deleteRun", "/api/runs/{id}", "Delete an ended run and its evidence", s.Runs.Evidence.DeleteRun)
	huma.Register(s.api, streaming[Event](s, operation("followRun", http.MethodGet, "/api/runs/{id}/events",
		"Follow a run's events, from its first until it has ended")), s.followRun)
}

func (s *server) followRun(ctx context.Context, in *struct {
	ByID
	After int64 `header:"Last-Event-ID" minimum:"0" doc:"Resume after this event."`
},
) (*huma.StreamResponse, error) {
	if _, err := s.Runs.Results.Run(ctx, in.ID); err != nil {
		return nil, s.problem(ctx, err)
	}
	return eventStream(func(ctx context.Context, out *eventWriter) {
		lastWrite := time.Now()
		//nolint:errcheck // after a failure the client reconnects, and resumes
		s.Runs.Results.Follow(ctx, in.ID, in.After, func(events []domain.Event) error {
			for _, e := range events {
				out.send(e.ID, Event(e))
			}
			if len(events) == 0 && time.Since(lastWrite) < keepAliveEvery {
				return nil
			}
			lastWrite = time.Now()
			return out.flush()
		})
	}), nil
}

// runRoute registers an operation that answers with a run.
func runRoute[In any](s *server, op huma.Operation, handle func(context.Context, *In) (*domain.Run, error)) {
	newRunsRoute(s, op, func(ctx context.Context, in *In) ([]*domain.Run, error) {
		run, err := handle(ctx, in)
		return []*domain.Run{run}, err
	})
}

// newRunsRoute registers an operation that may make several runs. It answers with the first, which names the others.
func newRunsRoute[In any](s *server, op huma.Operation, handle func(context.Context, *In) ([]*domain.Run, error)) {
	route(s, op, func(ctx context.Context, in *In) (Run, error) {
		runs, err := handle(ctx, in)
		if err != nil {
			return Run{}, err
		}
		return s.firstRun(ctx, runs)
	})
}

func (s *server) firstRun(ctx context.Context, runs []*domain.Run) (Run, error) {
	totals, err := s.Runs.Results.Totals(ctx, runs[0])
	body := runBody(runs[0], totals)
	body.OtherRuns = domain.RunIDs(runs[1:])
	return body, err
}

func (s *server) runBodies(ctx context.Context, runs []*domain.Run) ([]Run, error) {
	bodies := []Run{}
	for _, run := range runs {
		totals, err := s.Runs.Results.Totals(ctx, run)
		if err != nil {
			return nil, err
		}
		bodies = append(bodies, runBody(run, totals))
	}
	return bodies, nil
}
