-- name: LockAdmission :exec
SELECT pg_advisory_xact_lock(@key::bigint);

-- name: HasFreeSlot :one
-- A trial under way has recorded a limit, which a process with other settings must keep too.
SELECT count(*) < least(@slots::integer, min((record #>> '{provenance,concurrency}')::integer))
FROM trials WHERE lease_expires_at IS NOT NULL;

-- name: NextTrial :one
-- The first waiting trial of the run whose turn it is, if HasFreeSlot and there are workers for all that it has to do.
-- A private run has one worker, which reports itself what it lacks.
SELECT r.id AS run_id, t.id AS trial_id
FROM runs r, LATERAL (
    SELECT id, position, phase, not_before FROM trials
    WHERE run_id = r.id AND status IN ('queued', 'running', 'evaluating') AND lease_expires_at IS NULL
    ORDER BY position LIMIT 1
) t
WHERE r.queue = @queue AND r.status IN ('queued', 'running') AND (t.not_before IS NULL OR t.not_before < now())
    AND (
        SELECT count(*) < least(@slots::integer, min((record #>> '{provenance,concurrency}')::integer))
        FROM trials WHERE lease_expires_at IS NOT NULL
    )
    AND EXISTS (
        SELECT FROM live_workers w
        WHERE w.queue = r.queue AND NOT w.draining AND (r.queue <> 'shared' OR w.offers @> r.evaluator_needs)
    )
    AND (t.phase = 'evaluate' OR EXISTS (
        SELECT FROM live_workers w
        WHERE w.queue = r.queue AND NOT w.draining AND (r.queue <> 'shared' OR w.offers @> r.agent_needs)
    ))
ORDER BY min(r.seq) OVER (PARTITION BY coalesce(r.campaign_id, r.id)), t.position, r.seq LIMIT 1;

-- name: UnservedRuns :many
-- The shared runs that NextTrial passes over for lack of a worker.
SELECT r.* FROM runs r, LATERAL (
    SELECT phase FROM trials
    WHERE run_id = r.id AND status IN ('queued', 'running', 'evaluating') AND lease_expires_at IS NULL
    ORDER BY position LIMIT 1
) t
WHERE r.queue = 'shared' AND r.status IN ('queued', 'running') AND NOT (
    EXISTS (SELECT FROM live_workers w WHERE w.queue = r.queue AND NOT w.draining AND w.offers @> r.evaluator_needs)
    AND (t.phase = 'evaluate' OR EXISTS (
        SELECT FROM live_workers w WHERE w.queue = r.queue AND NOT w.draining AND w.offers @> r.agent_needs
    ))
);

-- name: DelayTrial :exec
UPDATE trials SET not_before = now() + @wait::interval WHERE id = @id;

-- name: RenewLease :one
UPDATE trials SET lease_expires_at = clock_timestamp() + @lease::interval
WHERE id = @id AND epoch = @epoch AND lease_expires_at IS NOT NULL RETURNING cancel;

-- name: RenewOwner :exec
UPDATE runs SET owner_expires_at = now() + @lease::interval WHERE queue = @queue AND status IN ('queued', 'running');

-- name: Expired :many
SELECT t.run_id, t.id::text AS trial_id, t.epoch FROM trials t
WHERE t.lease_expires_at < now() OR (
    t.lease_expires_at IS NOT NULL AND NOT t.claimed AND NOT EXISTS (SELECT FROM live_workers w WHERE w.id = t.worker)
)
UNION ALL
SELECT r.id, '', 0 FROM runs r
WHERE r.status IN ('queued', 'running') AND r.owner_expires_at < now()
    -- Stopping the run again would renew the leases that it is waiting to see expire.
    AND NOT (r.stop_requested AND EXISTS (SELECT FROM trials WHERE run_id = r.id AND lease_expires_at IS NOT NULL));

-- name: RunHoldsSlot :one
SELECT EXISTS (SELECT FROM trials WHERE run_id = @run_id AND lease_expires_at > now());

-- name: QueueDepth :one
SELECT count(*) FILTER (WHERE t.lease_expires_at IS NULL) AS waiting, count(t.lease_expires_at) AS active
FROM trials t
WHERE t.status IN ('queued', 'running', 'evaluating')
    AND t.run_id IN (SELECT r.id FROM runs r WHERE r.status IN ('queued', 'running'));
