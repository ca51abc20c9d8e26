-- name: JobSpending :one
SELECT spent_tokens, spent_usd FROM spending WHERE trial_id = @trial_id AND epoch = @epoch;

-- name: SaveJobSpending :exec
INSERT INTO spending (trial_id, epoch, spent_tokens, spent_usd) VALUES (@trial_id, @epoch, @tokens, @usd)
ON CONFLICT (trial_id, epoch) DO UPDATE SET spent_tokens = excluded.spent_tokens, spent_usd = excluded.spent_usd;

-- name: CampaignAllowance :one
-- The budget, and what the campaign's other runs have spent.
SELECT c.budget_tokens, c.budget_usd,
    coalesce(sum(r.spent_tokens), 0)::bigint AS spent_tokens, coalesce(sum(r.spent_usd), 0)::float8 AS spent_usd
FROM campaigns c LEFT JOIN runs r ON r.campaign_id = c.id AND r.id <> @run_id
WHERE c.id = @campaign_id GROUP BY c.id;

-- name: SetCampaignBudget :exec
UPDATE campaigns SET
    budget_tokens = coalesce(sqlc.narg(tokens), budget_tokens), budget_usd = coalesce(sqlc.narg(usd), budget_usd)
WHERE id = @id;

-- name: ReduceCampaignBudget :exec
UPDATE campaigns SET budget_tokens = budget_tokens - @tokens::bigint, budget_usd = budget_usd - @usd::float8
WHERE id = sqlc.narg(id);

-- name: MeanUsage :one
-- sqlc takes an average to be never null, so each comes with the number of its values.
WITH latest AS (
    SELECT t.record FROM runs r JOIN trials t ON t.run_id = r.id
    WHERE r.settings -> 'request' @> @request::jsonb AND r.settings ->> 'origin' = 'agent' AND t.status = 'judged'
    ORDER BY r.seq DESC LIMIT 2000
),
-- If this were inlined, each record would be read for the count and again for the average.
used AS MATERIALIZED (
    SELECT (record ->> 'tokensInput')::float8 + (record ->> 'tokensOutput')::float8 AS tokens,
        (record ->> 'costUsd')::float8 AS cost,
        (record ->> 'agentSeconds')::float8 + coalesce((record ->> 'evaluateSeconds')::float8, 0) AS seconds
    FROM latest
)
SELECT count(*) AS trials,
    count(tokens) AS with_tokens, coalesce(avg(tokens), 0)::float8 AS tokens,
    count(cost) AS with_cost, coalesce(avg(cost), 0)::float8 AS cost,
    count(seconds) AS with_seconds, coalesce(avg(seconds), 0)::float8 AS seconds
FROM used;
