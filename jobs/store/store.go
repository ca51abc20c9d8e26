// Package store keeps run state in Postgres.
//
// Every change to a run or its trials is a [Tx], which locks the run's row
// first. So changes cannot deadlock, and a run's events are numbered in the
// order in which they commit.
package store

import (
	"bytes"
	"context"
	"database/sql/driver"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"assay/artifacts"
	"assay/deploy/database"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Keys of advisory locks.
const (
	migrationLock int64 = 0x6173736179_01 + iota
	admissionLock
)

// ErrNotFound means that there is no such run or trial.
var ErrNotFound = errors.New("not found")

// Store is the database.
type Store struct {
	Pool *pgxpool.Pool
	// Pooled is true behind a pooler such as PgBouncer, where nothing can LISTEN.
	Pooled bool
	hub    *hub
	final  finalCounts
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
	return &Store{Pool: pool, Pooled: pooled, hub: newHub(pool, pooled)}, nil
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

// Close ends every connection.
func (s *Store) Close() {
	s.hub.close()
	s.Pool.Close()
}

func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files)
	if err != nil {
		return err
	}
	if current, known, err := provider.GetVersions(ctx); err != nil {
		return err
	} else if current > known {
		return fmt.Errorf("its schema is version %d, from a newer Assay, and this one knows %d; upgrade Assay",
			current, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	river, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = river.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// Baseline returns a cached baseline, or nil.
func (s *Store) Baseline(ctx context.Context, key string) (data []byte, err error) {
	err = s.Pool.QueryRow(ctx, "SELECT data FROM baselines WHERE key = $1", key).Scan(&data)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return data, err
}

// SaveBaseline caches a baseline.
func (s *Store) SaveBaseline(ctx context.Context, key string, data []byte) error {
	_, err := s.Pool.Exec(ctx,
		"INSERT INTO baselines (key, data) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET data = excluded.data",
		key, data)
	return err
}

// querier is the pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

func all[T any](ctx context.Context, q querier, sql string, args ...any) ([]*T, error) {
	rows, err := q.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByName[T])
}

// byID runs a query for the one row whose id is $1.
func byID[T any](ctx context.Context, q querier, noun, sql, id string) (*T, error) {
	if parsed, err := uuid.Parse(id); err == nil {
		found, err := all[T](ctx, q, sql, parsed)
		if err != nil {
			return nil, err
		} else if len(found) > 0 {
			return found[0], nil
		}
	}
	return nil, fmt.Errorf("%s %.100q: %w", noun, id, ErrNotFound)
}

// jsonb is a value on its way into a jsonb column.
type jsonb struct{ value any }

// MarshalJSON replaces NUL, which jsonb refuses and an agent's text may hold.
func (j jsonb) MarshalJSON() ([]byte, error) {
	data, err := json.Marshal(j.value)
	for i := 0; i < len(data); i++ {
		if data[i] == '\\' {
			i++
			if bytes.HasPrefix(data[i:], []byte("u0000")) {
				copy(data[i:], "ufffd")
			}
		}
	}
	return data, err
}
