package settings_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/jobs/domain"
	"assay/jobs/jobstest"
	"assay/jobs/settings"
	"assay/plugins/sdk"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

func TestAnOverrideReachesLaterRunsUntilItIsReset(t *testing.T) {
	d, ctx := jobstest.New(t), t.Context()
	prompt := func() string {
		trial, err := d.Store.Trial(ctx, d.Trials(d.Shell("true", "c/*"))[0].ID)
		require.NoError(t, err)
		return trial.Task.Prompt
	}
	read, err := d.Settings.BenchmarkSettings(ctx, "toy")
	require.NoError(t, err)
	override := settings.Override{Prompt: new("Please:\r\n{{.Instruction}}")}
	_, err = d.Settings.OverrideBenchmark(ctx, "toy", override, &read.Revision)
	require.NoError(t, err)
	require.Contains(t, prompt(), "Please:\nAlter.")

	_, err = d.Settings.OverrideBenchmark(ctx, "toy", settings.Override{}, &read.Revision)
	require.ErrorIs(t, err, domain.ErrConflict, "that revision is out of date")
	_, err = d.Settings.OverrideBenchmark(ctx, "toy", settings.Override{}, nil)
	require.NoError(t, err)
	require.NotContains(t, prompt(), "Please")
}

func TestAnOverrideThatWouldSpoilARunIsRefused(t *testing.T) {
	d := jobstest.New(t)
	for _, c := range []struct {
		field, text string
		override    settings.Override
	}{
		{"prompt", "blank", settings.Override{Prompt: new("\ufeff ")}},
		{"prompt", "for the task a/lazy", settings.Override{Prompt: new("{{if false}}x{{end}}")}},
		{"passed", "nope", settings.Override{Passed: new("nope")}},
		{"options", "no stage", settings.Override{Options: map[string]sdk.Options{"nope": {"a": 1}}}},
	} {
		_, err := d.Settings.OverrideBenchmark(t.Context(), "toy", c.override, nil)
		jobstest.RequireRefusal(t, err, c.field, c.text)
	}
}

func TestACapThatWouldDeleteEvidenceNeedsConsent(t *testing.T) {
	d, ctx := jobstest.New(t).Work(), t.Context()
	run := d.Shell(jobstest.Edit, "c/*")
	d.Await(run)
	tiny := settings.PreferenceOverrides{RetentionBytes: new(int64(1))}
	_, err := d.Settings.SetPreferences(ctx, tiny, nil, nil)
	require.ErrorIs(t, err, domain.ErrConflict)
	require.ErrorContains(t, err, run.ID)

	layers, err := d.Settings.SetPreferences(ctx, tiny, nil, []string{run.ID})
	require.NoError(t, err)
	require.Equal(t, settings.Preferences{TimeoutSeconds: 3600, Repeats: 1, RetentionBytes: 1}, layers.Effective)
}
