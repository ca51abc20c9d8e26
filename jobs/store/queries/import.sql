-- name: ImportRun :exec
WITH run AS (
    INSERT INTO runs (
        id, status, message, settings, traceparent, restart_of, spent_tokens, spent_usd,
        created_at, started_at, finished_at, queue, imported, pruned_at
    ) VALUES (
        @id, @status, @message, @settings, @traceparent, @restart_of, @spent_tokens, @spent_usd,
        @created_at, @started_at, @finished_at, 'shared', true, CASE WHEN @evidence::text <> 'whole' THEN now() END
    ) RETURNING id
)
INSERT INTO imports (run_id, evidence) SELECT id, @evidence FROM run;

-- name: FinishImport :exec
WITH run AS (UPDATE runs SET last_event = @last_event WHERE runs.id = @id RETURNING runs.id)
SELECT pg_notify('assay_run', id::text) FROM run;

-- name: ImportCampaign :exec
INSERT INTO campaigns (id, name, request, budget_tokens, budget_usd, created_at)
VALUES (@id, @name, @request, @budget_tokens, @budget_usd, @created_at) ON CONFLICT (id) DO NOTHING;

-- name: JoinImportedCampaign :exec
-- A new seq keeps the campaign's order, whichever of its runs was imported first.
UPDATE runs SET campaign_id = @campaign_id::uuid, seq = DEFAULT
WHERE id = @id AND imported AND coalesce(campaign_id, @campaign_id) = @campaign_id;
