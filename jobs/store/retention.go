package store

import (
	"context"
	"time"

	"assay/jobs/store/db"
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

// EvidenceSizes lists the runs that were made here and may have evidence, in the order in which they ended.
func (s *Store) EvidenceSizes(ctx context.Context) ([]*EvidenceSize, error) {
	convert := func(row db.EvidenceSizesRow) (*EvidenceSize, error) { return new(EvidenceSize(row)), nil }
	return each(convert)(s.q.EvidenceSizes(ctx))
}

// SaveEvidenceSize keeps a measurement, unless its run has been deleted.
func (s *Store) SaveEvidenceSize(ctx context.Context, e *EvidenceSize) error {
	return s.q.SaveEvidenceSize(ctx, db.SaveEvidenceSizeParams{RunID: e.RunID, LastEvent: e.LastEvent, Bytes: e.Bytes})
}

// ArchiveBytes adds up the archives that are kept.
func (s *Store) ArchiveBytes(ctx context.Context) (int64, error) { return s.q.ArchiveBytes(ctx) }

// MarkPruned gives up a run's evidence, and reports whether it could. It cannot if the run was
// resumed meanwhile, or if an unfinished archive of it has shown life within the grace period.
func (s *Store) MarkPruned(ctx context.Context, runID string, grace time.Duration) (bool, error) {
	marked, err := s.q.MarkPruned(ctx, db.MarkPrunedParams{ID: runID, Grace: grace})
	return marked > 0, err
}
