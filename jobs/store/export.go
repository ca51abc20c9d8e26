package store

import (
	"context"
	"encoding/json"

	"golang.org/x/sync/errgroup"

	"assay/artifacts/archive"
	"assay/jobs/store/db"
)

// JSON leaves here as it is stored, without being decoded, so that it keeps any field that this build does not know.

// ArchivedRun returns a run's row as an archive has it.
func (s *Store) ArchivedRun(ctx context.Context, id string) (*archive.Run, error) {
	return byID(ctx, "run", id, s.q.ExportRun, func(row db.ExportRunRow) (*archive.Run, error) {
		return &archive.Run{
			ID:          row.Run.ID,
			Status:      row.Run.Status,
			Message:     row.Run.Message,
			Settings:    row.Run.Settings.Text,
			Traceparent: row.Run.Traceparent,
			RestartOf:   row.Run.RestartOf,
			SpentTokens: row.Run.SpentTokens,
			SpentUSD:    row.Run.SpentUSD,
			CreatedAt:   row.Run.CreatedAt,
			StartedAt:   row.Run.StartedAt,
			FinishedAt:  row.Run.FinishedAt,
			Evidence:    archive.Evidence(row.Evidence),
		}, nil
	})
}

// ArchivedCampaign returns a campaign's row as an archive has it.
func (s *Store) ArchivedCampaign(ctx context.Context, id string) (*archive.Campaign, error) {
	return byID(ctx, "campaign", id, s.q.Campaign, func(row db.Campaign) (*archive.Campaign, error) {
		return &archive.Campaign{
			ID:           row.ID,
			Name:         row.Name,
			Request:      row.Request.Text,
			BudgetTokens: row.BudgetTokens,
			BudgetUSD:    row.BudgetUSD,
			CreatedAt:    row.CreatedAt,
		}, nil
	})
}

// ArchivedTrials passes visit a run's trials in order.
func (s *Store) ArchivedTrials(ctx context.Context, runID string, visit func(archive.Trial) error) error {
	const perQuery = 50
	// Positions run from 1 without gaps.
	for after := int64(0); ; after += perQuery {
		rows, err := s.q.ExportTrials(ctx, db.ExportTrialsParams{RunID: runID, After: after, MaxRows: perQuery})
		for i := 0; i < len(rows) && err == nil; i++ {
			err = visit(archive.Trial{Phase: rows[i].Phase, Task: rows[i].Task.Text, Record: rows[i].Record.Text})
		}
		if err != nil || len(rows) < perQuery {
			return err
		}
	}
}

// ArchivedEvents passes visit a run's events in order.
func (s *Store) ArchivedEvents(ctx context.Context, runID string, visit func(json.RawMessage) error) error {
	const perQuery = 2000
	// Ids run from 1 without gaps.
	for after := int64(0); ; after += perQuery {
		rows, err := s.q.Events(ctx, db.EventsParams{RunID: runID, After: after, MaxRows: perQuery})
		for i := 0; i < len(rows) && err == nil; i++ {
			err = visit(rows[i].Text)
		}
		if err != nil || len(rows) < perQuery {
			return err
		}
	}
}

// FacetNames lists the facets that the trials of runs have.
func (s *Store) FacetNames(ctx context.Context, runIDs []string) ([]string, error) {
	return s.q.FacetNames(ctx, runIDs)
}

// EachRecord passes visit the records of runs as JSON, in order, with the index
// of their run. It holds no connection while visit works, which may be waiting
// for a slow client, and it reads two pages ahead.
func (s *Store) EachRecord(ctx context.Context, runIDs []string, visit func(run int, record string) error) error {
	const perQuery = 250
	type page struct {
		run     int
		records chan []string
	}
	counts, err := s.Counts(ctx, runIDs)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	pages := make(chan page, 1)
	group.Go(func() error {
		defer close(pages)
		for i, id := range runIDs {
			// Positions run from 1 without gaps.
			for after := 0; after < counts[id].Planned; after += perQuery {
				p := page{i, make(chan []string, 1)}
				select {
				case pages <- p:
				case <-ctx.Done():
					return ctx.Err()
				}
				group.Go(func() error {
					defer close(p.records)
					records, err := s.q.Records(ctx, db.RecordsParams{
						RunID: id, First: after + 1, Last: after + perQuery,
					})
					p.records <- records
					return err
				})
			}
		}
		return nil
	})
	group.Go(func() error {
		for p := range pages {
			for _, record := range <-p.records {
				if err := visit(p.run, record); err != nil {
					return err
				}
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		return nil
	})
	return group.Wait()
}
