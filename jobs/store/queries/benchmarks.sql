-- name: Baseline :one
SELECT data FROM baselines WHERE key = @key;

-- name: SaveBaseline :exec
INSERT INTO baselines (key, data) VALUES (@key, @data) ON CONFLICT (key) DO UPDATE SET data = excluded.data;

-- name: Audits :many
SELECT * FROM audits WHERE benchmark = @benchmark;

-- name: SaveAudit :exec
INSERT INTO audits (benchmark, task_key, agent, fingerprint, finding)
VALUES (@benchmark, @task_key, @agent, @fingerprint, @finding)
ON CONFLICT (benchmark, task_key, agent) DO UPDATE SET fingerprint = excluded.fingerprint, finding = excluded.finding;
