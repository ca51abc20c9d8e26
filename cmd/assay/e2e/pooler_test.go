package e2e

import (
	"fmt"
	"net/http"
	"os"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"assay/deploy/database"
	"assay/deploy/local"
	"assay/deploy/loopback"
	"assay/jobs/store"
	"assay/openapi/client"
	"assay/rag/ragtest"
)

// pooled makes an empty database, and returns the URL of a PgBouncer before it.
func (c *cluster) pooled(name, settings string) string {
	_, err := c.database().Pool.Exec(c.t.Context(), "CREATE DATABASE "+name)
	require.NoError(c.t, err)
	return pgBouncer(c.t, c.postgres(), name, settings)
}

func (c *cluster) postgres() local.Endpoint {
	return parse[local.Endpoint](c.t, c.read("services/postgres/endpoint.json"))
}

// requireCleanSessions takes all of a pooler's sessions at once, and looks for what a client has left in them.
func requireCleanSessions(t *testing.T, url string, sessions int) {
	for range sessions {
		conn, err := pgx.Connect(t.Context(), url+"&default_query_exec_mode=simple_protocol")
		require.NoError(t, err)
		defer conn.Close(t.Context())
		tx, err := conn.Begin(t.Context())
		require.NoError(t, err)
		rows, _ := tx.Query(t.Context(), `SELECT 'statement ' || statement FROM pg_prepared_statements
			UNION ALL SELECT 'LISTEN ' || pg_listening_channels()
			UNION ALL SELECT 'SET ' || name FROM pg_settings WHERE source = 'session'
			UNION ALL SELECT 'lock ' || objid FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`)
		left, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		require.Empty(t, left)
	}
}

func TestAssayWorksBehindAPoolerInTransactionMode(t *testing.T) {
	c := newCluster(t)
	const sessions = 3
	// Debian's PgBouncer is older than max_prepared_statements. For a newer one, the variable can set it.
	url := c.pooled("pooled",
		fmt.Sprintf("default_pool_size = %d\n%s", sessions, os.Getenv("ASSAY_TEST_PGBOUNCER_INI")))
	c.shared = append(c.shared, "ASSAY_DATABASE_URL="+url, "ASSAY_S3_BUCKET=pooled")
	models := ragtest.Manager(t, ragtest.Options())
	require.NoError(t, models.Provision(t.Context(), ragtest.Profile(t, "light"), func(string) {}))
	models.Close()
	config := fmt.Sprintf("retrieval: {modelDir: %q}\n", models.Dir)
	api := c.host(config).serve("--role", "api,scheduler")
	worker := c.host(config).serve("--role", "agent,evaluator")

	run := api.submit(rename+"; echo halfway; "+waitForGo, 2, quick)
	first := api.trials(run)[0].ID
	api.terminal(first, "", "0", "halfway")
	worker.awaitFile("started")
	require.Contains(t, parse[client.Diff](t, api.get("/api/trials/"+first+"/diff")).Patch, "+def _sum_of")
	api.ok("runs", "skip", api.trials(run)[1].ID)
	worker.letGo()
	require.Equal(t, "judged skipped", statuses(api.finish(run)))

	searched := api.shell(searchOverMCP, "--setup", "s2_rag_ast", "--stages", quick)
	require.Equal(t, "conformant true", compliance(searched))
	require.Contains(t, api.artifact(searched, "retrieval/calls.jsonl"), "def checkout")
	api.expect(http.StatusNoContent, "DELETE", "/api/indexes/"+*searched.RetrievalIndexKey, "")

	archive, _ := api.export(run, "run.zip")
	api.ok("runs", "delete", run)
	require.False(t, parse[client.ImportedArchive](t, api.ok("import", archive, "--json")).AlreadyHere)
	require.Equal(t, "judged skipped", statuses(api.trials(run)))

	require.Regexp(t, `ok +database +.*behind a pooler`, worker.assay("doctor").stdout)
	require.NotRegexp(t, `"level":"(WARN|ERROR)"`, api.logs()+worker.logs())
	api.signal(syscall.SIGINT)
	worker.signal(syscall.SIGINT)
	requireCleanSessions(t, url, sessions)
}

func TestMoreProcessesThanAPoolerHasSessionsMigrateAtOnce(t *testing.T) {
	c := newCluster(t)
	url := c.pooled("fresh", "default_pool_size = 2")
	var group errgroup.Group
	for range 6 {
		group.Go(func() error {
			db, err := store.Open(t.Context(), url)
			if err == nil {
				db.Close()
			}
			return err
		})
	}
	require.NoError(t, group.Wait())

	db, err := store.Open(t.Context(), url)
	require.NoError(t, err)
	var limit string
	require.NoError(t, database.Transact(t.Context(), db.Pool, func(tx pgx.Tx) error {
		return tx.QueryRow(t.Context(), "SHOW idle_in_transaction_session_timeout").Scan(&limit)
	}))
	require.Equal(t, "15s", limit, "a frozen process must not keep its locks")
	db.Close()
	requireCleanSessions(t, url, 2)
	require.False(t, c.database().Pooled, "a direct connection keeps its notifications")
}

func TestAPoolerThatCannotServeAssayIsRefusedAndOneWithoutAServerIsAwaited(t *testing.T) {
	c := newCluster(t)
	usual := pgBouncer(t, c.postgres(), "postgres", "")
	for url, want := range map[string]string{
		pgBouncer(t, c.postgres(), "postgres", "pool_mode = statement"): "set the pooler's pool_mode to transaction",
		usual + "&search_path=other":                                    "take it out of the URL",
	} {
		h := c.host("")
		h.env = append(h.env, "ASSAY_DATABASE_URL="+url)
		h.refused(want, "serve", "--role", "scheduler")
	}

	nobody, err := loopback.Reserve(0)
	require.NoError(t, err)
	defer nobody.Close()
	gone := c.postgres()
	gone.Port = nobody.Number
	_, err = store.Open(t.Context(), pgBouncer(t, gone, "postgres", "client_login_timeout = 1")+"&connect_timeout=600")
	require.ErrorContains(t, err, "08P01")
	require.True(t, store.Away(err), err)
}
