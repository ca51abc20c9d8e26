package jobs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"assay/jobs/store"
)

// unpark moves the parked files under prefix to the object store. Their
// records list them already, so any process may do this at any time.
func (s *Service) unpark(ctx context.Context, prefix string) error {
	files, failed := s.Store.Parked(ctx, prefix)
	for _, f := range files {
		// A store that is nearly full may take the next one.
		failed = cmp.Or(failed, s.unparkFile(ctx, *f))
	}
	if failed != nil {
		if left, err := s.Store.Parked(ctx, prefix); err == nil && len(left) == 0 {
			return nil // another process was quicker
		}
	}
	return failed
}

func (s *Service) unparkFile(ctx context.Context, f store.ParkedFile) error {
	key := f.Prefix + f.Name
	if err := s.Objects.PutStream(ctx, key, s.Store.ReadParked(ctx, f), f.Size); err != nil {
		return err
	}
	if _, err := s.Store.Trial(ctx, f.TrialID); !errors.Is(err, store.ErrNotFound) {
		return cmp.Or(err, s.Store.DropParked(ctx, f))
	}
	err := s.Objects.DeletePrefix(ctx, key)
	if err == nil {
		s.Log.InfoContext(ctx, "a deleted run's file was still on its way, and is removed", "key", key)
	}
	return err
}

// unparkAtExit is a command's last attempt, since no scheduler may run after it.
func (s *Service) unparkAtExit(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), parkAfter)
	defer cancel()
	if err := s.unpark(ctx, ""); err != nil {
		s.Log.WarnContext(ctx, "some evidence may wait in the database for the next scheduler", "error", err)
	}
}

// unparkFor reads an object under prefix, which may be parked still. It tries
// the object store first, since one that is full can be read.
func (s *Service) unparkFor(ctx context.Context, prefix string, read func() error) error {
	if err := read(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	refused := s.unpark(ctx, prefix)
	if err := read(); err != nil {
		return cmp.Or(refused, err)
	}
	return nil
}
