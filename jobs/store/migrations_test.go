package store_test

import (
	"database/sql"
	"os"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/deploy/local/localtest"
	"assay/jobs/store/storetest"
)

func TestAnUpgradeKeepsParkedFilesCheckpointsAndFaults(t *testing.T) {
	t.Parallel()
	ctx, url, id := t.Context(), localtest.Empty.Copy(t).URL(t), newID()
	old := must(sql.Open("pgx", url))
	defer old.Close()
	schema := must(goose.NewProvider(goose.DialectPostgres, old, os.DirFS("migrations")))

	// Schema 7 did not list a parked file in its trial's record.
	must(schema.UpTo(ctx, 7))
	for _, insert := range []string{
		`INSERT INTO runs (id, status, queue, settings, traceparent) VALUES ($1, 'stopped', 'shared', '{}', '')`,
		`INSERT INTO trials (id, run_id, position, task, record, phase, workers_lost)
			VALUES ($1, $1, 1, '{}', '{"status": "stopped", "artifactPrefix": "p/", "artifacts": []}', 'evaluate', 2)`,
		`INSERT INTO parked VALUES ($1, 'p/', 'log', 1, 'two'), ($1, 'p/', 'log', 0, 'one '), ($1, 'p/', 'a', 0, '')`,
	} {
		must(old.ExecContext(ctx, insert, id))
	}
	must(schema.UpTo(ctx, 10))
	must(old.ExecContext(ctx, `INSERT INTO parked (trial_id, prefix, name, part, data, draft)
		VALUES ($1, 'p/', 'growing', 0, 'x', true)`, id))

	f := fixture{storetest.Open(t, url), t}
	trial := must(f.Trial(ctx, id))
	require.Equal(t, 2, trial.Faults)
	require.Equal(t, []result.Artifact{artifact("a", ""), artifact("log", "one two")}, trial.Record.Artifacts)
	require.Equal(t, map[string]string{"a": "", "log": "one two"}, f.parked())
}
