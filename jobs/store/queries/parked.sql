-- name: InsertPart :exec
INSERT INTO parked (trial_id, prefix, name, part, data, checkpoint)
VALUES (@trial_id, @prefix, @name, @part, @data, @checkpoint);

-- name: NextPart :one
SELECT part, data FROM parked
WHERE trial_id = @trial_id AND prefix = @prefix AND name = @name AND part > @after ORDER BY part LIMIT 1;

-- name: ParkedFiles :many
SELECT trial_id, prefix, name, sum(length(data)) AS size FROM parked
WHERE starts_with(prefix, @prefix::text) AND NOT checkpoint GROUP BY trial_id, prefix, name;

-- name: DeleteParkedFile :exec
DELETE FROM parked WHERE trial_id = @trial_id AND prefix = @prefix AND name = @name;

-- name: DeleteUploadedFile :exec
WITH stale AS (DELETE FROM evidence_sizes e WHERE e.run_id = (SELECT t.run_id FROM trials t WHERE t.id = @trial_id))
DELETE FROM parked WHERE trial_id = @trial_id AND prefix = @prefix AND name = @name;

-- name: DeleteParkedUnder :exec
DELETE FROM parked WHERE starts_with(prefix, @prefix::text);
