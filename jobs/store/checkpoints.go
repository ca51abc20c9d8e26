package store

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
	"assay/deploy/database"
	"assay/jobs/domain"
)

// A checkpoint is a copy of an agent's file that matters only if its worker is lost.
// The job's commit drops it, and the scheduler seals it. Its rows in parked have the flag draft.

// AddCheckpoint keeps the bytes at an offset of a file that is still growing. It
// does nothing once the epoch is over, since the checkpoint's hash may be on record by then.
func (s *Store) AddCheckpoint(ctx context.Context, f ParkedFile, epoch int, offset int64, data []byte) error {
	// A write whose reply was lost is made again, with what has come since.
	_, err := s.Pool.Exec(ctx, `
		INSERT INTO parked (trial_id, prefix, name, part, data, draft)
		SELECT id, $2, $3, $4, $5, true FROM trials WHERE id = $1 AND epoch = $6 FOR SHARE
		ON CONFLICT (trial_id, prefix, name, part) DO UPDATE SET data = excluded.data WHERE length(excluded.data) > length(parked.data)`,
		f.TrialID, f.Prefix, f.Name, offset, data, epoch)
	return err
}

// SealCheckpoints makes parked files of a trial's checkpoints, and adds them to its record.
func (tx *Tx) SealCheckpoints(ctx context.Context, t *domain.Trial) error {
	sealed, err := all[result.Artifact](ctx, tx, `
		WITH superseded AS (DELETE FROM finished_work WHERE trial_id = $1),
			sealed AS (UPDATE parked SET draft = false WHERE trial_id = $1 AND draft RETURNING name, part, data)
		SELECT name, sum(length(data)) AS size, encode(sha256(string_agg(data, '' ORDER BY part)), 'hex') AS sha256
		FROM sealed GROUP BY name`, t.ID)
	for _, a := range sealed {
		t.Record.AddArtifacts(*a)
	}
	return err
}

// DropCheckpoints removes a trial's checkpoints.
func (tx *Tx) DropCheckpoints(ctx context.Context, t *domain.Trial) error {
	_, err := tx.Exec(ctx, "WITH superseded AS (DELETE FROM finished_work WHERE trial_id = $1) DELETE FROM parked "+
		"WHERE trial_id = $1 AND draft", t.ID)
	return err
}

// ReadCheckpoint returns the size of a growing file's checkpoint, and up to length bytes
// of it. A negative offset counts from its end, and start is where that is.
func (s *Store) ReadCheckpoint(
	ctx context.Context, f ParkedFile, offset, length int64,
) (data []byte, start, size int64, err error) {
	err = s.Pool.QueryRow(ctx, `
		SELECT substring(whole FROM start + 1 FOR $5::integer), start, length(whole)
		FROM (SELECT string_agg(data, '' ORDER BY part) AS whole FROM parked WHERE `+isFile+` AND draft) file,
			LATERAL (SELECT least(length(whole), CASE WHEN $4::bigint < 0 THEN greatest(0, length(whole) + $4) ELSE $4 END)::integer AS start) s
		WHERE whole IS NOT NULL`, f.TrialID, f.Prefix, f.Name, offset, length).Scan(&data, &start, &size)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotFound
	}
	return data, start, size, err
}

// KeepFinished stores the record of a trial whose agent has ended, and its files
// as checkpoints, all or nothing. It fails once the epoch is over.
func (s *Store) KeepFinished(ctx context.Context, record result.Trial, epoch int, files map[string]io.Reader) error {
	return database.Transact(ctx, s.Pool, func(tx pgx.Tx) error {
		for name, content := range files {
			a, err := insertFile(ctx, tx, ParkedFile{TrialID: record.ID, Prefix: record.ArtifactPrefix, Name: name},
				content, true)
			if err != nil {
				return err
			}
			record.AddArtifacts(a)
		}
		// Last, since the lock holds up the lease's renewal.
		added, err := tx.Exec(ctx, "INSERT INTO finished_work SELECT id, $3 FROM trials WHERE id = $1 AND epoch = "+
			"$2 FOR SHARE", record.ID, epoch, jsonb{record})
		if err == nil && added.RowsAffected() == 0 {
			return ErrLeaseLost
		}
		return err
	})
}

// TakeFinished gives a trial the record that [Store.KeepFinished] stored, if there is one.
func (tx *Tx) TakeFinished(ctx context.Context, t *domain.Trial) (found bool, err error) {
	var record result.Trial
	err = tx.QueryRow(ctx, "DELETE FROM finished_work WHERE trial_id = $1 RETURNING record", t.ID).Scan(&record)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	t.Record = record
	// The start of a file is of no use beside the whole.
	var starts []string
	for _, a := range record.Artifacts {
		starts = append(starts, result.PartialPrefix+a.Name)
	}
	_, err = tx.Exec(ctx, "DELETE FROM parked WHERE trial_id = $1 AND draft AND name = ANY($2)", t.ID, starts)
	return true, err
}
