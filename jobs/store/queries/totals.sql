-- name: Counts :many
SELECT run_id,
    count(*) AS planned,
    count(*) FILTER (WHERE status = 'queued') AS queued,
    count(*) FILTER (WHERE status IN ('running', 'evaluating')) AS active,
    count(*) FILTER (WHERE status = 'judged') AS judged,
    count(*) FILTER (WHERE status = 'error') AS error,
    count(*) FILTER (WHERE status = 'skipped') AS skipped,
    count(*) FILTER (WHERE status = 'stopped') AS stopped,
    count(*) FILTER (WHERE passed) AS passed,
    count(*) FILTER (WHERE performed) AS performed,
    count(*) FILTER (WHERE preserved) AS preserved,
    count(*) FILTER (WHERE verified) AS verified,
    count(*) FILTER (WHERE status = 'judged' AND verified IS NULL) AS unmeasured,
    count(*) FILTER (WHERE try > 1) AS retried
FROM trials WHERE run_id = ANY(@run_ids::uuid[]) GROUP BY run_id;

-- name: Outcomes :many
-- A row stands for the trials that count alike in every rate.
SELECT run_id, coalesce(pair_key, '') AS pair_key, status, passed, performed, preserved, verified, always_open,
    gates_answered::boolean, no_tests::boolean,
    (CASE WHEN status = 'error' THEN coalesce(record ->> 'reason', '') ELSE '' END)::text AS reason,
    (CASE
        WHEN status = 'error' THEN coalesce(record ->> 'agentSeconds', record ->> 'evaluateSeconds') IS NOT NULL
        ELSE true
    END)::boolean AS worked,
    coalesce(cluster_key, '') AS cluster_key, coalesce(facets ->> 'audit', '')::text AS audit,
    count(*) AS trials,
    count(*) FILTER (WHERE lacks_tokens AND status IN ('judged', 'error')) AS lack_tokens,
    count(*) FILTER (WHERE lacks_cost AND status IN ('judged', 'error')) AS lack_cost
FROM trials WHERE run_id = ANY(@run_ids::uuid[])
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14;
