package database

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// copyMarker notes which connections have run COPY, so that they are closed and
// not used again. pgx sends the rows without waiting for the server's go-ahead,
// and some versions of PgBouncer then never return that session to their pool.
type copyMarker struct{}

const copiedKey = "assay.copied"

func hasNotCopied(conn *pgx.Conn) bool { return conn.PgConn().CustomData()[copiedKey] == nil }

func (copyMarker) TraceCopyFromEnd(_ context.Context, conn *pgx.Conn, _ pgx.TraceCopyFromEndData) {
	conn.PgConn().CustomData()[copiedKey] = true
}

func (copyMarker) TraceCopyFromStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceCopyFromStartData) context.Context {
	return ctx
}

func (copyMarker) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (copyMarker) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
