package jobs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"assay/jobs/store"
)

// unpark moves the parked files under prefix to the object store. Their
// records list them already, so any process may do this at any time.
func (s *Service) unpark(ctx context.Context, prefix string) error {
	files, err := s.Store.Parked(ctx, prefix)
	for i := 0; err == nil && i < len(files); i++ {
		err = s.unparkFile(ctx, *files[i])
	}
	return err
}

func (s *Service) unparkFile(ctx context.Context, parked store.ParkedFile) error {
	scratch, err := s.Library.Runtime.TempDir("parked")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// Through a file, so that an object store that hangs holds no connection to the database.
	f, err := os.Create(filepath.Join(scratch, "file"))
	if err != nil {
		return err
	}
	defer f.Close()
	if err := s.Store.ReadParked(ctx, parked, f); errors.Is(err, store.ErrNotFound) {
		return nil // another process was quicker
	} else if err != nil {
		return err
	}
	if _, err := s.Objects.Put(ctx, parked.Prefix, parked.Name, io.NewSectionReader(f, 0, fileSize(f))); err != nil {
		return err
	}
	return s.Store.DropParked(ctx, parked)
}

// unparkFor reads an object under prefix, which may be parked still. It tries
// the object store first, since one that is full can be read.
func (s *Service) unparkFor(ctx context.Context, prefix string, read func() error) error {
	if err := read(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := s.unpark(ctx, prefix); err != nil {
		return err
	}
	return read()
}
