package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
	"assay/deploy/database"
)

// PartBytes is the most that one row holds of a file.
const PartBytes = 1 << 20

// ParkedFile is an artifact that the database holds until the object store takes it.
type ParkedFile struct {
	TrialID, Prefix, Name string
	// Size is set by [Store.Parked].
	Size int64
}

const isFile = "trial_id = $1 AND prefix = $2 AND name = $3"

// Park keeps a file, whole or not at all.
func (s *Store) Park(ctx context.Context, f ParkedFile, content io.Reader) (a result.Artifact, _ error) {
	err := database.Transact(ctx, s.Pool, func(tx pgx.Tx) error {
		// An earlier copy may be on its way out, and must not leave this one with gaps.
		_, err := tx.Exec(ctx, "DELETE FROM parked WHERE "+isFile, f.TrialID, f.Prefix, f.Name)
		if err == nil {
			a, err = insertFile(ctx, tx, f, content, false)
		}
		return err
	})
	return a, err
}

func insertFile(
	ctx context.Context, tx pgx.Tx, f ParkedFile, content io.Reader, checkpoint bool,
) (a result.Artifact, err error) {
	hash, buffer := sha256.New(), make([]byte, PartBytes)
	// The last part is short, or empty.
	for part, n := 0, PartBytes; n == PartBytes; part++ {
		n, err = io.ReadFull(content, buffer)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return a, err
		}
		hash.Write(buffer[:n])
		a.Size += int64(n)
		_, err = tx.Exec(ctx,
			"INSERT INTO parked (trial_id, prefix, name, part, data, draft) VALUES ($1, $2, $3, $4, $5, $6)",
			f.TrialID, f.Prefix, f.Name, part, buffer[:n], checkpoint)
		if err != nil {
			return a, err
		}
	}
	a.Name, a.SHA256 = f.Name, hex.EncodeToString(hash.Sum(nil))
	return a, nil
}

// Parked lists the parked files whose keys start with prefix.
func (s *Store) Parked(ctx context.Context, prefix string) ([]*ParkedFile, error) {
	return all[ParkedFile](ctx, s.Pool, `SELECT trial_id, prefix, name, sum(length(data)) AS size FROM parked
		WHERE starts_with(prefix, $1) AND NOT draft GROUP BY trial_id, prefix, name`, prefix)
}

// ReadParked reads a file a part at a time, and holds no connection in between.
// If the file is dropped meanwhile, a read fails.
func (s *Store) ReadParked(ctx context.Context, f ParkedFile) io.Reader {
	return io.LimitReader(&parkedReader{ctx: ctx, store: s, file: f, part: -1}, f.Size)
}

type parkedReader struct {
	ctx   context.Context
	store *Store
	file  ParkedFile
	part  int
	data  []byte
}

func (r *parkedReader) Read(p []byte) (int, error) {
	if f := r.file; len(r.data) == 0 {
		err := r.store.Pool.QueryRow(r.ctx,
			"SELECT part, data FROM parked WHERE "+isFile+" AND part > $4 ORDER BY part LIMIT 1",
			f.TrialID, f.Prefix, f.Name, r.part).Scan(&r.part, &r.data)
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, r.data)
	r.data = r.data[n:]
	return n, nil
}

// DropParked removes a file that the object store has taken, which makes its run's measured size stale.
func (s *Store) DropParked(ctx context.Context, f ParkedFile) error {
	_, err := s.Pool.Exec(ctx,
		`WITH stale AS (DELETE FROM evidence_sizes WHERE run_id = (SELECT run_id FROM trials WHERE id = $1))
		DELETE FROM parked WHERE `+isFile, f.TrialID, f.Prefix, f.Name)
	return err
}

// DiscardParked removes the files whose keys start with prefix.
func (s *Store) DiscardParked(ctx context.Context, prefix string) error {
	_, err := s.Pool.Exec(ctx, "DELETE FROM parked WHERE starts_with(prefix, $1)", prefix)
	return err
}
