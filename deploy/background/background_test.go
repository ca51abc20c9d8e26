package background

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestATaskIsSharedAndOutlastsWhoeverWaitsForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tasks := New()
		defer tasks.Close()
		runs := 0
		download := func(ctx context.Context, progress func(string)) error {
			runs++
			time.Sleep(time.Minute)
			progress("half")
			time.Sleep(time.Minute)
			return ctx.Err()
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, tasks.Start("a", "starting", download).Wait(impatient, func(string) {}),
			context.DeadlineExceeded)

		var reports []string
		report := func(text string) { reports = append(reports, text) }
		require.NoError(t, tasks.Start("a", "again", download).Wait(t.Context(), report))
		require.Equal(t, []string{"starting", "half"}, reports)
		require.Equal(t, 1, runs)
	})
}

func TestAFailureShowsUntilTheNextTryEnds(t *testing.T) {
	tasks, failure := New(), errors.New("no network")
	fail := func(context.Context, func(string)) error { return failure }
	require.ErrorIs(t, tasks.Start("a", "first", fail).Wait(t.Context(), func(string) {}), failure)

	tasks.Start("a", "second", func(ctx context.Context, _ func(string)) error { <-ctx.Done(); return nil })
	progress, err := tasks.Status("a")
	require.Equal(t, "second", progress)
	require.ErrorIs(t, err, failure)
	_, err = tasks.Status("b")
	require.NoError(t, err)

	tasks.Close()
	progress, err = tasks.Status("a")
	require.Empty(t, progress)
	require.NoError(t, err)
}

func TestOnlyALargeDownloadGetsABarAndOnlyWhenItGrows(t *testing.T) {
	var lines []string
	report := Meter("pulling", func(text string) { lines = append(lines, text) })
	report(5, 10)
	report(5, -1)
	for _, done := range []int64{0, 1, 50e6, 51e6, 200e6} {
		report(done, 100e6)
	}
	require.Equal(t, []string{
		"pulling [....................]   0% of 100 MB",
		"pulling [##########..........]  50% of 100 MB",
		"pulling [####################] 100% of 100 MB",
	}, lines)
	require.True(t, IsBar(lines[0]))
	require.False(t, IsBar("pulling"))
}
