package results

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

// Subject finds a run, or a campaign and its runs.
func (r *Reader) Subject(ctx context.Context, id string) (*domain.Campaign, []*domain.Run, error) {
	run, err := r.Store.Run(ctx, id)
	if !errors.Is(err, store.ErrNotFound) {
		return nil, []*domain.Run{run}, err
	}
	campaign, err := r.Store.Campaign(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil, fmt.Errorf("run or campaign %.100q: %w", id, store.ErrNotFound)
	} else if err != nil {
		return nil, nil, err
	}
	runs, err := r.Store.CampaignRuns(ctx, id)
	return campaign, runs, err
}

// runsOf gives each of the runs that ids stand for once.
func (r *Reader) runsOf(ctx context.Context, ids []string) (all []*domain.Run, err error) {
	for _, id := range ids {
		_, runs, err := r.Subject(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			if !slices.Contains(domain.RunIDs(all), run.ID) {
				all = append(all, run)
			}
		}
	}
	return all, nil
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
func (r *Reader) Compare(ctx context.Context, ids []string, opts report.Options) (report.Comparison, error) {
	runs, err := r.runsOf(ctx, ids)
	if err != nil {
		return report.Comparison{}, err
	}
	facts, err := factsOf(runs)
	if err != nil {
		return report.Comparison{}, err
	}
	var rows report.Runs
	err = r.Store.EachRecord(ctx, domain.RunIDs(runs), func(run int, record string) error {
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
		return comparison, domain.Refuse("runs", err)
	}
	return comparison, nil
}

// CSV finds runs and campaigns, or every run if ids is empty, and returns what
// writes their trials.
func (r *Reader) CSV(ctx context.Context, ids []string) (func(io.Writer) error, error) {
	runs, err := r.runsOf(ctx, ids)
	if len(ids) == 0 {
		runs, err = r.Store.Runs(ctx, domain.RunFilter{}, math.MaxInt64, math.MaxInt32)
		slices.Reverse(runs)
	}
	if err != nil {
		return nil, err
	}
	facets, err := r.Store.FacetNames(ctx, domain.RunIDs(runs))
	if err != nil {
		return nil, err
	}
	facts, err := factsOf(runs)
	return func(w io.Writer) error {
		out := result.NewCSVWriter(w, result.Columns(facets))
		err := r.Store.EachRecord(ctx, domain.RunIDs(runs), func(run int, record string) error {
			return out.Write(record, facts[run])
		})
		if err != nil {
			return err
		}
		return out.Flush()
	}, err
}
