package jobs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"assay/artifacts"
)

// unpark moves the parked files under prefix to the object store. Their
// records list them already, so any process may do this at any time.
func (s *Service) unpark(ctx context.Context, prefix string) error {
	files, failed := s.Store.Parked(ctx, prefix)
	for _, f := range files {
		err := s.Objects.PutStream(ctx, f.Prefix+f.Name, s.Store.ReadParked(ctx, *f), f.Size)
		if err == nil {
			err = s.Store.DropParked(ctx, *f)
		}
		// A store that is nearly full may take the next one.
		failed = cmp.Or(failed, err)
	}
	if failed != nil {
		if left, err := s.Store.Parked(ctx, prefix); err == nil && len(left) == 0 {
			return nil // another process was quicker
		}
	}
	return failed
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

// deleteFiles removes a run's files, wherever they are.
func (s *Service) deleteFiles(ctx context.Context, runID string) error {
	if err := s.Store.DiscardParked(ctx, artifacts.RunPrefix(runID)); err != nil {
		return err
	}
	return s.Objects.DeletePrefix(ctx, artifacts.RunPrefix(runID))
}
