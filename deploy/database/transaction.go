package database

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Transact runs body in a transaction, which the server ends if this process freezes.
func Transact(ctx context.Context, pool *pgxpool.Pool, body func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL " + idleLimit}, body)
}

// Batch is a transaction whose Exec only queues a statement, until Send. It lets
// different queries share a round trip: sqlc's own batches repeat a single query.
type Batch struct {
	pgx.Tx
	queued pgx.Batch
}

// Exec queues a statement. Its error comes from Send.
func (b *Batch) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	b.queued.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}

// Send runs the queued statements in order.
func (b *Batch) Send(ctx context.Context) error { return b.SendBatch(ctx, &b.queued).Close() }
