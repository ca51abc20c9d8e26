-- name: ExportRun :one
SELECT sqlc.embed(runs),
    coalesce(evidence, CASE WHEN pruned_at IS NULL THEN 'whole' ELSE 'pruned' END)::text AS evidence
FROM runs LEFT JOIN imports ON run_id = id WHERE id = @id;

-- name: ExportTrials :many
SELECT phase, task, record FROM trials
WHERE run_id = @run_id AND position > @after::bigint ORDER BY position LIMIT @max_rows::bigint;

-- name: FacetNames :many
SELECT DISTINCT jsonb_object_keys(facets)::text
FROM (SELECT DISTINCT facets FROM trials WHERE run_id = ANY(@run_ids::uuid[]) AND jsonb_typeof(facets) = 'object') f;

-- name: Records :many
SELECT record::text FROM trials
WHERE run_id = @run_id AND position >= @first AND position <= @last ORDER BY position;
