-- +goose Up
-- The interval of a run's rate needs each trial's repository state, and the record is too large to read for it.
ALTER TABLE trials ADD COLUMN cluster_key text GENERATED ALWAYS AS (record ->> 'clusterKey') STORED;
