package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
	"assay/jobs/store/storetest"
)

// admit leases trials until none is admitted, and returns their ids.
func (f fixture) admit(queue string, slots int) (ids []string) {
	lease := func(tx *store.Tx, t *domain.Trial) error {
		ids = append(ids, t.ID)
		t.Leased, t.Record.Status, t.Record.Provenance.Concurrency = true, result.Running, slots
		return tx.Save(f.t.Context(), t)
	}
	for admitted := true; admitted; {
		admitted = must(f.Admit(f.t.Context(), queue, slots, lease))
	}
	return ids
}

func private(run *domain.Run) { run.Queue = "private" }

func TestOlderRunsGoFirstAndACampaignsRunsTakeTurns(t *testing.T) {
	f := newFixture(t)
	paused, _ := f.create(1)
	f.setStatus(paused, domain.RunPaused)
	_, first := f.create(2)
	_, arms := f.createCampaign(&domain.Campaign{}, 2)
	run, last := f.create(1)
	f.create(1, private)
	f.announce(storetest.Worker("w", run))
	require.Equal(t,
		[]string{first[0].ID, first[1].ID, arms[0][0].ID, arms[1][0].ID, arms[0][1].ID, arms[1][1].ID, last[0].ID},
		f.admit(domain.SharedQueue, 100))
}

func TestSlotsAreSharedByAllSchedulersAndQueues(t *testing.T) {
	f := newFixture(t)
	run, trials := f.create(8)
	f.create(1, private)
	f.announce(storetest.Worker("w", run))
	f.announce(domain.Worker{ID: "command", Queue: "private", Offers: []string{}})
	var schedulers errgroup.Group
	for range 4 {
		schedulers.Go(func() error {
			f.admit(domain.SharedQueue, 3)
			return nil
		})
	}
	require.NoError(t, schedulers.Wait())
	waiting, active, err := f.Depth(t.Context())
	require.NoError(t, err)
	require.Equal(t, []int64{6, 3}, []int64{waiting, active})
	require.Empty(t, f.admit("private", 3))
	require.Empty(t, f.admit(domain.SharedQueue, 5), "the trials under way have recorded a limit of 3")

	trials[0].Record.Status = result.Judged
	f.save(trials[0])
	require.Len(t, f.admit("private", 3), 1, "its own worker takes a private run, whatever it offers")
}

func TestATrialWaitsForLiveWorkersForAllThatItHasLeftToDo(t *testing.T) {
	f := newFixture(t)
	run, trials := f.create(2)
	requireUnserved := func(why string) {
		t.Helper()
		require.Empty(t, f.admit(domain.SharedQueue, 9), why)
		require.Equal(t, []string{run.ID}, runIDs(must(f.Unserved(t.Context()))), why)
	}
	offering := func(id, role string) domain.Worker {
		return domain.Worker{ID: id, Queue: domain.SharedQueue, Offers: run.Settings.Needs(role)}
	}
	f.announce(offering("agent", domain.OfferAgent))
	requireUnserved("no evaluator")
	f.announce(offering("evaluator", domain.OfferEvaluator))
	f.silence("agent", "11 seconds")
	requireUnserved("the agent's worker is dead")
	draining := offering("draining", domain.OfferAgent)
	draining.Draining = true
	f.announce(draining)
	requireUnserved("the other is draining")

	trials[0].Phase = domain.PhaseEvaluate
	f.save(trials[0])
	require.Empty(t, must(f.Unserved(t.Context())))
	require.Equal(t, []string{trials[0].ID}, f.admit(domain.SharedQueue, 9))
}

