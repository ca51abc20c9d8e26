package store

import (
	"context"

	"assay/jobs/domain"
)

// SaveAudit replaces a finding.
func (tx *Tx) SaveAudit(ctx context.Context, benchmark string, a domain.Audit) error {
	_, err := tx.Exec(ctx,
		`INSERT INTO audits (benchmark, task_key, agent, fingerprint, finding) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (benchmark, task_key, agent) DO UPDATE SET fingerprint = excluded.fingerprint, finding = excluded.finding`,
		benchmark, a.TaskKey, a.Agent, a.Fingerprint, jsonb{a.Finding})
	return err
}

// Audits returns a benchmark's findings.
func (s *Store) Audits(ctx context.Context, benchmark string) ([]*domain.Audit, error) {
	return all[domain.Audit](ctx, s.Pool,
		"SELECT task_key, agent, fingerprint, finding FROM audits WHERE benchmark = $1",
		benchmark)
}
