package scheduler

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/lifecycle"
)

func TestRunFillsEachSlotThatComesFree(t *testing.T) {
	r := newRig(t, 3)
	r.Concurrency = 2
	r.addWorker()
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	defer running.Wait()
	defer cancel()

	r.await(func() bool { return r.trial(1).Leased })
	require.NoError(t, r.admit(ctx))
	require.False(t, r.trial(2).Leased)
	r.end(0, r.claim(0), result.Error)
	r.await(func() bool { return r.trial(2).Leased })
}

func TestARunSaysOnceWhatItWaitsFor(t *testing.T) {
	r := newRig(t, 1)
	for range 2 {
		require.NoError(t, r.explainWaits(t.Context()))
	}
	require.Equal(t, []string{"run queued", "progress Waiting for a worker with the role evaluator."}, r.log())

	r.reach(0, domain.PhaseBaseline)
	require.Empty(t, r.run().Message)
}

func TestLackingNamesWhatTheClosestWorkerLacks(t *testing.T) {
	offering := func(offers ...string) *domain.Worker {
		return &domain.Worker{Queue: domain.SharedQueue, Offers: offers}
	}
	needs := []string{"agent", "a", "b"}
	draining := offering(needs...)
	draining.Draining = true
	workers := []*domain.Worker{offering("agent"), offering("agent", "a"), offering("a", "b"), draining}
	require.Equal(t, []string{"agent", "b"}, Lacking(workers, needs))
	require.Nil(t, Lacking(append(workers, offering(needs...)), needs))
}

func TestALeaseIsTakenOnlyOnceItHasBeenSeenExpired(t *testing.T) {
	r := newRig(t, 1)
	r.reach(0, domain.PhaseAgent)
	r.expireLeases()
	seen, err := r.sweep(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, seen, 1)
	for e := range seen {
		seen[e] = time.Now().Add(time.Hour) // so that a slow machine cannot outlast the delay
	}
	_, err = r.sweep(t.Context(), seen)
	require.NoError(t, err)
	require.True(t, r.trial(0).Claimed)

	r.reapExpired()
	trial := r.trial(0)
	require.Equal(t, result.Queued, trial.Record.Status)
	require.Equal(t, result.ReasonWorkerLost, trial.Record.EarlierTries[0].Reason)
}

func TestAFinishedAgentOutlivesItsWorker(t *testing.T) {
	r := newRig(t, 1)
	job := r.reach(0, domain.PhaseAgent)
	job.Record.AgentExitCode = new(0)
	files := map[string]io.Reader{result.PatchFile: strings.NewReader("a patch")}
	require.NoError(t, r.Store.KeepFinished(t.Context(), job.Record, job.Epoch, files))
	r.expireLeases()
	r.reapExpired()

	trial := r.trial(0)
	require.Equal(t, domain.PhaseEvaluate, trial.Phase)
	require.Equal(t, 1, trial.Record.Try)
	require.Equal(t, new(0), trial.Record.AgentExitCode)
	parked, err := r.Store.Parked(t.Context(), trial.Record.ArtifactPrefix)
	require.NoError(t, err)
	require.Len(t, parked, 1)
	require.Equal(t, result.PatchFile, parked[0].Name)
}

func TestARunWhoseCommandHasGoneIsStopped(t *testing.T) {
	r := newRig(t, 1, func(run *domain.Run) { run.Queue = "private" })
	r.exec("UPDATE runs SET owner_expires_at = now() - interval '1 second'")
	r.reapExpired()
	require.Equal(t, domain.RunStopped, r.run().Status)
	require.Contains(t, r.run().Message, "ended without stopping it")
}

func TestStopWaitsForTheWorker(t *testing.T) {
	r := newRig(t, 2)
	job := r.reach(0, domain.PhaseAgent)
	var run *domain.Run
	var err error
	var stopping sync.WaitGroup
	stopping.Go(func() { run, err = r.Stop(t.Context(), r.runID) })
	r.await(func() bool { return r.trial(0).Cancel == result.Stopped })
	require.Equal(t, result.Stopped, r.trial(1).Record.Status)
	r.send(0, lifecycle.PhaseDone{Job: job})
	stopping.Wait()
	require.NoError(t, err)
	require.Equal(t, domain.RunStopped, run.Status)

	_, err = r.Resume(t.Context(), r.runID)
	require.NoError(t, err)
	require.Equal(t, result.Evaluating, r.trial(0).Record.Status, "its agent had finished")
	require.Equal(t, result.Queued, r.trial(1).Record.Status)
}

func TestTheCurrentTrialIsTheOneUnderWay(t *testing.T) {
	r, ctx := newRig(t, 2), t.Context()
	skipped, err := r.SkipCurrent(ctx, r.runID)
	require.NoError(t, err)
	require.Equal(t, r.ids[0], skipped.ID)
	require.Equal(t, result.Skipped, skipped.Status)

	job := r.reach(1, domain.PhaseEvaluate)
	back, err := r.Unskip(ctx, r.ids[0])
	require.NoError(t, err)
	require.Equal(t, result.Queued, back.Status)
	current, err := r.Current(ctx, r.runID)
	require.NoError(t, err)
	require.Equal(t, r.ids[1], current.ID)

	r.end(1, job, result.Judged)
	_, err = r.Skip(ctx, r.ids[0])
	require.NoError(t, err)
	_, err = r.SkipCurrent(ctx, r.runID)
	require.EqualError(t, err, "the run is completed, and has no trial left to skip")
}

func TestARunPausesWhateverBytesItsProviderSent(t *testing.T) {
	r := newRig(t, 2)
	job := r.reach(0, domain.PhaseAgent)
	lifecycle.MarkError(&job.Record, result.ReasonProviderFailed, "no\x00 cr\xe9dit", time.Now())
	r.send(0, lifecycle.PhaseDone{Job: job})

	require.Equal(t, domain.RunPaused, r.run().Status)
	require.Contains(t, r.run().Message, "It paused because no\ufffd cr\ufffddit")
	require.Equal(t, "no\ufffd cr\ufffddit", r.trial(0).Record.Message)
}
