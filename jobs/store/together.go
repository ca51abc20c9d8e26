package store

import (
	"context"

	"assay/jobs/domain"
)

// CreateAll stores several runs with their trials, or none of them.
func (s *Store) CreateAll(ctx context.Context, runs []*domain.Run, trials [][]*domain.Trial) error {
	return s.transact(ctx, func(inner *transaction) error {
		added := 0
		for i, run := range runs {
			if err := create(ctx, inner, run, trials[i]); err != nil {
				return err
			}
			added += len(trials[i])
		}
		return analyze(ctx, inner, added)
	})
}
