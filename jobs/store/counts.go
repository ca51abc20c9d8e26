package store

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"assay/artifacts/report"
	"assay/artifacts/result"
	"assay/jobs/domain"
)

// finalCounts remembers the totals of runs that have ended, which change only with a new event.
type finalCounts struct {
	mu     sync.Mutex
	totals map[string][]domain.Totals
}

// Totals adds up one run, or a campaign's runs side by side. It reads the trials of ended runs only once.
func (s *Store) Totals(ctx context.Context, runs ...*domain.Run) ([]domain.Totals, error) {
	const most = 10_000
	var key string
	var ids []string
	for _, run := range runs {
		key, ids = key+fmt.Sprintln(run.Seq, run.LastEvent), append(ids, run.ID)
	}
	ended := !slices.ContainsFunc(runs, func(run *domain.Run) bool { return !run.Status.Final() })
	s.final.mu.Lock()
	totals, known := s.final.totals[key]
	s.final.mu.Unlock()
	if known && ended {
		return totals, nil
	}
	totals, err := s.addUp(ctx, ids)
	if err != nil || !ended {
		return totals, err
	}

	s.final.mu.Lock()
	defer s.final.mu.Unlock()
	if s.final.totals == nil || len(s.final.totals) > most {
		s.final.totals = map[string][]domain.Totals{}
	}
	s.final.totals[key] = totals
	return totals, nil
}

// alike is trials that a rate cannot tell apart.
type alike struct {
	RunID, PairKey, Reason                 string
	Status                                 result.Status
	Passed, Performed, Preserved, Verified *bool
	AlwaysOpen                             []string
	GatesAnswered, NoTests, Worked         bool
	Trials, LackTokens, LackCost           int
}

func (s *Store) addUp(ctx context.Context, runIDs []string) ([]domain.Totals, error) {
	// The counts come first, so that the rates of a run under way are never behind them.
	counts, err := s.Counts(ctx, runIDs)
	if err != nil {
		return nil, err
	}
	groups, err := all[alike](ctx, s.Pool, `
		SELECT run_id, coalesce(pair_key, '') AS pair_key, status, passed, performed, preserved, verified, always_open, gates_answered, no_tests,
			CASE WHEN status = 'error' THEN coalesce(record ->> 'reason', '') ELSE '' END AS reason,
			CASE WHEN status = 'error' THEN coalesce(record ->> 'agentSeconds', record ->> 'evaluateSeconds') IS NOT NULL ELSE true END AS worked,
			count(*) AS trials, count(*) FILTER (WHERE lacks_tokens) AS lack_tokens, count(*) FILTER (WHERE lacks_cost) AS lack_cost
		FROM trials WHERE run_id = ANY($1) AND status IN ('judged', 'error')
		GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12`, runIDs)
	if err != nil {
		return nil, err
	}
	totals, runs := make([]domain.Totals, len(runIDs)), make([]*report.Run, len(runIDs))
	for i, id := range runIDs {
		totals[i].Counts, runs[i] = counts[id], &report.Run{}
	}
	for _, g := range groups {
		i := slices.Index(runIDs, g.RunID)
		totals[i].Unknown.Tokens += g.LackTokens
		totals[i].Unknown.Cost += g.LackCost
		runs[i].Rows = append(runs[i].Rows, report.Row{
			PairKey: g.PairKey, Status: g.Status, Reason: g.Reason, Worked: g.Worked,
			Passed: g.Passed, Performed: g.Performed, Preserved: g.Preserved, Verified: g.Verified,
			AlwaysOpen: g.AlwaysOpen, GatesAnswered: g.GatesAnswered, NoTests: g.NoTests, More: g.Trials - 1,
		})
	}
	for i, rates := range report.SharesOf(runs) {
		totals[i].Rates = rates
	}
	return totals, nil
}
