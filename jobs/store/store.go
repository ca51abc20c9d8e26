// Package store keeps run state in Postgres. Its SQL is in queries/, from which
// sqlc generates the package db. Its types do not leave this package.
//
// Every change to a run or its trials is a [Tx], which locks the run's row
// first. So changes cannot deadlock, and a run's events are numbered in the
// order in which they commit.
package store

import (
	"context"
	"database/sql/driver"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"assay/artifacts"
	"assay/deploy/database"
	"assay/jobs/store/db"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Keys of advisory locks.
const (
	migrationLock int64 = 0x6173736179_01
	admissionLock int64 = 0x6173736179_02
	importLock    int64 = 0x6173736179_80
)

// ErrNotFound means that there is no such run, trial, campaign, archive or file.
var ErrNotFound = errors.New("not found")

// Store is the database.
type Store struct {
	Pool *pgxpool.Pool
	// Pooled is true behind a pooler such as PgBouncer, where nothing can LISTEN.
	Pooled   bool
	q        *db.Queries
	notifier *notifier
	totals   totalsCache
}

// Open connects to the database and brings its schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	pool, pooled, err := database.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := database.Exclusively(ctx, pool, migrationLock, func() error { return migrate(ctx, pool) }); err != nil {
		pool.Close()
		return nil, fmt.Errorf("prepare the database: %w", err)
	}
	return &Store{Pool: pool, Pooled: pooled, q: db.New(pool), notifier: startNotifier(pool, pooled)}, nil
}

func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	if err := database.Migrate(ctx, pool, migrations, goose.DefaultTablename); err != nil {
		return err
	}
	river, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = river.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// Close ends every connection.
func (s *Store) Close() {
	s.notifier.stop()
	s.Pool.Close()
}

// Away reports whether an error means that the database cannot be reached for
// now, as opposed to a refusal that would be the same next time.
func Away(err error) bool {
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		// It is shutting down, has crashed, is starting, or has too many connections.
		return slices.Contains([]string{"57P01", "57P02", "57P03", "53300"}, answer.Code) || database.PoolerAway(err)
	}
	return artifacts.Unreachable(err) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed)
}
