package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

// FacetNames lists the facets that the trials of runs have.
func (s *Store) FacetNames(ctx context.Context, runIDs []string) ([]string, error) {
	rows, err := s.Pool.Query(ctx, `SELECT DISTINCT jsonb_object_keys(facets)
		FROM (SELECT DISTINCT facets FROM trials WHERE run_id = ANY($1) AND jsonb_typeof(facets) = 'object') f`, runIDs)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// EachRecord passes each the records of runs as JSON, in order, with the index
// of their run. It holds no connection while each works, which may be waiting
// for a slow client, and it reads ahead on two.
func (s *Store) EachRecord(ctx context.Context, runIDs []string, each func(run int, record string) error) error {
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
					rows, _ := s.Pool.Query(ctx, "SELECT record FROM trials WHERE run_id = $1 AND position BETWEEN "+
						"$2 AND $3 ORDER BY position", id, after+1, after+perQuery)
					records, err := pgx.CollectRows(rows, pgx.RowTo[string]) // it has the query's error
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
				if err := each(p.run, record); err != nil {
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
