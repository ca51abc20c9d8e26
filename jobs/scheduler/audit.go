package scheduler

import (
	"context"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// noteAudit stores what an audit's trial showed. A fault of the platform shows
// nothing about the task.
func noteAudit(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	r := t.Record
	aboutTask := r.Status == result.Judged || domain.HasReason(r.Judgement, result.ReasonBaselineFailed) ||
		domain.HasReason(r.Judgement, result.ReasonStageError)
	if tx.Run.Settings.Origin != domain.OriginAudit || !aboutTask {
		return nil
	}
	r.Stages = nil
	return tx.SaveAudit(ctx, r.Benchmark, domain.Audit{
		TaskKey: r.TaskKey, Agent: r.Agent, Fingerprint: t.Task.Fingerprint + " " +
			result.OrZero(r.Provenance.DataTree), Finding: r.Judgement,
	})
}
