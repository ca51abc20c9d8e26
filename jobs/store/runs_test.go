package store_test

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"assay/artifacts/report"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
	"assay/jobs/store/storetest"
)

func TestRunsAndTrialsReadAsTheyWereWritten(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	// So many that the table is analyzed.
	run, trials := f.create(200, func(run *domain.Run) { run.Traceparent, run.RestartOf = "span", new(newID()) })
	require.Equal(t, run, must(f.Run(ctx, strings.ToUpper(run.ID))))
	require.Equal(t, "span", run.Traceparent)
	require.NotNil(t, run.RestartOf)
	require.Equal(t, trials[3:5], must(f.Trials(ctx, run.ID, 3, 2)))

	trial := trials[0]
	trial.Phase, trial.Claimed, trial.Leased, trial.Epoch, trial.Faults = domain.PhaseAgent, true, true, 3, 2
	trial.Worker, trial.Cancel, trial.Record.Message = "w", result.Stopped, `a NUL `+"\x00"+`, and the text \u0000`
	f.save(trial)
	trial.Record.Message = `a NUL ` + "\ufffd" + `, and the text \u0000`
	require.Equal(t, trial, must(f.Trial(ctx, trial.ID)))

	f.update(run.ID, func(tx *store.Tx) error {
		tx.Emit(domain.Event{Type: domain.EventProgress})
		tx.Delete()
		return nil
	})
	for _, id := range []string{trial.ID, "no UUID"} {
		_, err := f.Trial(ctx, id)
		require.ErrorIs(t, err, store.ErrNotFound)
	}
}

func TestEventsHaveNoGapsAndAFailedChangeLeavesNothing(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, trials := f.create(1)
	var writers errgroup.Group
	for range 4 {
		writers.Go(func() error {
			return f.Update(ctx, run.ID, func(tx *store.Tx) error {
				tx.Emit(domain.Event{Type: domain.EventProgress})
				tx.Emit(domain.Event{Type: domain.EventProgress})
				return nil
			})
		})
	}
	require.NoError(t, writers.Wait())
	refused := errors.New("refused")
	require.ErrorIs(t, f.Update(ctx, run.ID, func(tx *store.Tx) error {
		tx.Run.Status = domain.RunCompleted
		tx.Emit(domain.Event{Type: domain.EventRun})
		tx.AfterCommit(func() { t.Error("nothing was committed") })
		trials[0].Record.Status = result.Judged
		return errors.Join(tx.Save(ctx, trials[0]), refused)
	}), refused)

	var ids []int64
	for _, e := range must(f.Events(ctx, run.ID, 1, 100)) {
		ids = append(ids, e.ID)
	}
	require.Equal(t, []int64{2, 3, 4, 5, 6, 7, 8, 9}, ids)
	require.Equal(t, []result.Status{result.Queued}, f.statuses(run))

	added, addedTrials := storetest.Run(1)
	require.Error(t, f.CreateAll(ctx, []*domain.Run{added, run}, [][]*domain.Trial{addedTrials, trials}))
	_, err := f.Run(ctx, added.ID)
	require.ErrorIs(t, err, store.ErrNotFound)
}

func TestRunsAreFilteredAndPaged(t *testing.T) {
	f := newFixture(t)
	own, _ := f.create(1, func(run *domain.Run) {
		run.Settings.Request = domain.RunRequest{Benchmark: "other", Agent: "own", Model: "Qwen-100%"}
	})
	f.setStatus(own, domain.RunPaused)
	campaign := &domain.Campaign{Name: "Two arms"}
	arms, _ := f.createCampaign(campaign, 1)
	for filter, want := range map[domain.RunFilter][]string{
		{}:                      {arms[1].ID, arms[0].ID, own.ID},
		{Status: "paused"}:      {own.ID},
		{Benchmark: "other"}:    {own.ID},
		{Agent: "own"}:          {own.ID},
		{Campaign: campaign.ID}: {arms[1].ID, arms[0].ID},
		{Search: "ARMS noop"}:   {arms[1].ID, arms[0].ID},
		{Search: "qwen %"}:      {own.ID},
		{Search: "qwen noop"}:   nil,
		{Search: "\x00"}:        nil,
		{Campaign: "no UUID"}:   nil,
	} {
		require.Equal(t, want, runIDs(must(f.Runs(t.Context(), filter, math.MaxInt64, 10))), "%+v", filter)
	}
	require.Equal(t, []string{arms[0].ID}, runIDs(must(f.Runs(t.Context(), domain.RunFilter{}, arms[1].Seq, 1))))
	require.Equal(t, runIDs(arms), runIDs(must(f.CampaignRuns(t.Context(), campaign.ID))))
	require.Equal(t, "Two arms", must(f.Campaigns(t.Context(), math.MaxInt64, 10))[0].Name)
}

func TestTotalsFollowARunThatWasResumed(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, trials := f.create(4)
	for _, trial := range trials[:2] {
		trial.Record.Status, trial.Record.Passed = result.Judged, new(true)
	}
	trials[0].Record.Verified = new(true)
	trials[1].Record.AlwaysOpen, trials[1].Record.ModelCalls = []string{"preserved"}, new(int64(1))
	trials[2].Record.Status, trials[2].Record.Try = result.Error, 2
	trials[3].Record.Status = result.Stopped
	f.save(trials...)
	f.setStatus(run, domain.RunStopped)
	totals := func() domain.Totals { return must(f.Totals(ctx, must(f.Run(ctx, run.ID))))[0] }
	want := domain.Counts{
		Planned: 4, Judged: 2, Error: 1, Stopped: 1, Passed: 2, Verified: 1, Unmeasured: 1, Retried: 1,
	}
	require.Equal(t, want, totals().Counts)
	require.Equal(t, domain.UnknownUsage{Tokens: 1, Cost: 1}, totals().Unknown)

	trials[3].Record.Status = result.Skipped
	f.save(trials[3])
	f.setStatus(run, domain.RunCompleted)
	want.Stopped, want.Skipped = 0, 1
	require.Equal(t, want, totals().Counts)
}

func TestTotalsHaveTheSoundRatesOfAComparison(t *testing.T) {
	f := newFixture(t)
	runs, trials := f.createCampaign(&domain.Campaign{}, 8)
	var rows report.Runs
	for run := range runs {
		// Four tasks twice each, of which the first two share a repository state.
		for i, trial := range trials[run] {
			r := &trial.Record
			r.PairKey, r.ClusterKey = strconv.Itoa(i/2), strconv.Itoa(max(1, i/2))
			r.Status, r.Verified = result.Judged, new(i < 3)
			if run == 1 && i >= 6 {
				r.Status, r.Verified, r.Facets = result.Skipped, nil, map[string]string{"audit": "unsound"}
			}
			rows.Add(r, nil)
		}
		f.save(trials[run]...)
	}
	require.Nil(t, must(f.Totals(t.Context(), runs[0]))[0].SoundRates, "only the other run knows")

	compared := must(report.Compare(rows, report.Options{})).Runs
	for i, totals := range must(f.Totals(t.Context(), runs...)) {
		sound := totals.SoundRates
		require.Equal(t, []int{1, 3, 6, 2},
			[]int{sound.UnsoundTasks, sound.Verified.Yes, sound.Verified.Of, sound.Verified.Clusters})
		require.Equal(t, compared[i].Sound.Reported.Verified, sound.Verified)
	}
}
