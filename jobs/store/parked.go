package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
)

// PartBytes is the most that one row holds of a file.
const PartBytes = 1 << 20

// ParkedFile is an artifact that the database holds until the object store takes it.
type ParkedFile struct {
	TrialID, Prefix, Name string
}

const isFile = "trial_id = $1 AND prefix = $2 AND name = $3"

// Park keeps a file, whole or not at all.
func (s *Store) Park(ctx context.Context, f ParkedFile, content io.Reader) (result.Artifact, error) {
	a, hash, buffer := result.Artifact{Name: f.Name}, sha256.New(), make([]byte, PartBytes)
	err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) (err error) {
		// An earlier copy may be on its way out, and must not leave this one with gaps.
		if _, err := tx.Exec(ctx, "DELETE FROM parked WHERE "+isFile, f.TrialID, f.Prefix, f.Name); err != nil {
			return err
		}
		// The last part is short, or empty.
		for part, n := 0, PartBytes; n == PartBytes; part++ {
			if n, err = io.ReadFull(content, buffer); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				return err
			}
			hash.Write(buffer[:n])
			a.Size += int64(n)
			_, err = tx.Exec(ctx, "INSERT INTO parked (trial_id, prefix, name, part, data) VALUES ($1, $2, $3, $4, $5)",
				f.TrialID, f.Prefix, f.Name, part, buffer[:n])
			if err != nil {
				return err
			}
		}
		return nil
	})
	a.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return a, err
}

// Parked lists the parked files whose keys start with prefix.
func (s *Store) Parked(ctx context.Context, prefix string) ([]*ParkedFile, error) {
	return all[ParkedFile](ctx, s.Pool, "SELECT DISTINCT trial_id, prefix, name FROM parked WHERE starts_with(prefix, $1) AND NOT draft", prefix)
}

// ReadParked copies a file to out. It returns [ErrNotFound] if the file has been dropped.
func (s *Store) ReadParked(ctx context.Context, f ParkedFile, out io.Writer) error {
	rows, _ := s.Pool.Query(ctx, "SELECT data FROM parked WHERE "+isFile+" ORDER BY part", f.TrialID, f.Prefix, f.Name)
	var data []byte
	read, err := pgx.ForEachRow(rows, []any{&data}, func() error {
		_, err := out.Write(data)
		return err
	})
	if err == nil && read.RowsAffected() == 0 {
		return ErrNotFound
	}
	return err
}

// DropParked removes a file.
func (s *Store) DropParked(ctx context.Context, f ParkedFile) error {
	_, err := s.Pool.Exec(ctx, "DELETE FROM parked WHERE "+isFile, f.TrialID, f.Prefix, f.Name)
	return err
}

// AddDraft keeps the bytes at an offset of a file that is still growing. It
// does nothing once the epoch is over, since the draft's hash may be on record by then.
func (s *Store) AddDraft(ctx context.Context, f ParkedFile, epoch int, offset int64, data []byte) error {
	// A write whose reply was lost is made again, with what has come since.
	_, err := s.Pool.Exec(ctx, `
		INSERT INTO parked (trial_id, prefix, name, part, data, draft)
		SELECT id, $2, $3, $4, $5, true FROM trials WHERE id = $1 AND epoch = $6 FOR SHARE
		ON CONFLICT (trial_id, prefix, name, part) DO UPDATE SET data = excluded.data WHERE length(excluded.data) > length(parked.data)`,
		f.TrialID, f.Prefix, f.Name, offset, data, epoch)
	return err
}

// SealDrafts makes parked files of a trial's drafts, and adds them to its record.
func (tx *Tx) SealDrafts(ctx context.Context, t *Trial) error {
	sealed, err := all[result.Artifact](ctx, tx, `
		WITH sealed AS (UPDATE parked SET draft = false WHERE trial_id = $1 AND draft RETURNING name, part, data)
		SELECT name, sum(length(data)) AS size, encode(sha256(string_agg(data, '' ORDER BY part)), 'hex') AS sha256
		FROM sealed GROUP BY name`, t.ID)
	for _, a := range sealed {
		t.Record.AddArtifacts(*a)
	}
	return err
}

// DropDrafts removes a trial's drafts.
func (tx *Tx) DropDrafts(ctx context.Context, t *Trial) error {
	_, err := tx.Exec(ctx, "DELETE FROM parked WHERE trial_id = $1 AND draft", t.ID)
	return err
}
