package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// Archive returns one archive.
func (s *Store) Archive(ctx context.Context, id string) (*domain.Archive, error) {
	return byID(ctx, "archive", id, s.q.Archive, toArchive)
}

// RequestArchive returns an archive with the given content that is ready or
// under way. If there is none, it stores a, and lets enqueue add its job.
func (s *Store) RequestArchive(
	ctx context.Context, a domain.Archive, runIDs []string, contentKey, queue string, enqueue func(pgx.Tx) error,
) (*domain.Archive, error) {
	row, err := s.q.ReuseArchive(ctx, db.ReuseArchiveParams{
		SubjectID: a.SubjectID, ContentKey: contentKey, Queue: queue,
	})
	if err == nil {
		return toArchive(db.ArchiveState(row))
	} else if !errors.Is(err, pgx.ErrNoRows) {
		return nil, err
	}
	return &a, s.transact(ctx, func(t *transaction) error {
		err := t.q.InsertArchive(ctx, db.InsertArchiveParams{
			ID:            a.ID,
			SubjectID:     a.SubjectID,
			RunIDs:        runIDs,
			WithoutSource: a.WithoutSource,
			ContentKey:    contentKey,
			Queue:         queue,
		})
		if err != nil {
			return err
		}
		return enqueue(t.Tx)
	})
}

// ClaimArchive starts building an archive that is queued, and returns the key of its content.
func (s *Store) ClaimArchive(ctx context.Context, id string) (contentKey string, err error) {
	contentKey, err = s.q.ClaimArchive(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotFound
	}
	return contentKey, err
}

// SaveArchive writes an archive's state, and shows that its builder is alive.
func (s *Store) SaveArchive(ctx context.Context, a domain.Archive) error {
	saved, err := s.q.SaveArchive(ctx, db.SaveArchiveParams{
		ID: a.ID, Status: string(a.Status), Message: database.Text(a.Message),
		Digest: a.Digest, SHA256: a.SHA256, Size: a.Size,
	})
	if err == nil && saved == 0 {
		err = ErrNotFound
	}
	return err
}

// ArchivesOf lists the archives that hold a run.
func (s *Store) ArchivesOf(ctx context.Context, runID string) ([]*domain.Archive, error) {
	return each(toArchive)(s.q.ArchivesOfRun(ctx, runID))
}

// SupersededArchives lists the older archives of the same kind and subject that failed or have other content.
func (s *Store) SupersededArchives(
	ctx context.Context, a domain.Archive, contentKey string,
) ([]*domain.Archive, error) {
	return each(toArchive)(s.q.SupersededArchives(ctx, db.SupersededArchivesParams{
		ID: a.ID, SubjectID: a.SubjectID, WithoutSource: a.WithoutSource, ContentKey: contentKey,
	}))
}

// IdleArchives lists those that nobody has asked for in the given time, the longest idle first.
func (s *Store) IdleArchives(ctx context.Context, idle time.Duration) ([]*domain.Archive, error) {
	return each(toArchive)(s.q.IdleArchives(ctx, idle))
}

// DeleteArchive removes an archive's row.
func (s *Store) DeleteArchive(ctx context.Context, id string) error {
	return s.q.DeleteArchive(ctx, id)
}
