// Package evidence keeps trials' files. It uploads those that had to wait in the database, which are called parked,
// copies them between tries and runs, and deletes them.
package evidence

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"time"

	"assay/artifacts"
	"assay/jobs/store"
)

// ParkAfter is how long a job waits for an object store that hangs, before it parks the file.
const ParkAfter = 10 * time.Second

// Keeper moves evidence between the database and the object store.
type Keeper struct {
	Store   *store.Store
	Objects *artifacts.Store
	Log     *slog.Logger
}

// Unpark moves the parked files under prefix to the object store. Their
// records list them already, so any process may do this at any time.
func (k *Keeper) Unpark(ctx context.Context, prefix string) error {
	files, failed := k.Store.Parked(ctx, prefix)
	for _, f := range files {
		// A store that is nearly full may take the next one.
		failed = cmp.Or(failed, k.unparkFile(ctx, *f))
	}
	if failed != nil {
		if left, err := k.Store.Parked(ctx, prefix); err == nil && len(left) == 0 {
			return nil // another process was quicker
		}
	}
	return failed
}

func (k *Keeper) unparkFile(ctx context.Context, f store.ParkedFile) error {
	key := f.Prefix + f.Name
	if err := k.Objects.PutStream(ctx, key, k.Store.ReadParked(ctx, f), f.Size); err != nil {
		return err
	}
	if _, err := k.Store.Trial(ctx, f.TrialID); !errors.Is(err, store.ErrNotFound) {
		return cmp.Or(err, k.Store.DropParked(ctx, f))
	}
	err := k.Objects.DeletePrefix(ctx, key)
	if err == nil {
		k.Log.InfoContext(ctx, "a deleted run's file was still on its way, and is removed", "key", key)
	}
	return err
}

// Read reads an object under prefix, which may be parked still. It tries
// the object store first, since one that is full can be read.
func (k *Keeper) Read(ctx context.Context, prefix string, read func() error) error {
	if err := read(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	refused := k.Unpark(ctx, prefix)
	if err := read(); err != nil {
		return cmp.Or(refused, err)
	}
	return nil
}
