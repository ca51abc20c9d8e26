package store

import (
	"context"

	"assay/artifacts/result"
)

// Audit is what one control agent showed about one task. It outlives its run.
type Audit struct {
	TaskKey, Agent, Fingerprint string
	// Finding has no stages.
	Finding result.Judgement
}

// SaveAudit replaces a finding.
func (tx *Tx) SaveAudit(ctx context.Context, benchmark string, a Audit) error {
	_, err := tx.Exec(ctx,
		`INSERT INTO audits (benchmark, task_key, agent, fingerprint, finding) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (benchmark, task_key, agent) DO UPDATE SET fingerprint = excluded.fingerprint, finding = excluded.finding`,
		benchmark, a.TaskKey, a.Agent, a.Fingerprint, jsonb{a.Finding})
	return err
}

// Audits returns a benchmark's findings.
func (s *Store) Audits(ctx context.Context, benchmark string) ([]*Audit, error) {
	return all[Audit](ctx, s.Pool, "SELECT task_key, agent, fingerprint, finding FROM audits WHERE benchmark = $1",
		benchmark)
}
