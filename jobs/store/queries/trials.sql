-- A test for an unfinished trial is written just as in the index trials_open, or the planner would not use that.

-- name: InsertTrials :copyfrom
INSERT INTO trials (id, run_id, position, task, record, phase) VALUES ($1, $2, $3, $4, $5, $6);

-- name: AnalyzeTrials :exec
ANALYZE (SKIP_LOCKED) trials (run_id, position, status, claimed, lease_expires_at, worker);

-- name: Trial :one
SELECT * FROM trials WHERE id = @id;

-- name: LockTrial :one
SELECT * FROM trials WHERE id = @id FOR NO KEY UPDATE;

-- name: Trials :many
SELECT * FROM trials WHERE run_id = @run_id AND position > @after::bigint ORDER BY position LIMIT @max_rows::bigint;

-- name: LeasedTrials :many
SELECT * FROM trials WHERE run_id = @run_id AND lease_expires_at IS NOT NULL ORDER BY position;

-- name: FirstOpenTrial :one
SELECT * FROM trials WHERE run_id = @run_id AND status IN ('queued', 'running', 'evaluating')
ORDER BY position LIMIT 1;

-- name: LatestEndedTrials :many
SELECT * FROM trials WHERE run_id = @run_id AND status IN ('judged', 'error')
ORDER BY (record ->> 'finishedAt')::timestamptz DESC NULLS LAST LIMIT @max_rows::bigint;

-- name: SaveTrial :exec
UPDATE trials SET
    record = @record, phase = @phase, claimed = @claimed, epoch = @epoch, faults = @faults, cancel = @cancel,
    worker = @worker,
    lease_expires_at = CASE WHEN @leased::boolean THEN clock_timestamp() + @lease::interval END
WHERE id = @id;

-- name: StopUnclaimedTrials :exec
UPDATE trials SET record = record || @fields::jsonb, lease_expires_at = NULL, epoch = epoch + 1
WHERE run_id = @run_id AND status IN ('queued', 'running', 'evaluating') AND NOT claimed;

-- name: StopUnstartedTrials :exec
UPDATE trials SET record = record || @fields::jsonb, epoch = epoch + 1
WHERE run_id = @run_id AND status IN ('queued', 'running', 'evaluating')
    AND lease_expires_at IS NULL AND phase = 'baseline';

-- name: ReopenUntriedTrials :exec
UPDATE trials SET record = record || @fields::jsonb
WHERE run_id = @run_id AND status IN ('stopped', 'error') AND (@agents::boolean OR phase = 'evaluate') AND try = 0;

-- name: UnjudgedTrials :many
SELECT * FROM trials
WHERE run_id = @run_id AND status IN ('stopped', 'error') AND (@agents::boolean OR phase = 'evaluate')
ORDER BY position;
