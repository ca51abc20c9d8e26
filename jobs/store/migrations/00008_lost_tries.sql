-- +goose Up
-- A draft is the start of a file that a running agent is still writing. Its parts are numbered by their offsets.
ALTER TABLE parked ADD COLUMN draft boolean NOT NULL DEFAULT false;

-- A record lists its parked files too.
WITH files AS (
    SELECT trial_id, prefix, jsonb_build_object(
        'name', name, 'size', sum(length(data)), 'sha256', encode(sha256(string_agg(data, '' ORDER BY part)), 'hex')) AS file
    FROM parked GROUP BY trial_id, prefix, name
)
UPDATE trials t SET record = jsonb_set(record, '{artifacts}', (
    SELECT jsonb_agg(file ORDER BY file ->> 'name' COLLATE "C") FROM (
        SELECT jsonb_array_elements(t.record -> 'artifacts') AS file
        UNION SELECT file FROM files WHERE trial_id = t.id AND prefix = t.record ->> 'artifactPrefix'
    ) listed))
WHERE (id, record ->> 'artifactPrefix') IN (SELECT trial_id, prefix FROM files);

-- What each job has added to its run's account, so that saying it twice counts it once.
CREATE TABLE spending (
    trial_id     uuid NOT NULL REFERENCES trials ON DELETE CASCADE,
    epoch        integer NOT NULL,
    spent_tokens bigint NOT NULL,
    spent_usd    double precision NOT NULL,
    PRIMARY KEY (trial_id, epoch)
);
