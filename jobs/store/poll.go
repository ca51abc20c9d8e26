package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// PooledPoll is how often a process asks for news behind a pooler, which passes on no notifications.
const PooledPoll = 100 * time.Millisecond

// mark is the state of something that is watched. When a mark comes or goes, its key has news.
type mark struct{ Key, Version string }

// selectMarks covers what a user would notice being late. A row's xmin changes whenever the row does.
const selectMarks = `
	SELECT id::text, xmin::text FROM runs WHERE status IN ('queued', 'running')
	UNION ALL
	SELECT $1 || trial_id::text, id::text FROM questions WHERE NOT taken
	UNION ALL
	SELECT $1 || trial_id::text || '/answer', id::text FROM questions WHERE answer IS NOT NULL
	UNION ALL
	SELECT $1 || id::text || '/cancel', cancel FROM trials WHERE lease_expires_at IS NOT NULL AND cancel <> ''`

// poll stands in for [hub.listen], with one query for all of the process's watchers.
func (h *hub) poll(ctx context.Context, pool *pgxpool.Pool) {
	before := map[mark]bool{}
	for {
		rows, _ := pool.Query(ctx, selectMarks, asidePrefix) // the rows carry the error
		marks, err := pgx.CollectRows(rows, pgx.RowToStructByPos[mark])
		if err != nil {
			return
		}
		now := map[mark]bool{}
		for _, m := range marks {
			now[m] = true
			if !before[m] {
				h.wake(m.Key)
			}
		}
		for m := range before {
			if !now[m] {
				h.wake(m.Key)
			}
		}
		before = now
		select {
		case <-ctx.Done():
			return
		case <-time.After(PooledPoll):
		}
	}
}
