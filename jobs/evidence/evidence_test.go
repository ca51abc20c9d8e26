package evidence_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts"
	"assay/jobs/domain"
	"assay/jobs/jobstest"
	"assay/jobs/store"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

func storedBytes(t *testing.T, d *jobstest.Deployment, run *domain.Run) int64 {
	size, err := d.Objects.Size(t.Context(), artifacts.RunPrefix(run.ID))
	require.NoError(t, err)
	return size
}

func TestAParkedFileIsUploadedWhenItIsRead(t *testing.T) {
	d, ctx := jobstest.New(t), t.Context()
	run := d.Shell("true", "c/*")
	file := store.ParkedFile{TrialID: d.Trials(run)[0].ID, Prefix: artifacts.RunPrefix(run.ID), Name: "log"}
	a, err := d.Store.Park(ctx, file, strings.NewReader("text"))
	require.NoError(t, err)

	target := filepath.Join(t.TempDir(), "log")
	download := func() error { return d.Objects.Download(ctx, file.Prefix, a, target) }
	require.ErrorIs(t, download(), fs.ErrNotExist)
	require.NoError(t, d.Evidence.Read(ctx, file.Prefix, download))
	parked, err := d.Store.Parked(ctx, "")
	require.NoError(t, err)
	require.Empty(t, parked)
}

func TestPruningSparesTheLastRunAndEveryRow(t *testing.T) {
	d, ctx := jobstest.New(t).Work(), t.Context()
	older, last := d.Shell(jobstest.Edit, "c/*"), d.Shell(jobstest.Edit, "c/*")
	d.Await(last)
	both := storedBytes(t, d, older) + storedBytes(t, d, last)
	require.NoError(t, d.Evidence.Prune(ctx, both))
	require.NotZero(t, storedBytes(t, d, older), "it is within the cap")

	loss, err := d.Evidence.LossUnder(ctx, 1)
	require.NoError(t, err)
	require.Equal(t, both, loss.Bytes)
	require.NoError(t, d.Evidence.Prune(ctx, 1))
	require.Zero(t, storedBytes(t, d, older))
	require.NotZero(t, storedBytes(t, d, last))
	require.True(t, *d.Trials(older)[0].Passed)
}

func TestOnlyAnEndedRunIsDeletedAndItsFilesGoWithIt(t *testing.T) {
	d, ctx := jobstest.New(t), t.Context()
	run := d.Shell(jobstest.Edit, "c/*")
	require.ErrorIs(t, d.Evidence.DeleteRun(ctx, run.ID), domain.ErrConflict)
	d.Work().Await(run)
	require.NotZero(t, storedBytes(t, d, run))
	require.NoError(t, d.Evidence.DeleteRun(ctx, run.ID))
	require.Zero(t, storedBytes(t, d, run))
	require.ErrorIs(t, d.Evidence.DeleteRun(ctx, run.ID), store.ErrNotFound)
}
