package results_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/report"
	"assay/jobs/domain"
	"assay/jobs/jobstest"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

func TestPagesFollowOneAnother(t *testing.T) {
	d, ctx := jobstest.New(t), t.Context()
	older, newer := d.Shell("true"), d.Shell("true")
	runs, next, err := d.Results.List(ctx, domain.RunFilter{}, "", 1)
	require.NoError(t, err)
	require.Equal(t, []string{newer.ID}, domain.RunIDs(runs))
	runs, next, err = d.Results.List(ctx, domain.RunFilter{}, *next, 1)
	require.NoError(t, err)
	require.Equal(t, []string{older.ID}, domain.RunIDs(runs))
	require.Nil(t, next)

	_, next, err = d.Results.Trials(ctx, older.ID, "", 4)
	require.NoError(t, err)
	trials, _, err := d.Results.Trials(ctx, older.ID, *next, 4)
	require.NoError(t, err)
	require.Len(t, trials, 1)
	require.Equal(t, "c/lazy", trials[0].TaskKey)
	_, _, err = d.Results.Trials(ctx, older.ID, "x", 4)
	jobstest.RequireRefusal(t, err, "cursor", "not a cursor")
}

func TestAFollowerGetsEveryEventAfterTheOneThatItNames(t *testing.T) {
	d := jobstest.New(t).Work()
	var events []domain.Event
	err := d.Results.Follow(t.Context(), d.Shell(jobstest.Edit, "c/*").ID, 1, func(more []domain.Event) error {
		events = append(events, more...)
		return nil
	})
	require.NoError(t, err)
	for i, e := range events {
		require.EqualValues(t, i+2, e.ID)
	}
	require.Equal(t, "completed", events[len(events)-1].Status)
}

func TestARunThatIsNamedTwiceCountsOnce(t *testing.T) {
	d, ctx := jobstest.New(t).Work(), t.Context()
	busy, idle := d.Shell(jobstest.Edit, "c/*"), d.Shell("true", "c/*")
	d.Await(idle)
	ids := []string{busy.ID, idle.ID, busy.ID}
	comparison, err := d.Results.Compare(ctx, ids, report.Options{})
	require.NoError(t, err)
	require.Len(t, comparison.Runs, 2)

	write, err := d.Results.CSV(ctx, ids)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, write(&text))
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	require.NoError(t, err)
	passed := slices.Index(rows[0], "passed")
	require.Len(t, rows, 3)
	require.Equal(t, []string{"true", "false"}, []string{rows[1][passed], rows[2][passed]})
}
