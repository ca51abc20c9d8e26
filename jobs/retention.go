package jobs

import (
	"context"
	"slices"
	"time"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/store"
)

// archiveGrace is how long an archive is safe from pruning after it was asked for.
const archiveGrace = time.Hour

// prune brings the object store under the cap, if there is one. Archives go
// first, since they can be built again, and then the evidence of whole runs,
// oldest first. It spares every row, imported runs, runs that have not ended,
// and the run that ended last.
func (s *Service) prune(ctx context.Context) error {
	preferences, err := s.Preferences(ctx)
	if err != nil || preferences.RetentionBytes == 0 {
		return err
	}
	runs, err := s.Store.EvidenceSizes(ctx)
	if err != nil {
		return err
	}
	runBytes, err := s.measureEvidence(ctx, runs)
	if err != nil {
		return err
	}
	// An archive that is being fetched must not cost a run its evidence, so these count only against themselves.
	archiveBytes, err := s.Store.ArchiveBytes(ctx)
	if err != nil {
		return err
	}
	idle, err := s.Store.IdleArchives(ctx, archiveGrace)
	for i := 0; err == nil && i < len(idle) && runBytes+archiveBytes > preferences.RetentionBytes; i++ {
		err, archiveBytes = s.deleteArchives(ctx, idle[i:i+1]), archiveBytes-result.OrZero(idle[i].Size)
	}
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(r *store.EvidenceSize) bool { return !r.Ended || r.Pruned || *r.Bytes == 0 })
	for i := 0; i < len(runs)-1 && runBytes > preferences.RetentionBytes; i++ {
		// The mark first: a run with half its evidence must not be resumed or exported as whole.
		if marked, err := s.Store.MarkPruned(ctx, runs[i].RunID, archiveGrace); err != nil {
			return err
		} else if marked {
			s.Log.WarnContext(ctx, "pruning a run's evidence, since the store is over its cap", "run", runs[i].RunID, "bytes", *runs[i].Bytes)
			runBytes -= *runs[i].Bytes
			if err := s.dropEvidence(ctx, runs[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// measureEvidence lists only the runs that have changed, and finishes a pruning that was cut short.
func (s *Service) measureEvidence(ctx context.Context, runs []*store.EvidenceSize) (total int64, err error) {
	for _, r := range runs {
		if r.Pruned {
			err = s.dropEvidence(ctx, r)
		} else if r.Bytes == nil {
			r.Bytes = new(int64)
			if *r.Bytes, err = s.Objects.Size(ctx, artifacts.RunPrefix(r.RunID)); err == nil {
				err = s.Store.SaveEvidenceSize(ctx, r)
			}
		}
		if err != nil {
			return 0, err
		}
		total += *r.Bytes
	}
	return total, nil
}

func (s *Service) dropEvidence(ctx context.Context, r *store.EvidenceSize) error {
	prefix := artifacts.RunPrefix(r.RunID)
	if err := s.Store.DiscardParked(ctx, prefix); err != nil {
		return err
	}
	if err := s.Objects.DeletePrefix(ctx, prefix); err != nil {
		return err
	}
	r.Bytes = new(int64)
	return s.Store.SaveEvidenceSize(ctx, r)
}
