-- name: MissingEmbeddings :many
-- For each hash without a vector, the position of its first occurrence, from 0.
SELECT (min(wanted.n) - 1)::integer FROM unnest(@hashes::bytea[]) WITH ORDINALITY AS wanted (h, n)
WHERE NOT EXISTS (SELECT FROM rag_embeddings WHERE space = @space AND hash = wanted.h)
GROUP BY wanted.h ORDER BY 1;

-- name: InsertEmbedding :exec
INSERT INTO rag_embeddings (space, hash, embedding) VALUES (@space, @hash, @embedding) ON CONFLICT DO NOTHING;

-- name: Similarities :many
SELECT (1 - (c.embedding <=> q.embedding))::float8
FROM unnest(@chunks::bytea[]) WITH ORDINALITY AS pool (h, n)
JOIN rag_embeddings c ON c.space = @space AND c.hash = pool.h
JOIN rag_embeddings q ON q.space = @space AND q.hash = @query
ORDER BY pool.n;

-- name: DeleteUnusedEmbeddings :exec
DELETE FROM rag_embeddings e WHERE e.space = @space AND NOT EXISTS (SELECT FROM rag_indexes i WHERE i.space = @space);
