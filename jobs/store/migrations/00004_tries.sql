-- +goose Up
ALTER TABLE trials ADD COLUMN try integer GENERATED ALWAYS AS ((record ->> 'try')::integer) STORED;
DROP INDEX trials_counts;
CREATE INDEX trials_counts ON trials (run_id) INCLUDE (status, passed, performed, preserved, verified, try);
