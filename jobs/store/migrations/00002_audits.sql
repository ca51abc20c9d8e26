-- +goose Up
-- What the last audit found, for one task and one of the two control agents.
CREATE TABLE audits (
    benchmark   text NOT NULL,
    task_key    text NOT NULL,
    agent       text NOT NULL,
    -- Covers the task and the way it is judged. A finding under another is stale.
    fingerprint text NOT NULL,
    finding     jsonb NOT NULL,
    PRIMARY KEY (benchmark, task_key, agent)
);
