package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

func TestTrialsAreStoppedAndReopenedInBulk(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, trials := f.create(5)
	judged, claimed, assigned, paid := trials[0], trials[1], trials[2], trials[3]
	judged.Record.Status = result.Judged
	claimed.Record.Status, claimed.Record.Try, claimed.Leased, claimed.Claimed = result.Running, 1, true, true
	assigned.Record.Status, assigned.Record.Try, assigned.Leased = result.Running, 1, true
	paid.Record.Try, paid.Phase = 1, domain.PhaseEvaluate
	f.save(trials...)
	const done, running, queued, stopped = result.Judged, result.Running, result.Queued, result.Stopped

	f.update(run.ID, func(tx *store.Tx) error { return tx.StopUnpaid(ctx, time.Now()) })
	require.Equal(t, []result.Status{done, running, running, queued, stopped}, f.statuses(run))
	f.update(run.ID, func(tx *store.Tx) error { return tx.StopWaiting(ctx, time.Now()) })
	require.Equal(t, []result.Status{done, running, stopped, stopped, stopped}, f.statuses(run))
	fenced := must(f.Trial(ctx, assigned.ID))
	require.Equal(t, assigned.Epoch+1, fenced.Epoch)
	require.False(t, fenced.Leased)

	f.update(run.ID, func(tx *store.Tx) error {
		require.Equal(t, []*domain.Trial{claimed}, must(tx.Leased(ctx)))
		require.Equal(t, claimed, must(tx.FirstOpen(ctx)))
		require.Equal(t, []*domain.Trial{judged}, must(tx.LatestEnded(ctx, 5)))
		withoutAgents := must(tx.Reopen(ctx, false))
		require.Len(t, withoutAgents, 1)
		require.Equal(t, paid.ID, withoutAgents[0].ID)
		require.Len(t, must(tx.Reopen(ctx, true)), 2)
		return nil
	})
	require.Equal(t, []result.Status{done, running, stopped, stopped, queued}, f.statuses(run))
}
