package scheduler

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/jobs/store"
	"assay/jobs/store/storetest"
)

// everyState has a trial in each combination of the fields that a bulk effect could select by.
func everyState() (all []domain.Trial) {
	for _, status := range []result.Status{
		result.Queued, result.Running, result.Evaluating, result.Judged, result.Error, result.Skipped, result.Stopped,
	} {
		for _, phase := range []domain.Phase{domain.PhaseBaseline, domain.PhaseAgent, domain.PhaseEvaluate} {
			for _, t := range []domain.Trial{{}, {Leased: true}, {Leased: true, Claimed: true}} {
				for try := range 2 {
					t.Phase, t.Epoch, t.Record = phase, 7, result.Trial{Status: status, Try: try}
					t.Record.Message, t.Record.FinishedAt = "before", new(time.Unix(1, 0).UTC())
					all = append(all, t)
				}
			}
		}
	}
	return all
}

func TestBulkEffectsDoWhatLifecycleDefines(t *testing.T) {
	r := newRig(t, 0)
	ctx, states, now := t.Context(), everyState(), time.Unix(2, 123456789).UTC()
	create := func(t *testing.T) (runID string) {
		run, trials := storetest.Run(len(states))
		require.NoError(t, r.Store.Create(ctx, run, trials))
		require.NoError(t, r.Store.Update(ctx, run.ID, func(tx *store.Tx) error {
			for i, state := range states {
				state.ID = trials[i].ID
				if err := tx.Save(ctx, &state); err != nil {
					return err
				}
			}
			return nil
		}))
		return run.ID
	}
	read := func(t *testing.T, runID string) []*domain.Trial {
		trials, err := r.Store.Trials(ctx, runID, 0, len(states))
		require.NoError(t, err)
		require.Len(t, trials, len(states))
		return trials
	}
	bystander := create(t)
	untouched := read(t, bystander)

	for _, effect := range []lifecycle.Effect{
		lifecycle.StopWaiting{}, lifecycle.StopUnpaid{}, lifecycle.Reopen{}, lifecycle.Reopen{Agents: true},
	} {
		t.Run(fmt.Sprintf("%T%v", effect, effect), func(t *testing.T) {
			runID := create(t)
			want := read(t, runID)
			var wantBegun []*domain.Trial
			for _, trial := range want {
				switch e := effect.(type) {
				case lifecycle.StopWaiting:
					*trial = e.Apply(*trial, now)
				case lifecycle.StopUnpaid:
					*trial = e.Apply(*trial, now)
				case lifecycle.Reopen:
					after, begun := e.Apply(*trial)
					*trial = after
					if begun {
						wantBegun = append(wantBegun, trial)
					}
				}
			}

			var answer lifecycle.Event
			require.NoError(t, r.Store.Update(ctx, runID, func(tx *store.Tx) (err error) {
				answer, err = r.execute(ctx, tx, lifecycle.State{Now: now}, effect)
				return err
			}))
			require.Equal(t, want, read(t, runID))
			reopened, _ := answer.(lifecycle.Reopened)
			require.ElementsMatch(t, wantBegun, reopened.Begun)
			require.Equal(t, untouched, read(t, bystander))
		})
	}
}

func TestEachPhaseIsAJobInItsWorkersQueue(t *testing.T) {
	r := newRig(t, 1)
	r.end(0, r.reach(0, domain.PhaseEvaluate), result.Judged)

	require.Equal(t, []string{"trials-w 1", "trials-w 2", "trials-w 3"},
		r.column("SELECT queue || ' ' || (args ->> 'epoch') FROM river_job ORDER BY id"))
	require.Equal(t,
		[]string{"run queued", "run running", "trial running", "trial evaluating", "trial judged", "run completed"},
		r.log())
	require.False(t, r.trial(0).Leased)
	require.NotNil(t, r.run().FinishedAt)
}

func TestARejectedEventChangesNothing(t *testing.T) {
	r := newRig(t, 1)
	job := r.reach(0, domain.PhaseAgent)
	run, trial := r.run(), r.trial(0)

	job.Epoch--
	require.ErrorIs(t, r.Send(t.Context(), r.runID, r.ids[0], lifecycle.PhaseDone{Job: job}), store.ErrLeaseLost)
	_, err := r.Unskip(t.Context(), r.ids[0])
	require.ErrorIs(t, err, domain.ErrConflict)
	require.Equal(t, run, r.run())
	require.Equal(t, trial, r.trial(0))
}

func TestAFailedTrialWaitsBeforeItsNextTry(t *testing.T) {
	r := newRig(t, 1)
	job := r.reach(0, domain.PhaseBaseline)
	before := r.column("SELECT now()::text")[0]
	r.send(0, lifecycle.Failed{Job: job, Reason: result.ReasonPlatformError, Message: "It broke."})

	require.Equal(t, result.Queued, r.trial(0).Record.Status)
	require.Equal(t, []string{"true"},
		r.column("SELECT (not_before >= '"+before+"'::timestamptz + interval '1 second')::text FROM trials"))
}

func TestAnAuditsTrialStoresItsFinding(t *testing.T) {
	r := newRig(t, 1, func(run *domain.Run) { run.Settings.Origin = domain.OriginAudit })
	job := r.reach(0, domain.PhaseEvaluate)
	job.Record.Benchmark, job.Record.Passed = "toy", new(false)
	r.end(0, job, result.Judged)

	audits, err := r.Store.Audits(t.Context(), "toy")
	require.NoError(t, err)
	require.Len(t, audits, 1)
	require.Equal(t, new(false), audits[0].Finding.Passed)
}

func TestThreeFailedRequestsPauseARun(t *testing.T) {
	r := newRig(t, 4)
	for i := range 3 {
		job := r.reach(i, domain.PhaseBaseline)
		job.Record.Reason = new(result.ReasonRequestFailed)
		r.end(i, job, result.Error)
	}
	require.NoError(t, r.admit(t.Context()))
	require.Equal(t, domain.RunPaused, r.run().Status)
	require.False(t, r.trial(3).Leased)

	run, err := r.Resume(t.Context(), r.runID)
	require.NoError(t, err)
	require.Equal(t, domain.RunQueued, run.Status)
	require.Equal(t, 2, r.reach(0, domain.PhaseBaseline).Record.Try)
}

func TestASpentBudgetStopsARun(t *testing.T) {
	for _, status := range []result.Status{result.Judged, result.Stopped} {
		t.Run("after a trial that is "+string(status), func(t *testing.T) {
			r := newRig(t, 2, func(run *domain.Run) {
				run.Settings.Request.Budget = &domain.Budget{RunTokens: new(int64(10))}
			})
			job := r.reach(0, domain.PhaseAgent)
			require.NoError(t, r.Store.Book(t.Context(), r.trial(0), domain.Spend{SpentTokens: 10}))
			r.end(0, job, status)
			require.NoError(t, r.admit(t.Context()))

			require.Equal(t, domain.RunStopped, r.run().Status)
			require.Equal(t, "The run's budget is spent.", r.run().Message)
			require.Equal(t, result.Stopped, r.trial(1).Record.Status)
			_, err := r.Resume(t.Context(), r.runID)
			require.EqualError(t, err, "the run's budget is spent")
		})
	}
}
