-- +goose Up
-- A checkpoint is a copy of an agent's file that is needed only if its worker is lost.
ALTER TABLE parked RENAME COLUMN draft TO checkpoint;
-- It counts every try that the platform lost, not only those whose worker died.
ALTER TABLE trials RENAME COLUMN workers_lost TO faults;

-- A process announces itself every second.
CREATE VIEW live_workers AS
SELECT id, queue, offers, about, draining, seen_at FROM workers
WHERE seen_at > clock_timestamp() - interval '10 seconds';

-- A builder that dies cannot mark its archive as failed, so its silence does.
CREATE VIEW archive_states AS
SELECT id, subject_id, run_ids, without_source, content_key, digest, sha256, size, alive_at,
    (CASE WHEN abandoned THEN 'failed' ELSE status END)::text AS status,
    (CASE WHEN abandoned THEN 'its worker was lost; ask for it again' ELSE message END)::text AS message
FROM archives, LATERAL (SELECT status = 'building' AND alive_at < now() - interval '60 seconds' AS abandoned) builder;
