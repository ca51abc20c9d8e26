package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// What is learned about a benchmark outlives the run that learned it.

// Baseline returns a cached baseline, or nil.
func (s *Store) Baseline(ctx context.Context, key string) ([]byte, error) {
	data, err := s.q.Baseline(ctx, key)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return data, err
}

// SaveBaseline caches a baseline.
func (s *Store) SaveBaseline(ctx context.Context, key string, data []byte) error {
	return s.q.SaveBaseline(ctx, db.SaveBaselineParams{Key: key, Data: data})
}

// Audits returns a benchmark's findings.
func (s *Store) Audits(ctx context.Context, benchmark string) ([]*domain.Audit, error) {
	return each(toAudit)(s.q.Audits(ctx, benchmark))
}

// SaveAudit replaces a finding.
func (tx *Tx) SaveAudit(ctx context.Context, benchmark string, a domain.Audit) error {
	return tx.q.SaveAudit(ctx, db.SaveAuditParams{
		Benchmark:   benchmark,
		TaskKey:     a.TaskKey,
		Agent:       a.Agent,
		Fingerprint: a.Fingerprint,
		Finding:     database.JSONOf(a.Finding),
	})
}
