package rag

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"assay/deploy/database"
	"assay/rag/corpus"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Keys of advisory locks.
const (
	migrationLock int64 = 0x726167_01 + iota
	// filesLock keeps a deletion from taking files that a new index is about to share.
	filesLock
)

// migrate brings the tables up to date, the first time that they are needed.
func (e *Engine) migrate(ctx context.Context) error {
	e.migrating.Lock()
	defer e.migrating.Unlock()
	if e.migrated {
		return nil
	}
	err := database.Exclusively(ctx, e.pool, migrationLock, func() error { return e.applyMigrations(ctx) })
	e.migrated = err == nil
	return err
}

func (e *Engine) applyMigrations(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(e.pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName("rag_db_version"))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("prepare the retrieval tables: %w", err)
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		err = fmt.Errorf("the retrieval tables are version %d, from a newer Assay, and this one knows %d; "+
			"upgrade Assay", current, known)
	}
	return err
}

// List returns every index, the newest first.
func (e *Engine) List(ctx context.Context) ([]IndexInfo, error) { return e.infos(ctx, "") }

func (e *Engine) infos(ctx context.Context, prefix string) ([]IndexInfo, error) {
	if err := e.migrate(ctx); err != nil {
		return nil, err
	}
	rows, _ := e.pool.Query(ctx, `SELECT key, repository, identity, stats, created_at FROM rag_indexes
		WHERE starts_with(key, $1) ORDER BY created_at DESC, key`, prefix) // the rows carry the error
	return pgx.CollectRows(rows, pgx.RowToStructByName[IndexInfo])
}

// Info returns the index with a key, or with at least its first eight digits.
func (e *Engine) Info(ctx context.Context, key string) (IndexInfo, error) {
	if keyPattern.MatchString(key) {
		if found, err := e.infos(ctx, key); err != nil {
			return IndexInfo{}, err
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	return IndexInfo{}, fmt.Errorf("%w: %.100q", ErrNoIndex, key)
}

func (e *Engine) underFilesLock(ctx context.Context, change func(pgx.Tx) error) error {
	return database.Transact(ctx, e.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", filesLock); err != nil {
			return err
		}
		return change(tx)
	})
}

// save stores all of an index, or nothing.
func (e *Engine) save(
	ctx context.Context, repository string, id IndexIdentity, c *corpus.Corpus, texts []string,
) error {
	data, err := c.Encode()
	if err != nil {
		return err
	}
	var hashes [][]byte
	byHash := map[string]string{}
	for i, f := range c.Files {
		if _, seen := byHash[string(f.Hash)]; !seen {
			hashes, byHash[string(f.Hash)] = append(hashes, f.Hash), texts[i]
		}
	}
	return e.underFilesLock(ctx, func(tx pgx.Tx) error {
		added, err := tx.Exec(ctx,
			`INSERT INTO rag_indexes (key, repository, identity, stats, space, corpus) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT DO NOTHING`, id.Key(), repository, id, c.Stats, id.space(), data)
		if err != nil || added.RowsAffected() == 0 {
			return err
		}
		rows, _ := tx.Query(ctx,
			"SELECT h FROM unnest($1::bytea[]) h WHERE NOT EXISTS (SELECT FROM rag_files WHERE hash = h)", hashes)
		missing, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
		if err != nil {
			return err
		}
		_, err = tx.CopyFrom(ctx, pgx.Identifier{"rag_files"}, []string{"hash", "text"},
			pgx.CopyFromSlice(len(missing), func(i int) ([]any, error) {
				return []any{missing[i], byHash[string(missing[i])]}, nil
			}))
		if err == nil {
			_, err = tx.Exec(ctx, "INSERT INTO rag_index_files SELECT $1, unnest($2::bytea[])", id.Key(), hashes)
		}
		return err
	})
}

// Delete removes an index, and the text and the vectors that no other can use.
func (e *Engine) Delete(ctx context.Context, key string) error {
	info, err := e.Info(ctx, key)
	if err != nil {
		return err
	}
	return e.underFilesLock(ctx, func(tx pgx.Tx) error {
		batch := &pgx.Batch{}
		batch.Queue("DELETE FROM rag_indexes WHERE key = $1", info.Key)
		batch.Queue("DELETE FROM rag_files f WHERE NOT EXISTS (SELECT FROM rag_index_files WHERE hash = f.hash)")
		batch.Queue("DELETE FROM rag_embeddings WHERE space = $1 AND NOT EXISTS (SELECT FROM rag_indexes "+
			"WHERE space = $1)", info.Identity.space())
		return tx.SendBatch(ctx, batch).Close()
	})
}

func (e *Engine) readCorpus(ctx context.Context, key string) (*corpus.Corpus, error) {
	var data []byte
	err := e.pool.QueryRow(ctx, "SELECT corpus FROM rag_indexes WHERE key = $1", key).Scan(&data)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, fmt.Errorf("%w: %s", ErrNoIndex, key)
	} else if err != nil {
		return nil, err
	}
	return corpus.Decode(data)
}

// texts returns the text of files, by their numbers. It reads each from the database once.
func (ix *Index) texts(ctx context.Context, files []int) (map[int]string, error) {
	ix.reading.Lock()
	defer ix.reading.Unlock()
	var missing [][]byte
	for _, f := range files {
		if _, known := ix.byHash[string(ix.corpus.Files[f].Hash)]; !known {
			missing = append(missing, ix.corpus.Files[f].Hash)
		}
	}
	if len(missing) > 0 {
		var hash []byte
		var text string
		rows, _ := ix.engine.pool.Query(ctx, "SELECT hash, text FROM rag_files WHERE hash = ANY($1)", missing)
		if _, err := pgx.ForEachRow(rows, []any{&hash, &text},
			func() error { ix.byHash[string(hash)] = text; return nil }); err != nil {
			return nil, err
		}
	}
	texts := map[int]string{}
	for _, f := range files {
		var known bool
		if texts[f], known = ix.byHash[string(ix.corpus.Files[f].Hash)]; !known {
			return nil, fmt.Errorf("%w: %s has been deleted", ErrNoIndex, ix.Key)
		}
	}
	return texts, nil
}
