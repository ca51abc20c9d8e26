package store

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// A checkpoint is a copy of an agent's file that is needed only if its worker is lost. The job's commit
// drops it. If that never comes, the scheduler seals it, which makes a parked file of it.

// AddCheckpoint keeps the bytes at an offset of a file that is still growing. It
// does nothing once the epoch is over, since the checkpoint's hash may be on record by then.
func (s *Store) AddCheckpoint(ctx context.Context, f ParkedFile, epoch int, offset int64, data []byte) error {
	return s.q.AddCheckpoint(ctx, db.AddCheckpointParams{
		TrialID: f.TrialID, Prefix: f.Prefix, Name: f.Name, Epoch: epoch, Start: offset, Data: data,
	})
}

// ReadCheckpoint returns the size of a growing file's checkpoint, and up to length bytes
// of it. A negative offset counts from its end, and start is where that is.
func (s *Store) ReadCheckpoint(
	ctx context.Context, f ParkedFile, offset, length int64,
) (data []byte, start, size int64, err error) {
	row, err := s.q.ReadCheckpoint(ctx, db.ReadCheckpointParams{
		TrialID: f.TrialID, Prefix: f.Prefix, Name: f.Name, Position: offset, Length: int(length),
	})
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotFound
	}
	return row.Data, row.Start, row.Size, err
}

// SealCheckpoints makes parked files of a trial's checkpoints, and adds them to its record.
func (tx *Tx) SealCheckpoints(ctx context.Context, t *domain.Trial) error {
	sealed, err := tx.q.SealCheckpoints(ctx, t.ID)
	for _, file := range sealed {
		t.Record.AddArtifacts(result.Artifact{Name: file.Name, Size: file.Size, SHA256: file.SHA256})
	}
	return err
}

// DropCheckpoints removes a trial's checkpoints.
func (tx *Tx) DropCheckpoints(ctx context.Context, t *domain.Trial) error {
	return tx.q.DeleteCheckpoints(ctx, t.ID)
}

// KeepFinished stores the record of a trial whose agent has ended, and its files
// as checkpoints, all or nothing. It fails once the epoch is over.
func (s *Store) KeepFinished(ctx context.Context, record result.Trial, epoch int, files map[string]io.Reader) error {
	return s.transact(ctx, func(t *transaction) error {
		for name, content := range files {
			file := ParkedFile{TrialID: record.ID, Prefix: record.ArtifactPrefix, Name: name}
			a, err := t.insertFile(ctx, file, content, true)
			if err != nil {
				return err
			}
			record.AddArtifacts(a)
		}
		// This comes last, since it locks the trial and so holds up the lease's renewal.
		added, err := t.q.InsertFinishedWork(ctx, db.InsertFinishedWorkParams{
			TrialID: record.ID, Epoch: epoch, Record: database.JSONOf(record),
		})
		if err == nil && added == 0 {
			return ErrLeaseLost
		}
		return err
	})
}

// TakeFinished gives a trial the record that [Store.KeepFinished] stored, if there is one.
func (tx *Tx) TakeFinished(ctx context.Context, t *domain.Trial) (found bool, err error) {
	data, err := tx.q.TakeFinishedWork(ctx, t.ID)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	var record result.Trial
	if err := errors.Join(err, data.Decode(&record)); err != nil {
		return false, err
	}
	t.Record = record
	// A partial copy of a file is of no use beside the whole.
	var partial []string
	for _, a := range record.Artifacts {
		partial = append(partial, result.PartialPrefix+a.Name)
	}
	return true, tx.q.DeleteNamedCheckpoints(ctx, db.DeleteNamedCheckpointsParams{TrialID: t.ID, Names: partial})
}
