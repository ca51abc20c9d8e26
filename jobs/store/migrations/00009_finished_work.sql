-- +goose Up
-- A trial's record as of its agent's end, until the job commits. The agent's files are drafts in parked meanwhile.
CREATE TABLE finished_work (
    trial_id uuid PRIMARY KEY REFERENCES trials ON DELETE CASCADE,
    record   jsonb NOT NULL
);
