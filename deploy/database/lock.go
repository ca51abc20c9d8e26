package database

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const lockPoll = 50 * time.Millisecond

// Exclusively calls f while no other process holds the advisory lock with this
// key. The lock belongs to a transaction that stays open beside f's own, so it
// ends with this process, even behind a pooler.
func Exclusively(ctx context.Context, pool *pgxpool.Pool, key int64, f func() error) error {
	config := pool.Config().ConnConfig
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	tx, err := awaitLock(ctx, conn, key)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // closing the connection ends it too

	second, cancel := context.WithTimeout(ctx, max(config.ConnectTimeout, connectLimit))
	defer cancel()
	if err := pool.Ping(second); err != nil {
		return fmt.Errorf("get a second connection, for which a pooler needs a pool size of 2 or more: %w", err)
	}
	return f()
}

// awaitLock holds no session while it waits. Waiters could otherwise take all
// that a pooler has, and leave the lock's holder none to work with.
func awaitLock(ctx context.Context, conn *pgx.Conn, key int64) (pgx.Tx, error) {
	// Hosted servers end idle transactions by default.
	const begin = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0"
	for {
		tx, err := conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
		if err != nil {
			return nil, err
		}
		var locked bool
		// The simple protocol leaves no portal open, whose snapshot would hold up vacuuming.
		row := tx.QueryRow(ctx, "SELECT pg_try_advisory_xact_lock($1::bigint)", pgx.QueryExecModeSimpleProtocol, key)
		if err := row.Scan(&locked); err != nil || locked {
			return tx, err
		}
		if err := tx.Rollback(ctx); err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPoll):
		}
	}
}
