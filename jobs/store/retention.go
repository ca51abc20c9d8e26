package store

import (
	"context"
	"time"
)

// EvidenceSize is what a run has in the object store.
type EvidenceSize struct {
	RunID     string
	LastEvent int64
	// Bytes is nil if it was not measured since the run's last event.
	Bytes         *int64
	Ended, Pruned bool

	Benchmark, Agent string
	FinishedAt       *time.Time
}

// isRejudging is true of a run r that judges an archive's patches again, and is deleted soon.
const isRejudging = `(r.settings ->> 'origin' = 'rescore' AND r.settings #>> '{request,agent}' = 'predictions' AND ` +
	`r.settings #> '{request,tasks}' IS NULL)`

// EvidenceSizes lists the runs that were made here and may have evidence, in the order in which they ended.
func (s *Store) EvidenceSizes(ctx context.Context) ([]*EvidenceSize, error) {
	return all[EvidenceSize](ctx, s.Pool, `
		SELECT r.id AS run_id, r.last_event, e.bytes, r.status IN ('completed', 'stopped') AS ended, r.pruned_at IS NOT NULL AS pruned,
			coalesce(r.settings #>> '{request,benchmark}', '') AS benchmark, coalesce(r.settings #>> '{request,agent}', '') AS agent, r.finished_at
		FROM runs r LEFT JOIN evidence_sizes e ON e.run_id = r.id AND e.last_event = r.last_event
		WHERE NOT r.imported AND NOT `+isRejudging+`
			AND (r.pruned_at IS NULL OR e.bytes IS DISTINCT FROM 0) ORDER BY r.finished_at, r.seq`)
}

// SaveEvidenceSize keeps a measurement, unless its run has been deleted.
func (s *Store) SaveEvidenceSize(ctx context.Context, e *EvidenceSize) error {
	_, err := s.Pool.Exec(ctx,
		`INSERT INTO evidence_sizes (run_id, last_event, bytes) SELECT id, $2, $3 FROM runs WHERE id = $1
		ON CONFLICT (run_id) DO UPDATE SET last_event = excluded.last_event, bytes = excluded.bytes`, e.RunID,
		e.LastEvent, e.Bytes)
	return err
}

// ArchiveBytes adds up the archives that are kept.
func (s *Store) ArchiveBytes(ctx context.Context) (bytes int64, err error) {
	err = s.Pool.QueryRow(ctx, "SELECT coalesce(sum(size), 0) FROM archives").Scan(&bytes)
	return bytes, err
}

// MarkPruned gives up a run's evidence, and reports whether it could. It cannot
// if the run was resumed meanwhile, or an archive of it was asked for lately.
func (s *Store) MarkPruned(ctx context.Context, runID string, lately time.Duration) (bool, error) {
	tag, err := s.Pool.Exec(ctx, `UPDATE runs SET pruned_at = coalesce(pruned_at, now())
		WHERE id = $1 AND status IN ('completed', 'stopped') AND NOT imported
			AND NOT EXISTS (SELECT FROM archives WHERE $1 = ANY(run_ids) AND status IN ('queued', 'building') AND alive_at > now() - $2::interval)`, runID, lately)
	return tag.RowsAffected() > 0, err
}
