-- +goose Up
CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE runs (
    id               uuid PRIMARY KEY,
    seq              bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    status           text NOT NULL,
    message          text NOT NULL DEFAULT '',
    stop_requested   boolean NOT NULL DEFAULT false,
    -- Whose workers may take its trials: every server's, or one command's.
    queue            text NOT NULL,
    owner_expires_at timestamptz,
    settings         jsonb NOT NULL,
    traceparent      text NOT NULL,
    restart_of       uuid,
    last_event       bigint NOT NULL DEFAULT 0,
    created_at       timestamptz NOT NULL DEFAULT now(),
    started_at       timestamptz,
    finished_at      timestamptz
);
CREATE INDEX runs_active ON runs (queue, seq) WHERE status IN ('queued', 'running');

CREATE TABLE trials (
    id               uuid PRIMARY KEY,
    run_id           uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
    position         integer NOT NULL,
    task             jsonb NOT NULL,
    record           jsonb NOT NULL,
    status           text NOT NULL GENERATED ALWAYS AS (record ->> 'status') STORED,
    passed           boolean GENERATED ALWAYS AS ((record ->> 'passed')::boolean) STORED,
    performed        boolean GENERATED ALWAYS AS ((record ->> 'performed')::boolean) STORED,
    preserved        boolean GENERATED ALWAYS AS ((record ->> 'preserved')::boolean) STORED,
    verified         boolean GENERATED ALWAYS AS ((record ->> 'verified')::boolean) STORED,
    -- The job that comes next, or that a worker has claimed.
    phase            text NOT NULL,
    claimed          boolean NOT NULL DEFAULT false,
    -- A trial holds a slot exactly while it has a lease. The epoch grows
    -- whenever the lease changes hands, and fences out its former holder.
    lease_expires_at timestamptz,
    epoch            integer NOT NULL DEFAULT 0,
    workers_lost     integer NOT NULL DEFAULT 0,
    -- The status to end in, once the worker has stopped.
    cancel           text NOT NULL DEFAULT '',
    UNIQUE (run_id, position)
);
CREATE INDEX trials_open ON trials (run_id, position) WHERE status IN ('queued', 'running', 'evaluating');
CREATE INDEX trials_leased ON trials (lease_expires_at) WHERE lease_expires_at IS NOT NULL;
CREATE INDEX trials_counts ON trials (run_id) INCLUDE (status, passed, performed, preserved, verified);

CREATE TABLE events (
    run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
    id     bigint NOT NULL,
    data   jsonb NOT NULL,
    PRIMARY KEY (run_id, id)
);

CREATE TABLE baselines (
    key        text PRIMARY KEY,
    data       bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
