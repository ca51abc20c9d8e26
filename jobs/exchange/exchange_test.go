package exchange_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs"
	"assay/jobs/domain"
	"assay/jobs/exchange"
	"assay/jobs/jobstest"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

// export has a deployment build a run's archive, and returns it.
func export(t *testing.T, d *jobstest.Deployment, run *domain.Run, withoutSource bool) []byte {
	ctx := t.Context()
	a, err := d.Exporter.Request(ctx, run.ID, withoutSource)
	require.NoError(t, err)
	require.NoError(t, d.Exporter.Work(ctx, &river.Job[exchange.Args]{Args: exchange.Args{ArchiveID: a.ID}}))
	_, body, err := d.Exporter.Open(ctx, a.ID)
	require.NoError(t, err)
	defer body.Close()
	data, err := io.ReadAll(body)
	require.NoError(t, err)
	return data
}

func TestARunMovesToAnotherDeployment(t *testing.T) {
	home, ctx := jobstest.New(t), t.Context()
	run := home.Shell(jobstest.Edit, "c/*")
	// It is never started, and has a queue of its own, so only the test builds its archives.
	exporter := jobstest.New(t, func(o *jobs.Options) {
		o.Store, o.Objects, o.Private = home.Store, home.Objects, true
	})
	_, err := exporter.Exporter.Request(ctx, run.ID, false)
	require.ErrorIs(t, err, domain.ErrConflict, "the run has not ended")
	trials := home.Work().Await(run)
	whole, bare := export(t, exporter, run, false), export(t, exporter, run, true)
	other := jobstest.New(t).Work()

	t.Log("a damaged archive leaves nothing")
	_, err = other.Importer.Import(ctx, bytes.NewReader(whole[:len(whole)/2]))
	jobstest.RequireRefusal(t, err, "archive", "")

	t.Log("its patches are judged again without an import")
	started, err := other.Importer.Rejudge(ctx, bytes.NewReader(whole))
	require.NoError(t, err)
	require.True(t, *other.Await(started[0].Run)[0].Passed)
	started, err = other.Importer.Rejudge(ctx, bytes.NewReader(bare))
	require.NoError(t, err)
	require.Contains(t, started[0].Message, "no patches")

	t.Log("it is imported once, whole, and cannot be run")
	for _, alreadyHere := range []bool{false, true} {
		imported, err := other.Importer.Import(ctx, bytes.NewReader(whole))
		require.NoError(t, err)
		require.Equal(t, alreadyHere, imported.AlreadyHere)
	}
	require.Equal(t, trials, other.Trials(run))
	require.Contains(t, other.Artifact(trials[0], result.PatchFile), "+new")
	_, err = other.Submitter.Restart(ctx, run.ID)
	require.ErrorContains(t, err, "an imported run")
}
