-- +goose Up
-- A CSV's header needs every facet's name before its first row.
ALTER TABLE trials ADD COLUMN facets jsonb GENERATED ALWAYS AS (record -> 'facets') STORED;

-- The ZIP files that were asked for. Each can be built again.
CREATE TABLE archives (
    id             uuid PRIMARY KEY,
    -- A run or a campaign.
    subject_id     uuid NOT NULL,
    run_ids        uuid[] NOT NULL,
    without_source boolean NOT NULL,
    -- Changes whenever the content would.
    content_key    text NOT NULL,
    queue          text NOT NULL,
    status         text NOT NULL DEFAULT 'queued',
    message        text NOT NULL DEFAULT '',
    digest         text,
    sha256         text,
    size           bigint,
    -- Its builder renews this, and so does each request for it.
    alive_at       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX archives_subject ON archives (subject_id);

CREATE TABLE imports (
    run_id   uuid PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    -- What its archive had: whole, pruned or withheld.
    evidence text NOT NULL
);

-- What a run has in the object store, as of one of its events.
CREATE TABLE evidence_sizes (
    run_id     uuid PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    last_event bigint NOT NULL,
    bytes      bigint NOT NULL
);
