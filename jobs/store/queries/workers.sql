-- name: SaveWorker :exec
INSERT INTO workers (id, queue, offers, about, draining) VALUES (@id, @queue, @offers, @about, @draining)
ON CONFLICT (id) DO UPDATE SET
    offers = excluded.offers, draining = workers.draining OR excluded.draining, seen_at = now();

-- name: DeleteWorkers :many
DELETE FROM workers WHERE id = @id OR seen_at < now() - interval '1 hour' RETURNING id;

-- name: Workers :many
SELECT w.*, (SELECT count(*) FROM trials WHERE worker = w.id AND lease_expires_at IS NOT NULL) AS trials
FROM live_workers w ORDER BY w.id;

-- name: PickWorker :one
SELECT w.id FROM live_workers w, runs r
WHERE r.id = @run_id AND w.queue = r.queue AND NOT w.draining AND (r.queue <> 'shared' OR w.offers @> @needs::text[])
ORDER BY
    -- One that has missed some announcements may be dead.
    w.seen_at < clock_timestamp() - interval '3 seconds',
    (SELECT count(*) FROM trials t WHERE t.worker = w.id AND t.lease_expires_at IS NOT NULL AND t.id <> @trial_id),
    -- The trial's last worker has its files.
    w.id <> @last_worker::text,
    w.id
LIMIT 1;
