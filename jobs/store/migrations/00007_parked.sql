-- +goose Up
-- The files of a finished agent, in parts, for as long as the object store refuses them.
CREATE TABLE parked (
    trial_id uuid NOT NULL REFERENCES trials ON DELETE CASCADE,
    -- Where they belong, which differs from try to try.
    prefix   text NOT NULL,
    name     text NOT NULL,
    part     integer NOT NULL,
    data     bytea NOT NULL,
    PRIMARY KEY (trial_id, prefix, name, part)
);
