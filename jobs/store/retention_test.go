package store_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"assay/jobs/domain"
	"assay/jobs/store"
)

func (f fixture) requestArchive(run *domain.Run, content, queue string) *domain.Archive {
	a := domain.Archive{ID: newID(), SubjectID: run.ID, Status: domain.ArchiveQueued}
	return must(f.RequestArchive(f.t.Context(), a, []string{run.ID}, content, queue, func(pgx.Tx) error { return nil }))
}

func (f fixture) ageArchives() {
	f.exec("UPDATE archives SET alive_at = alive_at - interval '2 hours'")
}

func TestAnArchiveIsReusedUnlessItsContentChangedOrItsBuilderDied(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, _ := f.create(1)
	lost := f.requestArchive(run, "v1", "q")
	require.Equal(t, lost, f.requestArchive(run, "v1", "q"))
	require.Equal(t, "v1", must(f.ClaimArchive(ctx, lost.ID)))
	_, err := f.ClaimArchive(ctx, lost.ID)
	require.ErrorIs(t, err, store.ErrNotFound)
	require.Equal(t, lost.ID, f.requestArchive(run, "v1", "another queue").ID)
	f.ageArchives()
	lost = must(f.Archive(ctx, lost.ID))
	require.Equal(t, domain.ArchiveFailed, lost.Status)
	require.Contains(t, lost.Message, "its worker was lost")

	ready := f.requestArchive(run, "v1", "q")
	ready.Status, ready.Digest, ready.SHA256, ready.Size = domain.ArchiveReady, new("d"), new("s"), new(int64(7))
	require.NoError(t, f.SaveArchive(ctx, *ready))
	f.ageArchives()
	require.Equal(t, []*domain.Archive{lost, ready}, must(f.IdleArchives(ctx, time.Hour)))
	require.Equal(t, ready, f.requestArchive(run, "v1", "q"))
	require.Equal(t, []*domain.Archive{lost}, must(f.IdleArchives(ctx, time.Hour)))
	require.EqualValues(t, 7, must(f.ArchiveBytes(ctx)))

	next := f.requestArchive(run, "v2", "q")
	require.Equal(t, []*domain.Archive{lost}, must(f.SupersededArchives(ctx, *next, "v1")))
	require.ElementsMatch(t, []*domain.Archive{lost, ready}, must(f.SupersededArchives(ctx, *next, "v2")))
	require.NoError(t, f.DeleteArchive(ctx, lost.ID))
	require.ErrorIs(t, f.SaveArchive(ctx, *lost), store.ErrNotFound)
	require.ElementsMatch(t, []*domain.Archive{ready, next}, must(f.ArchivesOf(ctx, run.ID)))
}

func TestAnArchiveFailsWhateverBytesItsErrorHolds(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, _ := f.create(1)
	a := f.requestArchive(run, "v1", "q")
	a.Status, a.Message = domain.ArchiveFailed, "read caf\xe9\x00"
	require.NoError(t, f.SaveArchive(ctx, *a))
	require.Equal(t, "read caf\ufffd\ufffd", must(f.Archive(ctx, a.ID)).Message)
}

func TestEvidenceIsPrunedOnlyFromAnEndedRunThatNoArchiveNeeds(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, _ := f.create(1)
	f.create(1, func(verifying *domain.Run) {
		verifying.Settings.Origin, verifying.Settings.Request.Agent = domain.OriginRescore, "predictions"
	})
	measure := func(bytes int64) {
		sizes := must(f.EvidenceSizes(ctx))
		require.Len(t, sizes, 1)
		sizes[0].Bytes = &bytes
		require.NoError(t, f.SaveEvidenceSize(ctx, sizes[0]))
	}
	measure(5)
	require.Equal(t,
		[]*store.EvidenceSize{{RunID: run.ID, LastEvent: 1, Bytes: new(int64(5)), Benchmark: "toy", Agent: "noop"}},
		must(f.EvidenceSizes(ctx)))
	require.False(t, must(f.MarkPruned(ctx, run.ID, time.Hour)))

	f.setStatus(run, domain.RunCompleted)
	require.Nil(t, must(f.EvidenceSizes(ctx))[0].Bytes, "an event makes the measurement stale")
	f.requestArchive(run, "v1", "q")
	require.False(t, must(f.MarkPruned(ctx, run.ID, time.Hour)))
	f.ageArchives()
	require.True(t, must(f.MarkPruned(ctx, run.ID, time.Hour)))
	require.True(t, must(f.EvidenceSizes(ctx))[0].Pruned, "it is listed until its objects are gone")
	measure(0)
	require.Empty(t, must(f.EvidenceSizes(ctx)))
	require.NoError(t, f.SaveEvidenceSize(ctx, &store.EvidenceSize{RunID: newID(), Bytes: new(int64(1))}))
}
