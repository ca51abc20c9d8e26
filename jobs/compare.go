package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"assay/artifacts/report"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// subject finds a run, or a campaign and its runs.
func (s *Service) subject(ctx context.Context, id string) (*domain.Campaign, []*domain.Run, error) {
	run, err := s.Store.Run(ctx, id)
	if !errors.Is(err, store.ErrNotFound) {
		return nil, []*domain.Run{run}, err
	}
	campaign, err := s.Store.Campaign(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil, fmt.Errorf("run or campaign %.100q: %w", id, store.ErrNotFound)
	} else if err != nil {
		return nil, nil, err
	}
	runs, err := s.Store.CampaignRuns(ctx, id)
	return campaign, runs, err
}

// runsOf gives each of the runs that ids stand for once.
func (s *Service) runsOf(ctx context.Context, ids []string) (all []*domain.Run, err error) {
	for _, id := range ids {
		_, runs, err := s.subject(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			if !slices.Contains(idsOf(all), run.ID) {
				all = append(all, run)
			}
		}
	}
	return all, nil
}

func idsOf(runs []*domain.Run) []string {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	return ids
}

func factsOf(runs []*domain.Run) ([]result.RunFacts, error) {
	facts := make([]result.RunFacts, len(runs))
	for i, run := range runs {
		settings, err := json.Marshal(run.Settings)
		if err != nil {
			return nil, err
		}
		facts[i] = result.FactsOf(settings, run.CampaignID)
	}
	return facts, nil
}

// Compare sets runs side by side. An id may be a campaign's.
func (s *Service) Compare(ctx context.Context, ids []string, opts report.Options) (report.Comparison, error) {
	runs, err := s.runsOf(ctx, ids)
	if err != nil {
		return report.Comparison{}, err
	}
	facts, err := factsOf(runs)
	if err != nil {
		return report.Comparison{}, err
	}
	var rows report.Runs
	err = s.Store.EachRecord(ctx, idsOf(runs), func(run int, record string) error {
		var t result.Trial
		if err := json.Unmarshal([]byte(record), &t); err != nil {
			return err
		}
		rows.Add(&t, facts[run])
		return nil
	})
	if err != nil {
		return report.Comparison{}, err
	}
	comparison, err := report.Compare(rows, opts)
	if err != nil {
		return comparison, &Refusal{"runs", err}
	}
	return comparison, nil
}

// CSV finds runs and campaigns, or every run if ids is empty, and returns what
// writes their trials.
func (s *Service) CSV(ctx context.Context, ids []string) (func(io.Writer) error, error) {
	runs, err := s.runsOf(ctx, ids)
	if len(ids) == 0 {
		runs, err = s.Store.Runs(ctx, domain.RunFilter{}, math.MaxInt64, math.MaxInt32)
		slices.Reverse(runs)
	}
	if err != nil {
		return nil, err
	}
	facets, err := s.Store.FacetNames(ctx, idsOf(runs))
	if err != nil {
		return nil, err
	}
	facts, err := factsOf(runs)
	return func(w io.Writer) error {
		out := result.NewCSVWriter(w, result.Columns(facets))
		err := s.Store.EachRecord(ctx, idsOf(runs), func(run int, record string) error {
			return out.Write(record, facts[run])
		})
		if err != nil {
			return err
		}
		return out.Flush()
	}, err
}
