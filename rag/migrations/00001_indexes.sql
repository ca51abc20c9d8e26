-- +goose Up
CREATE EXTENSION IF NOT EXISTS vector;

-- A row appears with all that belongs to it, in one transaction, and never changes.
CREATE TABLE rag_indexes (
    key        text PRIMARY KEY,
    repository text NOT NULL,
    identity   jsonb NOT NULL,
    stats      jsonb NOT NULL,
    -- The value of rag_embeddings.space that it uses.
    space      text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    corpus     bytea NOT NULL
);
-- Unpacking it would take longer than reading it.
ALTER TABLE rag_indexes ALTER COLUMN corpus SET STORAGE EXTERNAL;

-- Source text by its SHA-256, shared by the indexes of neighbouring commits.
CREATE TABLE rag_files (
    hash bytea PRIMARY KEY,
    text text NOT NULL
);

CREATE TABLE rag_index_files (
    key  text NOT NULL REFERENCES rag_indexes ON DELETE CASCADE,
    hash bytea NOT NULL REFERENCES rag_files,
    PRIMARY KEY (key, hash)
);
CREATE INDEX ON rag_index_files (hash);

-- Vectors by the model and the SHA-256 of what was embedded. Searches compare
-- exactly within a pool, so there is no HNSW index, nor its limit of dimensions.
CREATE TABLE rag_embeddings (
    space     text NOT NULL,
    hash      bytea NOT NULL,
    embedding vector NOT NULL,
    PRIMARY KEY (space, hash)
);
