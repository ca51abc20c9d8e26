package rag

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pgvector/pgvector-go"

	"assay/rag/db"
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
	q, space := db.New(ix.engine.pool), ix.Identity.space()
	var hashes [][]byte
	for _, text := range texts {
		hash := sha256.Sum256([]byte(text))
		hashes = append(hashes, hash[:])
	}
	missing, err := q.MissingEmbeddings(ctx, db.MissingEmbeddingsParams{Space: space, Hashes: hashes})
	if err != nil {
		return nil, 0, err
	}
	done, reported := 0, time.Now()
	for part := range slices.Chunk(missing, embedBatch) {
		if time.Since(reported) > 10*time.Second {
			progress(fmt.Sprintf("embedded %d of %d chunks", done, len(missing)))
			reported = time.Now()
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
			err := q.InsertEmbedding(ctx, db.InsertEmbeddingParams{
				Space: space, Hash: hashes[part[i]], Embedding: new(pgvector.NewVector(vector)),
			})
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
	scores, err := db.New(ix.engine.pool).Similarities(ctx, db.SimilaritiesParams{
		Space: ix.Identity.space(), Query: query, Chunks: chunks,
	})
	if err == nil && len(scores) != len(chunks) {
		err = fmt.Errorf("%w: its vectors were deleted during the search", ErrNoIndex)
	}
	return scores, err
}
