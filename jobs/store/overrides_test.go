package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/jobs/domain"
	"assay/jobs/store"
)

func TestAnOverrideIsReplacedOnlyAtTheRevisionThatWasRead(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	value := "default"
	none := must(f.RevisedOverride(ctx, "key", &value))
	require.Equal(t, "default", value)
	require.ErrorIs(t, f.SetOverride(ctx, "key", "lost", new("0123456789abcdef")), store.ErrStale)
	require.NoError(t, f.SetOverride(ctx, "key", "first", &none))
	require.ErrorIs(t, f.SetOverride(ctx, "key", "lost", &none), store.ErrStale)

	first := must(f.RevisedOverride(ctx, "key", &value))
	require.Equal(t, "first", value)
	require.NoError(t, f.SetOverride(ctx, "key", "second", &first))
	require.ErrorIs(t, f.SetOverride(ctx, "key", "lost", &first), store.ErrStale)
	require.NoError(t, f.SetOverride(ctx, "key", "forced", nil))
	require.NoError(t, f.Override(ctx, "key", &value))
	require.Equal(t, "forced", value)

	f.exec(`UPDATE overrides SET value = '{"formatVersion": 2, "value": {}}'`)
	require.ErrorContains(t, f.Override(ctx, "key", &value), "from a newer Assay")
}

func TestBaselinesAndAuditsAreReplacedAndOutliveTheirRun(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	require.Nil(t, must(f.Baseline(ctx, "key")))
	audit := domain.Audit{TaskKey: "task", Agent: "noop"}
	for _, version := range []string{"old", "new"} {
		require.NoError(t, f.SaveBaseline(ctx, "key", []byte(version)))
		run, _ := f.create(1)
		audit.Fingerprint, audit.Finding.Message = version, version
		f.update(run.ID, func(tx *store.Tx) error {
			tx.Delete()
			return tx.SaveAudit(ctx, "toy", audit)
		})
	}
	require.Equal(t, "new", string(must(f.Baseline(ctx, "key"))))
	require.Equal(t, []*domain.Audit{&audit}, must(f.Audits(ctx, "toy")))
	require.Empty(t, must(f.Audits(ctx, "other")))
}
