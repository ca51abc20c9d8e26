package rag

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pgvector/pgvector-go"
)

// embedBatch is how many vectors are made and stored at once. A stopped search keeps the batches that it finished.
const embedBatch = 16

// squeeze puts a text on one line, and cuts it: indentation would use up a model's window.
func squeeze(text string, characters int) string {
	return cut(strings.Join(strings.Fields(text), " "), characters)
}

func cut(text string, characters int) string {
	for at := range text {
		characters--
		if characters < 0 {
			return text[:at]
		}
	}
	return text
}

// embed makes sure that each text has a vector. It returns their hashes, and how many it had to embed.
func (ix *Index) embed(ctx context.Context, texts []string, progress func(string)) ([][]byte, int, error) {
	db, space := ix.engine.pool, ix.Identity.space()
	var hashes [][]byte
	for _, text := range texts {
		hash := sha256.Sum256([]byte(text))
		hashes = append(hashes, hash[:])
	}
	rows, _ := db.Query(ctx, `SELECT min(n) - 1 FROM unnest($2::bytea[]) WITH ORDINALITY AS wanted (h, n)
		WHERE NOT EXISTS (SELECT FROM rag_embeddings WHERE space = $1 AND hash = h) GROUP BY h ORDER BY 1`, space,
		hashes)
	missing, err := pgx.CollectRows(rows, pgx.RowTo[int])
	if err != nil {
		return nil, 0, err
	}
	done, told := 0, time.Now()
	for part := range slices.Chunk(missing, embedBatch) {
		if time.Since(told) > 10*time.Second {
			progress(fmt.Sprintf("embedded %d of %d chunks", done, len(missing)))
			told = time.Now()
		}
		var inputs []string
		for _, i := range part {
			inputs = append(inputs, texts[i])
		}
		vectors, err := ix.models.Embed(ctx, inputs)
		if err != nil {
			return nil, 0, err
		}
		// A transaction for each, since two searches may insert the same rows in another order.
		for i, vector := range vectors {
			_, err := db.Exec(ctx, "INSERT INTO rag_embeddings VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", space,
				hashes[part[i]], pgvector.NewVector(vector))
			if err != nil {
				return nil, 0, fmt.Errorf("store a vector: %w", err)
			}
		}
		done += len(part)
	}
	return hashes, done, nil
}

// similarities returns the cosine of a query's vector with each chunk's.
func (ix *Index) similarities(ctx context.Context, query []byte, chunks [][]byte) ([]float64, error) {
	rows, _ := ix.engine.pool.Query(ctx, `SELECT 1 - (c.embedding <=> q.embedding)
		FROM unnest($3::bytea[]) WITH ORDINALITY AS pool (h, n)
		JOIN rag_embeddings c ON c.space = $1 AND c.hash = h
		JOIN rag_embeddings q ON q.space = $1 AND q.hash = $2 ORDER BY n`, ix.Identity.space(), query, chunks)
	scores, err := pgx.CollectRows(rows, pgx.RowTo[float64])
	if err == nil && len(scores) != len(chunks) {
		err = fmt.Errorf("%w: its vectors were deleted during the search", ErrNoIndex)
	}
	return scores, err
}
