-- name: Listen :exec
LISTEN assay_run;

-- name: Notify :exec
SELECT pg_notify('assay_run', @topic::text);

-- name: TopicVersions :many
-- What a user would notice being late, under the topics of watch.go. A row's xmin changes whenever the row does.
SELECT r.id::text AS topic, r.xmin::text AS version FROM runs r WHERE r.status IN ('queued', 'running')
UNION ALL
SELECT '/' || q.trial_id::text, q.id::text FROM questions q WHERE NOT q.taken
UNION ALL
SELECT '/' || q.trial_id::text || '/answer', q.id::text FROM questions q WHERE q.answer IS NOT NULL
UNION ALL
SELECT '/' || t.id::text || '/cancel', t.cancel FROM trials t WHERE t.lease_expires_at IS NOT NULL AND t.cancel <> '';
