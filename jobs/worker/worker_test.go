package worker

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/artifacts/result"
	"assay/deploy/local/localtest"
	"assay/deploy/toolchain/tooltest"
	"assay/jobs/domain"
	"assay/jobs/evidence"
	"assay/jobs/library"
	"assay/jobs/lifecycle"
	"assay/jobs/scheduler"
	"assay/jobs/store"
	"assay/jobs/store/storetest"
	"assay/plugins"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func TestMain(m *testing.M) {
	sandbox.MaybeInit(plugins.Module)
	syscall.Umask(0o022)
	localtest.Main(m)
}

const manifest = `apiVersion: 1
version: "1"
description: One file.
benchmark:
  stages: [{metric: workspace_changed}]
  performed: workspace_changed
  repositories: {shop: {source: {path: repo}}}
  tasks: [{key: shop/edit, repository: shop, instruction: Edit the file.}]
`

// The agents are shell commands.
const (
	edits = "echo edited >> shop.txt"
	hangs = "echo started; sleep 1000"
)

// rig is a worker on real services and a real sandbox, with one admitted trial. The test hands it the jobs.
type rig struct {
	*Worker
	t              *testing.T
	runID, trialID string
}

func newRig(t *testing.T, command string, changes ...func(*domain.Trial)) *rig {
	slow.Test(t)
	t.Parallel()
	home := t.TempDir()
	t.Cleanup(func() { require.NoError(t, sandbox.RemoveAll(home)) })
	toy := filepath.Join(home, "plugins", string(sdk.KindBenchmark), "toy")
	require.NoError(t, os.MkdirAll(filepath.Join(toy, "repo"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(toy, "plugin.yaml"), []byte(manifest), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(toy, "repo", "shop.txt"), []byte("a shop\n"), 0o644))
	catalog := plugins.Load(filepath.Join(home, "plugins"))
	plugin, err := catalog.Get(sdk.KindBenchmark, "toy")
	require.NoError(t, err)

	db, objects, log := storetest.New(t), storetest.Objects(t), slog.New(slog.NewTextHandler(t.Output(), nil))
	jobs, err := river.NewClient(riverpgxv5.New(db.Pool), &river.Config{})
	require.NoError(t, err)
	runtime := sandboxtest.Runtime(t, sandbox.Bubblewrap)
	w := &Worker{
		Store: db, Objects: objects, Log: log,
		Evidence:  &evidence.Keeper{Store: db, Objects: objects, Log: log},
		Scheduler: &scheduler.Scheduler{Store: db, Jobs: jobs, Log: log},
		Library:   library.New(catalog, tooltest.Store(), runtime, filepath.Join(home, "data")),
	}

	run, trials := storetest.Run(1)
	s, trial, benchmark := &run.Settings, trials[0], plugin.Benchmark
	s.Request.Agent, s.Request.Command, s.Request.Setup, s.Request.TimeoutSeconds = "command", command, "s1", new(1000)
	s.Stages, s.Rules = benchmark.Stages, library.Rules(benchmark)
	s.Limits = domain.Limits{PatchBytes: 1 << 20, TerminalBytes: 1 << 20, StageLogBytes: 1 << 20, StageSeconds: 1000}
	trial.Task = domain.Task{Task: benchmark.Tasks[0], Repository: benchmark.Repositories["shop"], Prompt: "Edit."}
	trial.Record.Benchmark, trial.Record.Agent = "toy", "command"
	trial.Record = domain.Unstarted(trial.Record, *s)
	for _, change := range changes {
		change(trial)
	}
	require.NoError(t, db.Create(t.Context(), run, trials))
	require.NoError(t, db.Announce(t.Context(), storetest.Worker("w", run), false))
	// It stays alive however slow the test is.
	_, err = db.Pool.Exec(t.Context(), "UPDATE workers SET seen_at = now() + interval '1 day'")
	require.NoError(t, err)

	r := &rig{Worker: w, t: t, runID: run.ID, trialID: trial.ID}
	r.send(lifecycle.Admit{Concurrency: 1})
	return r
}

func (r *rig) send(event lifecycle.Event) {
	require.NoError(r.t, r.Scheduler.Send(r.t.Context(), r.runID, r.trialID, event))
}

func (r *rig) trial() *domain.Trial {
	t, err := r.Store.Trial(r.t.Context(), r.trialID)
	require.NoError(r.t, err)
	return t
}

func (r *rig) nextJob() *river.Job[scheduler.PhaseArgs] {
	args := scheduler.PhaseArgs{RunID: r.runID, TrialID: r.trialID, Epoch: r.trial().Epoch}
	return &river.Job[scheduler.PhaseArgs]{Args: args}
}

func (r *rig) work(jobs int) {
	for range jobs {
		require.NoError(r.t, r.Work(r.t.Context(), r.nextJob()))
	}
}

// startAgent does the baseline, and returns once the agent has printed something. wait returns when its job has.
func (r *rig) startAgent(ctx context.Context) (wait func()) {
	r.work(1)
	job, ended := r.nextJob(), make(chan error, 1)
	go func() { ended <- r.Work(ctx, job) }()

	terminal := store.ParkedFile{
		TrialID: r.trialID, Prefix: r.trial().Record.ArtifactPrefix, Name: result.PartialPrefix + result.TerminalFile,
	}
	watcher := r.Store.Watch(r.runID)
	defer watcher.Close()
	for watcher.Wait(ctx) {
		require.Empty(r.t, ended, "the job ended too soon")
		if _, _, size, _ := r.Store.ReadCheckpoint(ctx, terminal, 0, 1); size >= int64(len("started")) {
			break
		}
	}
	return func() { require.NoError(r.t, <-ended) }
}

func (r *rig) read(prefix, name string) string {
	body, err := r.Objects.Get(r.t.Context(), prefix, name)
	require.NoError(r.t, err)
	defer body.Close()
	data, err := io.ReadAll(body)
	require.NoError(r.t, err)
	return string(data)
}

func TestThreeJobsTakeATrialToItsVerdict(t *testing.T) {
	r := newRig(t, edits)
	r.work(1)
	agent := r.nextJob()
	r.work(1)
	waiting := r.trial()
	require.NoError(t, r.Work(t.Context(), agent))
	require.Equal(t, waiting, r.trial(), "a job that is delivered again does nothing")
	r.work(1)

	record := r.trial().Record
	require.Equal(t, result.Judged, record.Status, record.Message)
	require.Equal(t, new(true), record.Performed)
	require.Contains(t, r.read(record.ArtifactPrefix, result.PatchFile), "+edited")
	var stored result.Trial
	require.NoError(t, json.Unmarshal([]byte(r.read(record.ArtifactPrefix, result.ResultFile)), &stored))
	require.Equal(t, record.Judgement, stored.Judgement)
	parked, err := r.Store.Parked(t.Context(), "")
	require.NoError(t, err)
	require.Empty(t, parked)
	require.False(t, r.Busy())
}

func TestASecondEvaluationHasAPrefixOfItsOwn(t *testing.T) {
	r := newRig(t, edits)
	r.work(2)
	first := r.trial()
	r.send(lifecycle.Claim{Epoch: first.Epoch})
	r.send(lifecycle.LeaseExpired{Epoch: first.Epoch})
	r.send(lifecycle.Admit{Concurrency: 1})
	r.work(1)

	record := r.trial().Record
	require.Equal(t, new(true), record.Performed, record.Message)
	require.NotEqual(t, first.Record.ArtifactPrefix, record.ArtifactPrefix)
	require.Contains(t, r.read(record.ArtifactPrefix, result.PatchFile), "+edited")
}

func TestASkippedAgentKeepsItsEvidence(t *testing.T) {
	r := newRig(t, hangs)
	wait := r.startAgent(t.Context())
	r.send(lifecycle.Skip{})
	wait()

	record := r.trial().Record
	require.Equal(t, result.Skipped, record.Status)
	require.Contains(t, r.read(record.ArtifactPrefix, result.TerminalFile), "started")
}

func TestAShutdownQueuesTheTrialAgain(t *testing.T) {
	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	r := newRig(t, hangs)
	wait := r.startAgent(ctx)
	shutDown()
	wait()

	trial := r.trial()
	require.Equal(t, result.Queued, trial.Record.Status)
	require.Zero(t, trial.Faults)
	earlier := trial.Record.EarlierTries[0]
	require.Equal(t, "shutdown", earlier.Reason)
	require.Contains(t, r.read(earlier.ArtifactPrefix, result.TerminalFile), "started")
}

func TestAWorkerThatLostItsLeaseEndsItsAgentAndChangesNothing(t *testing.T) {
	r := newRig(t, hangs)
	wait := r.startAgent(t.Context())
	r.send(lifecycle.LeaseExpired{Epoch: r.trial().Epoch})
	reaped := r.trial()
	wait()
	require.Equal(t, reaped, r.trial())
}

// A late commit deals with its checkpoints before it learns that it is late.
func TestALateCommitLeavesTheNextTrysWorkAlone(t *testing.T) {
	r, ctx := newRig(t, edits), t.Context()
	late, err := r.claim(ctx, r.nextJob().Args)
	require.NoError(t, err)
	late.checkpointed, late.uploaded = true, true
	r.send(lifecycle.LeaseExpired{Epoch: late.trial.Epoch})
	r.send(lifecycle.Admit{Concurrency: 1})
	next, err := r.claim(ctx, r.nextJob().Args)
	require.NoError(t, err)
	file := next.parkedFile(result.PartialPrefix + result.TerminalFile)
	require.NoError(t, r.Store.AddCheckpoint(ctx, file, next.trial.Epoch, 0, []byte("kept")))

	require.ErrorIs(t, late.commit(ctx, phaseDone), store.ErrLeaseLost)
	data, _, _, err := r.Store.ReadCheckpoint(ctx, file, 0, 10)
	require.NoError(t, err)
	require.Equal(t, "kept", string(data))
}

func TestARepositoryThatCannotBeProvisionedIsAnError(t *testing.T) {
	r := newRig(t, edits, func(t *domain.Trial) { t.Task.Repository.Source.Path = "gone" })
	r.work(1)
	record := r.trial().Record
	require.Equal(t, result.Error, record.Status)
	require.Equal(t, new(result.ReasonProvisionFailed), record.Reason)
}
