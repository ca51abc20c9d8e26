package artifacts

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/minio/minio-go/v7"
)

// Seekable opens an artifact for reading parts of it. If it is gone, the error wraps [fs.ErrNotExist].
func (s *Store) Seekable(ctx context.Context, prefix, name string) (io.ReadSeekCloser, error) {
	object, err := s.client.GetObject(ctx, s.bucket, prefix+name, minio.GetObjectOptions{})
	if err != nil {
		return nil, fmt.Errorf("download %s: %w", name, err)
	}
	if _, err = object.Stat(); err == nil {
		return object, nil
	} else if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	object.Close()
	return nil, fmt.Errorf("download %s: %w", name, err)
}
