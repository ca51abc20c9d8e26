-- name: InsertCampaign :exec
INSERT INTO campaigns (id, name, request, budget_tokens, budget_usd)
VALUES (@id, @name, @request, @budget_tokens, @budget_usd);

-- name: Campaign :one
SELECT * FROM campaigns WHERE id = @id;

-- name: Campaigns :many
SELECT * FROM campaigns WHERE seq < @before ORDER BY seq DESC LIMIT @max_rows::bigint;

-- name: CampaignRuns :many
SELECT * FROM runs WHERE campaign_id = @campaign_id::uuid ORDER BY seq;

-- name: DeleteEmptyCampaign :exec
DELETE FROM campaigns c WHERE c.id = @id AND NOT EXISTS (SELECT FROM runs WHERE campaign_id = @id);
