-- name: EvidenceSizes :many
SELECT r.id AS run_id, r.last_event, e.bytes,
    (r.status IN ('completed', 'stopped'))::boolean AS ended, (r.pruned_at IS NOT NULL)::boolean AS pruned,
    coalesce(r.settings #>> '{request,benchmark}', '')::text AS benchmark,
    coalesce(r.settings #>> '{request,agent}', '')::text AS agent,
    r.finished_at
FROM runs r LEFT JOIN evidence_sizes e ON e.run_id = r.id AND e.last_event = r.last_event
WHERE NOT r.imported AND (r.pruned_at IS NULL OR e.bytes IS DISTINCT FROM 0)
    -- Such a run verifies an archive, and is deleted soon.
    AND NOT (
        r.settings ->> 'origin' = 'rescore' AND r.settings #>> '{request,agent}' = 'predictions'
        AND r.settings #> '{request,tasks}' IS NULL
    )
ORDER BY r.finished_at, r.seq;

-- name: SaveEvidenceSize :exec
INSERT INTO evidence_sizes (run_id, last_event, bytes)
SELECT r.id, @last_event, sqlc.narg(bytes) FROM runs r WHERE r.id = @run_id
ON CONFLICT (run_id) DO UPDATE SET last_event = excluded.last_event, bytes = excluded.bytes;

-- name: ArchiveBytes :one
SELECT coalesce(sum(size), 0)::bigint FROM archives;

-- name: MarkPruned :execrows
UPDATE runs r SET pruned_at = coalesce(pruned_at, now())
WHERE r.id = @id AND r.status IN ('completed', 'stopped') AND NOT r.imported AND NOT EXISTS (
    SELECT FROM archives a
    WHERE r.id = ANY(a.run_ids) AND a.status IN ('queued', 'building') AND a.alive_at > now() - @grace::interval
);
