package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"
)

const parkedPart = 1 << 20

// Park keeps files for the trial's present try, all or none.
func (s *Store) Park(ctx context.Context, t *Trial, files fs.FS) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		buffer := make([]byte, parkedPart)
		return fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
			if err != nil || !d.Type().IsRegular() {
				return err
			}
			f, err := files.Open(name)
			if err != nil {
				return err
			}
			defer f.Close()
			// The last part is short, or empty.
			for part, n := 0, parkedPart; n == parkedPart; part++ {
				if n, err = io.ReadFull(f, buffer); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
					return err
				}
				_, err = tx.Exec(ctx, "INSERT INTO parked (trial_id, prefix, name, part, data) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
					t.ID, t.Record.ArtifactPrefix, name, part, buffer[:n])
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// Parked writes the files that [Store.Park] kept into an empty folder.
func (s *Store) Parked(ctx context.Context, t *Trial, dir string) error {
	rows, _ := s.Pool.Query(ctx, "SELECT name, part, data FROM parked WHERE trial_id = $1 AND prefix = $2", t.ID, t.Record.ArtifactPrefix)
	var name string
	var part int64
	var data []byte
	_, err := pgx.ForEachRow(rows, []any{&name, &part, &data}, func() error {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
		if err != nil {
			return err
		}
		_, err = f.WriteAt(data, part*parkedPart)
		return errors.Join(err, f.Close())
	})
	return err
}

// EndedWithParked returns the trials that have ended and still have parked files.
func (s *Store) EndedWithParked(ctx context.Context) ([]*Trial, error) {
	return all[Trial](ctx, s.Pool, selectTrials+"WHERE id IN (SELECT trial_id FROM parked) AND NOT "+isOpen)
}

// DropParked removes a trial's parked files.
func (tx *Tx) DropParked(ctx context.Context, t *Trial) error {
	_, err := tx.Exec(ctx, "DELETE FROM parked WHERE trial_id = $1", t.ID)
	return err
}
