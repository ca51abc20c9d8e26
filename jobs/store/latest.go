package store

import (
	"context"

	"assay/jobs/domain"
)

// LatestEnded returns the run's last trials to get a verdict or an error.
func (tx *Tx) LatestEnded(ctx context.Context, limit int) ([]*domain.Trial, error) {
	return all[domain.Trial](ctx, tx, selectTrials+`WHERE run_id = $1 AND status IN ('judged', 'error')
		ORDER BY (record ->> 'finishedAt')::timestamptz DESC NULLS LAST LIMIT $2`, tx.Run.ID, limit)
}
