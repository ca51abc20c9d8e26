-- name: Archive :one
SELECT * FROM archive_states WHERE id = @id;

-- name: ReuseArchive :one
UPDATE archives SET alive_at = CASE status WHEN 'ready' THEN now() ELSE alive_at END
WHERE subject_id = @subject_id AND content_key = @content_key AND (
    status = 'ready'
    OR (status = 'building' OR status = 'queued' AND queue = @queue) AND alive_at > now() - interval '60 seconds'
)
RETURNING id, subject_id, run_ids, without_source, content_key, digest, sha256, size, alive_at, status, message;

-- name: InsertArchive :exec
INSERT INTO archives (id, subject_id, run_ids, without_source, content_key, queue)
VALUES (@id, @subject_id, @run_ids, @without_source, @content_key, @queue);

-- name: ClaimArchive :one
UPDATE archives SET status = 'building', alive_at = now() WHERE id = @id AND status = 'queued' RETURNING content_key;

-- name: SaveArchive :execrows
UPDATE archives SET
    status = @status, message = @message, digest = @digest, sha256 = @sha256, size = @size, alive_at = now()
WHERE id = @id;

-- name: ArchivesOfRun :many
SELECT * FROM archive_states WHERE @run_id::uuid = ANY(run_ids);

-- name: SupersededArchives :many
SELECT * FROM archive_states
WHERE subject_id = @subject_id AND without_source = @without_source AND id < @id
    AND (content_key <> @content_key OR status = 'failed');

-- name: IdleArchives :many
SELECT * FROM archive_states WHERE alive_at < now() - @idle::interval ORDER BY alive_at;

-- name: DeleteArchive :exec
DELETE FROM archives WHERE id = @id;
