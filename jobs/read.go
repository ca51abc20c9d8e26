package jobs

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/jobs/domain"
)

// Run is one benchmark, agent, model and setup over chosen tasks.
type Run struct {
	ID             string            `json:"id"`
	Status         domain.RunStatus  `json:"status" enum:"queued,running,paused,completed,stopped"`
	Message        string            `json:"message" doc:"Why it has this status, where that is not plain."`
	Benchmark      string            `json:"benchmark"`
	Tasks          []string          `json:"tasks" nullable:"false" doc:"The globs that were asked for."`
	Agent          string            `json:"agent"`
	Provider       *string           `json:"provider"`
	Model          *string           `json:"model"`
	Setup          string            `json:"setup"`
	Repeats        int               `json:"repeats"`
	TimeoutSeconds int               `json:"timeoutSeconds"`
	Stages         []string          `json:"stages" nullable:"false"`
	Command        *string           `json:"command"`
	Sampling       gateway.Sampling  `json:"sampling"`
	Budget         domain.Budget     `json:"budget"`
	SelfCheck      domain.SelfCheck  `json:"selfCheck" doc:"Empty unless the setup is s1_eval."`
	Retrieval      *domain.Retrieval `json:"retrieval,omitempty"`
	Preflight      *domain.Preflight `json:"preflight,omitempty" doc:"Its tokens and cost are in no total and no budget."`
	domain.Spend
	LastEventID int64 `json:"lastEventId"`
	domain.Totals
	TraceID    string        `json:"traceId"`
	Origin     domain.Origin `json:"origin" doc:"Where its patches come from: agent, audit, score or rescore."`
	RescoreOf  *string       `json:"rescoreOf"`
	RestartOf  *string       `json:"restartOf"`
	CampaignID *string       `json:"campaignId"`
	OtherRuns  []string      `json:"otherRuns,omitempty" nullable:"false" doc:"Only in the answer to a score or rescore of several models' predictions: the runs of the other models."`
	Imported   bool          `json:"imported" doc:"It came from an archive."`
	PrunedAt   *time.Time    `json:"prunedAt" doc:"When retention removed its evidence."`
	CreatedAt  time.Time     `json:"createdAt"`
	StartedAt  *time.Time    `json:"startedAt"`
	FinishedAt *time.Time    `json:"finishedAt"`
}

func view(run *domain.Run, totals domain.Totals) Run {
	req := run.Settings.Request
	v := Run{
		ID: run.ID, Status: run.Status, Message: run.Message, Benchmark: req.Benchmark,
		Tasks: append([]string{}, req.Tasks...),
		Agent: req.Agent, Provider: nullable(req.Provider), Model: nullable(req.Model), Setup: req.Setup,
		Repeats:        *req.Repeats,
		TimeoutSeconds: *req.TimeoutSeconds, Command: nullable(req.Command), Totals: totals, TraceID: traceID(run),
		Sampling: result.OrZero(req.Sampling), Budget: result.OrZero(req.Budget), SelfCheck: result.OrZero(
			req.SelfCheck), Retrieval: req.Retrieval, Spend: run.Spend, LastEventID: run.LastEvent,
		Origin: run.Settings.Origin, RescoreOf: run.Settings.RescoreOf, CampaignID: run.CampaignID,
		Imported: run.Imported, PrunedAt: utc(run.PrunedAt),
		RestartOf: run.RestartOf, CreatedAt: run.CreatedAt.UTC(), StartedAt: utc(run.StartedAt),
		FinishedAt: utc(run.FinishedAt),
		Preflight:  run.Settings.Preflight,
	}
	for _, stage := range run.Settings.Stages {
		v.Stages = append(v.Stages, stage.Metric)
	}
	return v
}

