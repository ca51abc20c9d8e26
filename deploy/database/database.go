// Package database connects to PostgreSQL, directly or through a pooler.
//
// A pooler in transaction mode, such as PgBouncer, lends a server's session
// for one transaction at a time. So nothing may be left in a session: no named
// statement, setting, lock or LISTEN. It would be missing from the next
// transaction, and turn up in another client's.
package database

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	connectLimit = 10 * time.Second
	// idleLimit ends the transaction of a frozen process, whose locks would hold up the others.
	idleLimit = "idle_in_transaction_session_timeout = '15s'"
	// protocolViolation is the code that PgBouncer gives to all errors of its own.
	protocolViolation = "08P01"
)

// Connect opens a pool, and reports whether a pooler is in front of the server.
func Connect(ctx context.Context, url string) (pool *pgxpool.Pool, pooled bool, err error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, false, fmt.Errorf("read the database URL: %w", err)
	}
	config.MaxConns = max(config.MaxConns, 12)
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectLimit
	}
	if pooled, err = isPooled(ctx, config.ConnConfig); err != nil {
		return nil, false, fmt.Errorf("connect to the database: %w%s", err, poolerAdvice(err))
	}
	if pooled {
		// The one mode that names no statement and still learns the parameters' types from the server.
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		config.ConnConfig.Tracer, config.AfterRelease = copyMarker{}, hasNotCopied
	} else {
		// For the transactions that libraries begin.
		config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, "SET "+idleLimit)
			return err
		}
	}
	pool, err = pgxpool.NewWithConfig(ctx, config)
	return pool, pooled, err
}

// isPooled compares the process id from the handshake with the backend's. They
// differ behind a pooler, which has no backend for the client yet and invents an id.
func isPooled(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	// A pooler lets a client in and then keeps it waiting, while the server is down.
	ctx, cancel := context.WithTimeout(ctx, config.ConnectTimeout)
	defer cancel()
	var pid int64
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&pid)
	})
	return pid != int64(conn.PgConn().PID()), err
}

func poolerAdvice(err error) string {
	switch {
	case poolerSaid(err, "statement pooling mode"):
		return "; Assay needs transactions, so set the pooler's pool_mode to transaction or session"
	case poolerSaid(err, "unsupported startup parameter", "unsupported options startup parameter"):
		return "; the pooler does not pass that on, so take it out of the URL, and use ALTER ROLE ... SET for a setting"
	}
	return ""
}

// PoolerAway reports whether a pooler has no server or no room for now.
func PoolerAway(err error) bool {
	return poolerSaid(err, "cannot connect to server", "server login has been failing", "server conn crashed",
		"shutting down", "client_login_timeout", "query_wait_timeout", "no more connections allowed",
		"client connections exceeded")
}

func poolerSaid(err error, phrases ...string) bool {
	answer, ok := errors.AsType[*pgconn.PgError](err)
	for _, phrase := range phrases {
		if ok && answer.Code == protocolViolation && strings.Contains(answer.Message, phrase) {
			return true
		}
	}
	return false
}
