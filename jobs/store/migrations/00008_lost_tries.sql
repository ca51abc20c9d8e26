-- +goose Up
-- A draft is the start of a file that a running agent is still writing. Its parts are numbered by their offsets.
ALTER TABLE parked ADD COLUMN draft boolean NOT NULL DEFAULT false;

-- What each job has added to its run's account, so that saying it twice counts it once.
CREATE TABLE spending (
    trial_id     uuid NOT NULL REFERENCES trials ON DELETE CASCADE,
    epoch        integer NOT NULL,
    spent_tokens bigint NOT NULL,
    spent_usd    double precision NOT NULL,
    PRIMARY KEY (trial_id, epoch)
);
