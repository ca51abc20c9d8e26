package rag

import (
	"context"
	"embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"assay/deploy/database"
	"assay/rag/corpus"
	"assay/rag/db"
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
	migrate := func() error { return database.Migrate(ctx, e.pool, migrations, "rag_db_version") }
	if err := database.Exclusively(ctx, e.pool, migrationLock, migrate); err != nil {
		return fmt.Errorf("prepare the database for retrieval: %w", err)
	}
	e.migrated = true
	return nil
}

// List returns every index, the newest first.
func (e *Engine) List(ctx context.Context) ([]IndexInfo, error) { return e.infos(ctx, "") }

func (e *Engine) infos(ctx context.Context, prefix string) ([]IndexInfo, error) {
	if err := e.migrate(ctx); err != nil {
		return nil, err
	}
	rows, err := db.New(e.pool).Indexes(ctx, prefix)
	infos := make([]IndexInfo, len(rows))
	for i, row := range rows {
		infos[i] = IndexInfo{Key: row.Key, Repository: row.Repository, CreatedAt: row.CreatedAt}
		err = errors.Join(err, row.Identity.Decode(&infos[i].Identity), row.Stats.Decode(&infos[i].Stats))
	}
	return infos, err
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
		if err := db.New(tx).LockFiles(ctx, filesLock); err != nil {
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
		q := db.New(tx)
		added, err := q.InsertIndex(ctx, db.InsertIndexParams{
			Key:        id.Key(),
			Repository: repository,
			Identity:   database.JSONOf(id),
			Stats:      database.JSONOf(c.Stats),
			Space:      id.space(),
			Corpus:     data,
		})
		if err != nil || added == 0 {
			return err
		}
		missing, err := q.MissingFiles(ctx, hashes)
		if err != nil {
			return err
		}
		files := make([]db.InsertFilesParams, len(missing))
		for i, hash := range missing {
			files[i] = db.InsertFilesParams{Hash: hash, Text: byHash[string(hash)]}
		}
		if _, err := q.InsertFiles(ctx, files); err != nil {
			return err
		}
		return q.LinkFiles(ctx, db.LinkFilesParams{Key: id.Key(), Hashes: hashes})
	})
}

// Delete removes an index, and the text and the vectors that no other can use.
func (e *Engine) Delete(ctx context.Context, key string) error {
	info, err := e.Info(ctx, key)
	if err != nil {
		return err
	}
	return e.underFilesLock(ctx, func(tx pgx.Tx) error {
		batch := &database.Batch{Tx: tx}
		q := db.New(batch)
		return errors.Join(
			q.DeleteIndex(ctx, info.Key),
			q.DeleteUnusedFiles(ctx),
			q.DeleteUnusedEmbeddings(ctx, info.Identity.space()),
			batch.Send(ctx),
		)
	})
}

func (e *Engine) readCorpus(ctx context.Context, key string) (*corpus.Corpus, error) {
	data, err := db.New(e.pool).Corpus(ctx, key)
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
		rows, err := db.New(ix.engine.pool).Files(ctx, missing)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			ix.byHash[string(row.Hash)] = row.Text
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
