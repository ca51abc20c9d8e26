package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/deploy/database"
	"assay/jobs/domain"
)

const (
	// A builder that has gone does not say so.
	isAbandoned    = "status = 'building' AND alive_at < now() - interval '60 seconds'"
	archiveColumns = `id, subject_id, without_source, digest, sha256, size,
		CASE WHEN ` + isAbandoned + ` THEN 'failed' ELSE status END AS status,
		CASE WHEN ` + isAbandoned + ` THEN 'its worker was lost; ask for it again' ELSE message END AS message`
)

// Archive returns one archive.
func (s *Store) Archive(ctx context.Context, id string) (*domain.Archive, error) {
	return byID[domain.Archive](ctx, s.Pool, "archive", "SELECT "+archiveColumns+" FROM archives WHERE id = $1", id)
}

// RequestArchive returns an archive with the given content that is ready or
// under way. If there is none, it stores a, and lets enqueue add its job.
func (s *Store) RequestArchive(
	ctx context.Context, a domain.Archive, runIDs []string, contentKey, queue string, enqueue func(pgx.Tx) error,
) (*domain.Archive, error) {
	found, err := all[domain.Archive](ctx, s.Pool,
		`UPDATE archives SET alive_at = CASE status WHEN 'ready' THEN now() ELSE alive_at END
		WHERE subject_id = $1 AND content_key = $2 AND status <> 'failed' AND NOT (`+isAbandoned+`)
			AND (status <> 'queued' OR (queue = $3 AND alive_at > now() - interval '60 seconds'))
		RETURNING `+archiveColumns, a.SubjectID, contentKey, queue)
	if err != nil {
		return nil, err
	} else if len(found) > 0 {
		return found[0], nil
	}
	return &a, database.Transact(ctx, s.Pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "INSERT INTO archives (id, subject_id, run_ids, without_source, content_key, queue) "+
			"VALUES ($1, $2, $3, $4, $5, $6)",
			a.ID, a.SubjectID, runIDs, a.WithoutSource, contentKey, queue)
		if err != nil {
			return err
		}
		return enqueue(tx)
	})
}

// ClaimArchive starts building an archive that is queued, and returns the key of its content.
func (s *Store) ClaimArchive(ctx context.Context, id string) (contentKey string, err error) {
	err = s.Pool.QueryRow(ctx, "UPDATE archives SET status = 'building', alive_at = now() WHERE id = $1 AND status "+
		"= 'queued' RETURNING content_key", id).Scan(&contentKey)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotFound
	}
	return contentKey, err
}

// SaveArchive writes an archive's state, and shows that its builder is alive.
func (s *Store) SaveArchive(ctx context.Context, a domain.Archive) error {
	tag, err := s.Pool.Exec(ctx,
		"UPDATE archives SET status = $2, message = $3, digest = $4, sha256 = $5, size = $6, alive_at = now() "+
			"WHERE id = $1",
		a.ID, a.Status, a.Message, a.Digest, a.SHA256, a.Size)
	if err == nil && tag.RowsAffected() == 0 {
		err = ErrNotFound
	}
	return err
}

// ArchivesOf lists the archives that hold a run.
func (s *Store) ArchivesOf(ctx context.Context, runID string) ([]*domain.Archive, error) {
	return all[domain.Archive](ctx, s.Pool, "SELECT "+archiveColumns+" FROM archives WHERE $1 = ANY(run_ids)", runID)
}

// SupersededArchives lists the other archives of the same kind and subject, with other content or none.
func (s *Store) SupersededArchives(
	ctx context.Context, a domain.Archive, contentKey string,
) ([]*domain.Archive, error) {
	return all[domain.Archive](ctx, s.Pool, "SELECT "+archiveColumns+` FROM archives
		WHERE subject_id = $1 AND without_source = $2 AND id < $3 AND (content_key <> $4 OR status = 'failed' OR `+
		isAbandoned+")",
		a.SubjectID, a.WithoutSource, a.ID, contentKey)
}

// IdleArchives lists those that nobody has asked for lately, the longest idle first.
func (s *Store) IdleArchives(ctx context.Context, lately time.Duration) ([]*domain.Archive, error) {
	return all[domain.Archive](ctx, s.Pool,
		"SELECT "+archiveColumns+" FROM archives WHERE alive_at < now() - $1::interval ORDER BY alive_at", lately)
}

// DeleteArchive removes an archive's row.
func (s *Store) DeleteArchive(ctx context.Context, id string) error {
	_, err := s.Pool.Exec(ctx, "DELETE FROM archives WHERE id = $1", id)
	return err
}
