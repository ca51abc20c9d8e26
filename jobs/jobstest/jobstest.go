// Package jobstest gives a test a deployment in its own process, on real Postgres, MinIO and bubblewrap.
// It has the benchmark toy, which is in testdata.
package jobstest

import (
	"embed"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/artifacts/result"
	"assay/deploy/local/localtest"
	"assay/deploy/toolchain/tooltest"
	"assay/jobs"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/jobs/store/storetest"
	"assay/plugins"
	"assay/plugins/slow"
)

//go:embed testdata/toy
var toy embed.FS

// Edit is a command that does any of toy's tasks.
const Edit = "echo new > note.txt"

// Main must be all of the package's TestMain.
func Main(m *testing.M) {
	sandbox.MaybeInit(plugins.Module)
	syscall.Umask(0o022)
	localtest.Main(m)
}

// Deployment is a service with the options that it was made from.
type Deployment struct {
	*jobs.Service
	jobs.Options
	t *testing.T
}

// New returns a deployment that takes requests. It does no work before [Deployment.Work].
func New(t *testing.T, changes ...func(*jobs.Options)) *Deployment {
	t.Helper()
	slow.Test(t)
	dropIns, data := t.TempDir(), t.TempDir()
	t.Cleanup(func() { require.NoError(t, sandbox.RemoveAll(data)) })
	files, err := fs.Sub(toy, "testdata")
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(filepath.Join(dropIns, "benchmarks"), files))
	opts := jobs.Options{
		Store: storetest.New(t), Objects: storetest.Objects(t), Roles: domain.Roles(), Timeout: time.Hour,
		Library: library.New(plugins.Load(dropIns), tooltest.Store(), sandboxtest.Runtime(t, sandbox.Bubblewrap),
			data),
		Limits: domain.Limits{
			PatchBytes: 1 << 20, TerminalBytes: 1 << 20, StageLogBytes: 1 << 20, StageSeconds: 3600,
		},
		Log:      slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
		Progress: func(string) {},
	}
	for _, change := range changes {
		change(&opts)
	}
	service, err := jobs.New(opts)
	require.NoError(t, err)
	return &Deployment{service, opts, t}
}

// Work plays the deployment's roles until the test ends.
func (d *Deployment) Work() *Deployment {
	ctx, done := d.t.Context(), make(chan error)
	require.NoError(d.t, d.Start(ctx))
	go func() { done <- d.Run(ctx) }()
	d.t.Cleanup(func() { require.NoError(d.t, <-done) })
	return d
}

// Shell queues a command on toy's matching tasks.
func (d *Deployment) Shell(command string, tasks ...string) *domain.Run {
	d.t.Helper()
	req := domain.RunRequest{Benchmark: "toy", Agent: "command", Command: command, Tasks: tasks}
	run, err := d.Submitter.Submit(d.t.Context(), req)
	require.NoError(d.t, err)
	return run
}

// Await follows a run to its end, and returns its trials.
func (d *Deployment) Await(run *domain.Run) []result.Trial {
	d.t.Helper()
	require.NoError(d.t, d.Results.Follow(d.t.Context(), run.ID, 0, func([]domain.Event) error { return nil }))
	return d.Trials(run)
}

// Trials returns a run's trials as they are.
func (d *Deployment) Trials(run *domain.Run) []result.Trial {
	d.t.Helper()
	trials, _, err := d.Results.Trials(d.t.Context(), run.ID, "", domain.MaxTrials)
	require.NoError(d.t, err)
	return trials
}

// Artifact reads one of a trial's files.
func (d *Deployment) Artifact(trial result.Trial, name string) string {
	d.t.Helper()
	_, body, err := d.Viewer.Artifact(d.t.Context(), trial.ID, name)
	require.NoError(d.t, err)
	defer body.Close()
	data, err := io.ReadAll(body)
	require.NoError(d.t, err)
	return string(data)
}

// RequireRefusal fails unless err refuses a field, with a text in its message.
func RequireRefusal(t *testing.T, err error, field, text string) {
	t.Helper()
	var refusal *domain.Refusal
	require.ErrorAs(t, err, &refusal)
	require.ErrorContains(t, err, text)
	require.Equal(t, field, refusal.Field, err)
}
