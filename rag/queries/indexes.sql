-- name: Indexes :many
SELECT key, repository, identity, stats, created_at FROM rag_indexes
WHERE starts_with(key, @prefix::text) ORDER BY created_at DESC, key;

-- name: Corpus :one
SELECT corpus FROM rag_indexes WHERE key = @key;

-- name: InsertIndex :execrows
INSERT INTO rag_indexes (key, repository, identity, stats, space, corpus)
VALUES (@key, @repository, @identity, @stats, @space, @corpus) ON CONFLICT DO NOTHING;

-- name: DeleteIndex :exec
DELETE FROM rag_indexes WHERE key = @key;

-- name: LockFiles :exec
SELECT pg_advisory_xact_lock(@key::bigint);

-- name: Files :many
SELECT * FROM rag_files WHERE hash = ANY(@hashes::bytea[]);

-- name: MissingFiles :many
SELECT wanted::bytea FROM unnest(@hashes::bytea[]) wanted WHERE NOT EXISTS (SELECT FROM rag_files WHERE hash = wanted);

-- name: InsertFiles :copyfrom
INSERT INTO rag_files (hash, text) VALUES ($1, $2);

-- name: LinkFiles :exec
INSERT INTO rag_index_files (key, hash) SELECT @key, unnest(@hashes::bytea[]);

-- name: DeleteUnusedFiles :exec
DELETE FROM rag_files f WHERE NOT EXISTS (SELECT FROM rag_index_files i WHERE i.hash = f.hash);
