-- name: AddCheckpoint :exec
-- A write whose reply was lost is made again, with what has come since. So the longer data wins.
INSERT INTO parked (trial_id, prefix, name, part, data, checkpoint)
SELECT t.id, @prefix, @name, @start::bigint, @data, true FROM trials t
WHERE t.id = @trial_id AND t.epoch = @epoch FOR SHARE
ON CONFLICT (trial_id, prefix, name, part) DO UPDATE SET data = excluded.data
WHERE length(excluded.data) > length(parked.data);

-- name: ReadCheckpoint :one
SELECT substring(whole FROM start + 1 FOR @length::integer)::bytea AS data, start::bigint, length(whole)::bigint AS size
FROM (
    SELECT string_agg(data, '' ORDER BY part) AS whole FROM parked
    WHERE trial_id = @trial_id AND prefix = @prefix AND name = @name AND checkpoint
) file, LATERAL (
    SELECT least(length(whole), CASE
        WHEN @position::bigint < 0 THEN greatest(0, length(whole) + @position::bigint)
        ELSE @position::bigint
    END)::integer AS start
) s
WHERE whole IS NOT NULL;

-- name: SealCheckpoints :many
WITH superseded AS (DELETE FROM finished_work f WHERE f.trial_id = @trial_id),
    sealed AS (
        UPDATE parked p SET checkpoint = false WHERE p.trial_id = @trial_id AND p.checkpoint
        RETURNING p.name, p.part, p.data
    )
SELECT name, sum(length(data)) AS size, encode(sha256(string_agg(data, '' ORDER BY part)), 'hex') AS sha256
FROM sealed GROUP BY name;

-- name: DeleteCheckpoints :exec
WITH superseded AS (DELETE FROM finished_work f WHERE f.trial_id = @trial_id)
DELETE FROM parked p WHERE p.trial_id = @trial_id AND p.checkpoint;

-- name: DeleteNamedCheckpoints :exec
DELETE FROM parked WHERE trial_id = @trial_id AND checkpoint AND name = ANY(@names::text[]);

-- name: InsertFinishedWork :execrows
INSERT INTO finished_work (trial_id, record)
SELECT t.id, @record FROM trials t WHERE t.id = @trial_id AND t.epoch = @epoch FOR SHARE;

-- name: TakeFinishedWork :one
DELETE FROM finished_work WHERE trial_id = @trial_id RETURNING record;
