package evidence

import (
	"context"
	"fmt"
	"strings"
	"time"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/store"
)

// archiveGrace is how long an archive is safe from pruning after it was asked for.
const archiveGrace = time.Hour

// Prune brings the object store under a cap of limit bytes. Archives go
// first, since they can be built again, and then the evidence of whole runs,
// oldest first. It spares every row, imported runs, runs that have not ended,
// and the run that ended last.
func (k *Keeper) Prune(ctx context.Context, limit int64) error {
	runs, err := k.Store.EvidenceSizes(ctx)
	if err != nil {
		return err
	}
	runBytes, err := k.measureEvidence(ctx, runs)
	if err != nil {
		return err
	}
	// Archives are left out of the sum that prunes runs, or one that is being fetched could cost a run its evidence.
	archiveBytes, err := k.Store.ArchiveBytes(ctx)
	if err != nil {
		return err
	}
	idle, err := k.Store.IdleArchives(ctx, archiveGrace)
	for i := 0; err == nil && i < len(idle) && runBytes+archiveBytes > limit; i++ {
		err = k.DeleteArchives(ctx, idle[i:i+1])
		archiveBytes -= result.OrZero(idle[i].Size)
	}
	if err != nil {
		return err
	}
	over, last := overCap(runs, runBytes, limit)
	for _, r := range over {
		if r == last {
			break
		}
		// The mark first: a run with half its evidence must not be resumed or exported as whole.
		// One that cannot be marked yet goes later, and no newer one goes in its place.
		if marked, err := k.Store.MarkPruned(ctx, r.RunID, archiveGrace); err != nil {
			return err
		} else if marked {
			k.Log.WarnContext(ctx, "pruning a run's evidence, since the store is over its cap",
				"run", r.RunID, "bytes", *r.Bytes)
			if err := k.dropEvidence(ctx, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// overCap returns the oldest ended runs, without which total is within limit, and the run that ended last.
func overCap(runs []*store.EvidenceSize, total, limit int64) (over []*store.EvidenceSize, last *store.EvidenceSize) {
	for _, r := range runs {
		if !r.Ended || r.Pruned || *r.Bytes == 0 {
			continue
		}
		last = r
		if total > limit {
			over, total = append(over, r), total-*r.Bytes
		}
	}
	return over, last
}

// Loss is what a cap would delete of the runs that have ended.
type Loss struct {
	Bytes int64
	Runs  []LostRun
}

// LostRun is a run that would lose its evidence.
type LostRun struct {
	ID         string
	Benchmark  string
	Agent      string
	FinishedAt time.Time
	Bytes      int64
	Later      bool // It ended last, so it is spared until another has.
}

func (l Loss) String() string {
	const most = 10
	var ids []string
	for _, r := range l.Runs[:min(most, len(l.Runs))] {
		ids = append(ids, r.ID)
	}
	if more := len(l.Runs) - most; more > 0 {
		ids = append(ids, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("%d bytes of evidence for good, of these runs: %s", l.Bytes, strings.Join(ids, ", "))
}

// LossUnder returns what [Keeper.Prune] would delete.
func (k *Keeper) LossUnder(ctx context.Context, limit int64) (loss Loss, _ error) {
	runs, err := k.Store.EvidenceSizes(ctx)
	if err != nil {
		return loss, err
	}
	total, err := k.measureEvidence(ctx, runs)
	if err != nil {
		return loss, err
	}
	over, last := overCap(runs, total, limit)
	for _, r := range over {
		loss.Bytes += *r.Bytes
		loss.Runs = append(loss.Runs, LostRun{
			ID: r.RunID, Benchmark: r.Benchmark, Agent: r.Agent, FinishedAt: result.OrZero(r.FinishedAt),
			Bytes: *r.Bytes, Later: r == last,
		})
	}
	return loss, nil
}

// measureEvidence lists only the runs that have changed, and finishes a pruning that was cut short.
func (k *Keeper) measureEvidence(ctx context.Context, runs []*store.EvidenceSize) (total int64, err error) {
	for _, r := range runs {
		if r.Pruned {
			err = k.dropEvidence(ctx, r)
		} else if r.Bytes == nil {
			r.Bytes = new(int64)
			if *r.Bytes, err = k.Objects.Size(ctx, artifacts.RunPrefix(r.RunID)); err == nil {
				err = k.Store.SaveEvidenceSize(ctx, r)
			}
		}
		if err != nil {
			return 0, err
		}
		total += *r.Bytes
	}
	return total, nil
}

func (k *Keeper) dropEvidence(ctx context.Context, r *store.EvidenceSize) error {
	prefix := artifacts.RunPrefix(r.RunID)
	if err := k.Store.DiscardParked(ctx, prefix); err != nil {
		return err
	}
	if err := k.Objects.DeletePrefix(ctx, prefix); err != nil {
		return err
	}
	r.Bytes = new(int64)
	return k.Store.SaveEvidenceSize(ctx, r)
}
