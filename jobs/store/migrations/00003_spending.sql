-- +goose Up
-- What a run's agents have spent, in tries that did not count too.
ALTER TABLE runs
    ADD COLUMN spent_tokens bigint NOT NULL DEFAULT 0,
    ADD COLUMN spent_usd    double precision NOT NULL DEFAULT 0;
