-- name: InsertRun :exec
INSERT INTO runs (
    id, status, queue, settings, traceparent, restart_of, campaign_id, agent_needs, evaluator_needs, owner_expires_at
) VALUES (
    @id, @status, @queue, @settings, @traceparent, @restart_of, @campaign_id, @agent_needs, @evaluator_needs,
    CASE WHEN @owned::boolean THEN clock_timestamp() + @lease::interval END
);

-- name: Run :one
SELECT * FROM runs WHERE id = @id;

-- name: LockRun :one
SELECT * FROM runs WHERE id = @id FOR NO KEY UPDATE;

-- name: SaveRun :exec
UPDATE runs SET
    status = @status, message = @message, stop_requested = @stop_requested, last_event = @last_event,
    started_at = @started_at, finished_at = @finished_at, spent_tokens = @spent_tokens, spent_usd = @spent_usd,
    queue = @queue,
    owner_expires_at = CASE
        WHEN queue = @queue THEN owner_expires_at
        WHEN @owned::boolean THEN now() + @lease::interval
    END
WHERE id = @id;

-- name: DeleteRun :exec
DELETE FROM runs WHERE id = @id;

-- name: Runs :many
SELECT * FROM runs r
WHERE r.seq < @before
    AND @status::text IN ('', r.status)
    AND (@benchmark::text = '' OR r.settings #>> '{request,benchmark}' = @benchmark)
    AND (@agent::text = '' OR r.settings #>> '{request,agent}' = @agent)
    AND (@campaign::text = '' OR r.campaign_id::text = @campaign)
    AND NOT EXISTS (
        SELECT FROM unnest(@words::text[]) word
        WHERE strpos(lower(concat_ws(' ',
            r.id, r.settings #>> '{request,benchmark}', r.settings #>> '{request,agent}',
            r.settings #>> '{request,provider}', r.settings #>> '{request,model}', r.settings #>> '{request,setup}',
            (SELECT name FROM campaigns c WHERE c.id = r.campaign_id)
        )), lower(word)) = 0
    )
ORDER BY r.seq DESC LIMIT @max_rows::bigint;

-- name: InsertEvent :exec
INSERT INTO events (run_id, id, data) VALUES (@run_id, @id, @data);

-- name: Events :many
SELECT data FROM events WHERE run_id = @run_id AND id > @after ORDER BY id LIMIT @max_rows::bigint;