func nullable(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func utc(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}

// traceID is the second field of a W3C traceparent.
func traceID(run *domain.Run) string {
	if fields := strings.Split(run.Traceparent, "-"); len(fields) > 1 {
		return fields[1]
	}
	return ""
}

// Get returns one run.
func (s *Service) Get(ctx context.Context, id string) (Run, error) {
	run, err := s.Store.Run(ctx, id)
	if err != nil {
		return Run{}, err
	}
	return s.counted(ctx, run)
}

func (s *Service) counted(ctx context.Context, run *domain.Run) (Run, error) {
	totals, err := s.Store.Totals(ctx, run)
	if err != nil {
		return Run{}, err
	}
	return view(run, totals[0]), nil
}

// List returns a page of runs, newest first, and the cursor of the next page.
func (s *Service) List(
	ctx context.Context, filter domain.RunFilter, cursor string, limit int,
) (page []Run, next *string, err error) {
	before, err := parseCursor(cursor, math.MaxInt64)
	if err != nil {
		return nil, nil, err
	}
	runs, err := s.Store.Runs(ctx, filter, before, limit+1)
	if err != nil {
		return nil, nil, err
	}
	if len(runs) > limit {
		runs, next = runs[:limit], new(strconv.FormatInt(runs[limit-1].Seq, 10))
	}
	page, err = s.allCounted(ctx, runs)
	return page, next, err
}

func (s *Service) allCounted(ctx context.Context, runs []*domain.Run) ([]Run, error) {
	views := []Run{}
	for _, run := range runs {
		v, err := s.counted(ctx, run)
		if err != nil {
			return nil, err
		}
		views = append(views, v)
	}
	return views, nil
}

// Trials returns a page of a run's trials, and the cursor of the next page.
func (s *Service) Trials(
	ctx context.Context, runID, cursor string, limit int,
) (page []result.Trial, next *string, err error) {
	after, err := parseCursor(cursor, 0)
	if err != nil {
		return nil, nil, err
	}
	run, err := s.Store.Run(ctx, runID)
	if err != nil {
		return nil, nil, err
	}
	trials, err := s.Store.Trials(ctx, run.ID, after, limit+1)
	if len(trials) > limit {
		trials, next = trials[:limit], new(strconv.Itoa(trials[limit-1].Position))
	}
	page = []result.Trial{}
	for _, t := range trials {
		page = append(page, t.Record)
	}
	return page, next, err
}

func parseCursor(cursor string, start int64) (int64, error) {
	if cursor == "" {
		return start, nil
	}
	n, err := strconv.ParseInt(cursor, 10, 64)
	if err != nil {
		return 0, refusef("cursor", "%.100q is not a cursor; pass the value of next from the page before", cursor)
	}
	return n, nil
}

// Trial returns one trial's record.
func (s *Service) Trial(ctx context.Context, id string) (result.Trial, error) {
	t, err := s.Store.Trial(ctx, id)
	if err != nil {
		return result.Trial{}, err
	}
	return t.Record, nil
}

// Follow passes send a run's events whose id is above after, until the run has
// ended. While it waits, it calls send with none about once a second.
func (s *Service) Follow(ctx context.Context, runID string, after int64, send func([]domain.Event) error) error {
	const batch = 500
	run, err := s.Store.Run(ctx, runID)
	if err != nil {
		return err
	}
	watcher := s.Store.Watch(run.ID)
	defer watcher.Close()
	for {
		// Trials that are under way when a run pauses go on to their end.
		busy := true
		if run.Status == domain.RunPaused {
			if busy, err = s.Store.Busy(ctx, run.ID); err != nil {
				return err
			}
		}
		wasPaused := run.Status == domain.RunPaused
		// The run first: events that it does not count yet come in the next round.
		if run, err = s.Store.Run(ctx, run.ID); err != nil {
			return err
		}
		events, err := s.Store.Events(ctx, run.ID, after, batch)
		if err != nil {
			return err
		}
		if err := send(events); err != nil {
			return err
		}
		after += int64(len(events))
		switch {
		case after < run.LastEvent && len(events) > 0:
		case run.Status.Final() || (run.Status == domain.RunPaused && !busy):
			return nil
		case run.Status == domain.RunPaused && !wasPaused:
		case !watcher.Wait(ctx):
			return ctx.Err()
		}
	}
}
