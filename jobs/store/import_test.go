package store_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/archive"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
	"assay/jobs/store/storetest"
)

func (f fixture) export(campaignID string) *archive.Archive {
	ctx := f.t.Context()
	source := archive.Source{
		Campaign: must(f.ArchivedCampaign(ctx, campaignID)),
		Trials:   func(id string, visit func(archive.Trial) error) error { return f.ArchivedTrials(ctx, id, visit) },
		Events:   func(id string, visit func(json.RawMessage) error) error { return f.ArchivedEvents(ctx, id, visit) },
	}
	for _, run := range must(f.CampaignRuns(ctx, campaignID)) {
		source.Runs = append(source.Runs, *must(f.ArchivedRun(ctx, run.ID)))
	}
	var zip bytes.Buffer
	must(archive.Write(&zip, source, archive.Options{Scratch: f.t.TempDir()}))
	return must(archive.Open(bytes.NewReader(zip.Bytes()), int64(zip.Len())))
}

func TestAnImportedCampaignExportsTheSameArchive(t *testing.T) {
	from, ctx := newFixture(t), t.Context()
	campaign := &domain.Campaign{Name: "c", BudgetUSD: new(2.5)}
	// More trials than one query exports.
	runs, trials := from.createCampaign(campaign, 51)
	require.NoError(t, from.Book(ctx, trials[0][0], spend(100)))
	from.exec(`UPDATE trials SET record = record || '{"status": "skipped", "facets": {"kind": "k"}, "later": 1e30}'`)
	for _, run := range runs {
		from.setStatus(run, domain.RunCompleted)
	}
	require.True(t, must(from.MarkPruned(ctx, runs[0].ID, 0)))
	a := from.export(campaign.ID)
	require.Equal(t, archive.Pruned, a.Runs[0].Evidence)

	to := fixture{storetest.New(t), t}
	require.NoError(t, to.Import(ctx, a, a.Runs[1:]))
	require.Error(t, to.Import(ctx, a, a.Runs), "the second is here already")
	_, err := to.Run(ctx, runs[0].ID)
	require.ErrorIs(t, err, store.ErrNotFound)
	require.NoError(t, to.Importing(ctx, func() error { return to.Import(ctx, a, a.Runs[:1]) }))

	require.Equal(t, a.Digest, to.export(campaign.ID).Digest)
	imported := must(to.Run(ctx, runs[0].ID))
	require.True(t, imported.Imported)
	require.NotNil(t, imported.PrunedAt)
	require.EqualValues(t, 2, imported.LastEvent)
	require.Empty(t, must(to.EvidenceSizes(ctx)), "retention leaves imported runs alone")
	require.Equal(t, []string{"kind"}, must(to.FacetNames(ctx, runIDs(runs))))

	var want, got []string
	for _, trial := range append(trials[0], trials[1]...) {
		want = append(want, trial.RunID+trial.ID)
	}
	require.NoError(t, to.EachRecord(ctx, runIDs(runs), func(run int, text string) error {
		var record result.Trial
		err := json.Unmarshal([]byte(text), &record)
		got = append(got, runs[run].ID+record.ID)
		return err
	}))
	require.Equal(t, want, got)
}
