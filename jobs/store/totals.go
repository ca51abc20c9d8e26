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

// Counts tallies the trials of runs, by run id.
func (s *Store) Counts(ctx context.Context, runIDs []string) (map[string]domain.Counts, error) {
	rows, err := s.q.Counts(ctx, runIDs)
	counts := map[string]domain.Counts{}
	for _, row := range rows {
		counts[row.RunID] = toCounts(row)
	}
	return counts, err
}

// Totals adds up one run, or a campaign's runs side by side. It reads the trials of ended runs only once.
func (s *Store) Totals(ctx context.Context, runs ...*domain.Run) ([]domain.Totals, error) {
	var key string
	var ids []string
	for _, run := range runs {
		key += fmt.Sprintln(run.Seq, run.LastEvent)
		ids = append(ids, run.ID)
	}
	if slices.ContainsFunc(runs, func(run *domain.Run) bool { return !run.Status.Final() }) {
		return s.addUp(ctx, ids)
	}
	if totals := s.totals.get(key); totals != nil {
		return totals, nil
	}
	totals, err := s.addUp(ctx, ids)
	if err == nil {
		s.totals.put(key, totals)
	}
	return totals, err
}

func (s *Store) addUp(ctx context.Context, runIDs []string) ([]domain.Totals, error) {
	// The counts come first, so that the rates of a run under way are never behind them.
	counts, err := s.Counts(ctx, runIDs)
	if err != nil {
		return nil, err
	}
	outcomes, err := s.q.Outcomes(ctx, runIDs)
	if err != nil {
		return nil, err
	}
	totals, runs := make([]domain.Totals, len(runIDs)), make([]*report.Run, len(runIDs))
	for i, id := range runIDs {
		totals[i].Counts, runs[i] = counts[id], &report.Run{}
	}
	for _, o := range outcomes {
		row := report.Row{
			PairKey: o.PairKey, Status: result.Status(o.Status), Reason: o.Reason, Worked: o.Worked,
			Passed: o.Passed, Performed: o.Performed, Preserved: o.Preserved, Verified: o.Verified,
			GatesAnswered: o.GatesAnswered, NoTests: o.NoTests, More: int(o.Trials) - 1,
			ClusterKey: o.ClusterKey, Facets: map[string]string{result.AuditFacet: o.Audit},
		}
		if err := o.AlwaysOpen.Decode(&row.AlwaysOpen); err != nil {
			return nil, err
		}
		i := slices.Index(runIDs, o.RunID)
		runs[i].Rows = append(runs[i].Rows, row)
		totals[i].Unknown.Tokens += int(o.LackTokens)
		totals[i].Unknown.Cost += int(o.LackCost)
	}
	rates, soundRates := report.SharesOf(runs), report.SoundRatesOf(runs)
	for i := range totals {
		totals[i].Rates, totals[i].SoundRates = rates[i], soundRates[i]
	}
	return totals, nil
}

// totalsCache holds the totals of ended runs. Those change only with a new event, so its id is in the key.
type totalsCache struct {
	mu      sync.Mutex
	entries map[string][]domain.Totals
}

func (c *totalsCache) get(key string) []domain.Totals {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[key]
}

func (c *totalsCache) put(key string, totals []domain.Totals) {
	const maxEntries = 10_000
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) > maxEntries {
		c.entries = map[string][]domain.Totals{}
	}
	c.entries[key] = totals
}
