-- +goose Up
CREATE TABLE campaigns (
    id            uuid PRIMARY KEY,
    seq           bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    name          text NOT NULL,
    request       jsonb NOT NULL,
    budget_tokens bigint,
    budget_usd    double precision,
    created_at    timestamptz NOT NULL DEFAULT now()
);

ALTER TABLE runs
    ADD COLUMN campaign_id     uuid REFERENCES campaigns,
    ADD COLUMN imported        boolean NOT NULL DEFAULT false,
    ADD COLUMN pruned_at       timestamptz,
    -- What a worker must offer to take the run's jobs of each role.
    ADD COLUMN agent_needs     text[] NOT NULL DEFAULT '{agent}',
    ADD COLUMN evaluator_needs text[] NOT NULL DEFAULT '{evaluator}';
CREATE INDEX runs_campaign ON runs (campaign_id) WHERE campaign_id IS NOT NULL;

ALTER TABLE trials
    -- Whose queue has its job.
    ADD COLUMN worker     text NOT NULL DEFAULT '',
    -- After a fault of the platform it waits until then.
    ADD COLUMN not_before timestamptz;

-- The processes that are alive.
CREATE TABLE workers (
    id         text PRIMARY KEY,
    queue      text NOT NULL,
    offers     text[] NOT NULL,
    about      jsonb NOT NULL,
    draining   boolean NOT NULL DEFAULT false,
    seen_at    timestamptz NOT NULL DEFAULT now()
);

-- A viewer's questions to the worker that holds a trial. They live for seconds.
CREATE UNLOGGED TABLE questions (
    id       uuid PRIMARY KEY,
    trial_id uuid NOT NULL,
    question jsonb NOT NULL,
    taken    boolean NOT NULL DEFAULT false,
    answer   bytea,
    asked_at timestamptz NOT NULL DEFAULT now()
);

-- Settings that override config.yaml and the benchmarks' manifests.
CREATE TABLE overrides (
    key   text PRIMARY KEY,
    value jsonb NOT NULL
);
