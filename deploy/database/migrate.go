package database

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// Migrate applies what is new in the folder migrations of files, and keeps the version in table.
// It refuses a schema that is newer than those files. Call it within [Exclusively].
func Migrate(ctx context.Context, pool *pgxpool.Pool, files fs.FS, table string) error {
	folder, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, folder, goose.WithTableName(table))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	} else if current > known {
		return fmt.Errorf("its schema is version %d, from a newer Assay, and this one knows %d; upgrade Assay",
			current, known)
	}
	_, err = provider.Up(ctx)
	return err
}