func TestADelayHoldsBackOnlyItsOwnRun(t *testing.T) {
	f := newFixture(t)
	run, delayed := f.create(2)
	_, other := f.create(1)
	f.announce(storetest.Worker("w", run))
	f.update(run.ID, func(tx *store.Tx) error { return tx.Delay(t.Context(), delayed[0], time.Hour) })
	require.Equal(t, []string{other[0].ID}, f.admit(domain.SharedQueue, 9))
	f.exec("UPDATE trials SET not_before = not_before - interval '1 hour'")
	require.Equal(t, []string{delayed[0].ID, delayed[1].ID}, f.admit(domain.SharedQueue, 9))
}

func TestOnlyThePresentEpochRenewsALease(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, trials := f.create(1)
	trial := trials[0]
	_, err := f.Renew(ctx, trial.ID, 0)
	require.ErrorIs(t, err, store.ErrLeaseLost, "it has no lease")

	trial.Leased, trial.Claimed, trial.Epoch, trial.Cancel = true, true, 2, result.Skipped
	f.save(trial)
	f.exec("UPDATE trials SET lease_expires_at = now() - interval '1 second'")
	_, err = f.Renew(ctx, trial.ID, 1)
	require.ErrorIs(t, err, store.ErrLeaseLost)
	require.Equal(t, []*store.Expiry{{RunID: run.ID, TrialID: trial.ID, Epoch: 2}}, must(f.Expired(ctx)))
	require.False(t, must(f.Busy(ctx, run.ID)))

	require.Equal(t, result.Skipped, must(f.Renew(ctx, trial.ID, 2)))
	require.Empty(t, must(f.Expired(ctx)))
	require.True(t, must(f.Busy(ctx, run.ID)))
}

func TestAnUnclaimedJobExpiresWithItsWorkerAndAPrivateRunWithItsCommand(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, trials := f.create(1, private)
	trial := trials[0]
	f.announce(storetest.Worker("w", run))
	trial.Leased, trial.Worker = true, "w"
	f.save(trial)
	require.Empty(t, must(f.Expired(ctx)))
	f.silence("w", "11 seconds")
	require.Equal(t, []*store.Expiry{{RunID: run.ID, TrialID: trial.ID}}, must(f.Expired(ctx)))

	trial.Claimed = true
	f.save(trial)
	const expire = "UPDATE runs SET owner_expires_at = now() - interval '1 second'"
	f.exec(expire)
	require.Equal(t, []*store.Expiry{{RunID: run.ID}}, must(f.Expired(ctx)))
	require.NoError(t, f.RenewOwner(ctx, run.Queue))
	require.Empty(t, must(f.Expired(ctx)))

	f.exec(expire)
	f.update(run.ID, func(tx *store.Tx) error {
		tx.Run.StopRequested = true
		return nil
	})
	require.Empty(t, must(f.Expired(ctx)), "a run that is stopping is left alone until its leases expire")
}

func TestTheLeastBusyWorkerIsPickedAndThenTheTrialsLast(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, trials := f.create(2)
	pick := func() (id string) {
		f.update(run.ID, func(tx *store.Tx) (err error) {
			id, err = tx.PickWorker(ctx, trials[0], domain.OfferAgent)
			return err
		})
		return id
	}
	f.announce(domain.Worker{ID: "0", Queue: domain.SharedQueue, Offers: run.Settings.Needs(domain.OfferEvaluator)})
	require.Empty(t, pick())
	f.announce(storetest.Worker("a", run))
	f.announce(storetest.Worker("b", run))
	require.Equal(t, "a", pick())
	trials[0].Leased, trials[0].Worker = true, "b"
	f.save(trials[0])
	require.Equal(t, "b", pick())
	trials[1].Leased, trials[1].Worker = true, "b"
	f.save(trials[1])
	require.Equal(t, "a", pick())
	f.silence("a", "4 seconds")
	require.Equal(t, "b", pick())

	f.silence("a", "2 hours")
	require.ElementsMatch(t, []string{"0", "a"}, must(f.Retire(ctx, "0")))
	workers := must(f.Workers(ctx))
	require.Len(t, workers, 1)
	require.Equal(t, 2, workers[0].Trials)
}
