package submit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/jobs"
	"assay/jobs/domain"
	"assay/jobs/jobstest"
	"assay/jobs/library"
	"assay/jobs/settings"
	"assay/jobs/store"
	"assay/plugins"
)

// commands returns a maker of commands' own servers, which share a home that has the benchmark shop.
func commands(t *testing.T) func() *jobstest.Deployment {
	data := t.TempDir()
	t.Cleanup(func() { require.NoError(t, sandbox.RemoveAll(data)) })
	home := jobstest.New(t, func(o *jobs.Options) {
		o.Library, o.Private = library.New(plugins.Load("testdata"), o.Library.Tools, o.Library.Runtime, data), true
	}).Options
	return func() *jobstest.Deployment { return jobstest.New(t, func(o *jobs.Options) { *o = home }) }
}

func audit(t *testing.T, d *jobstest.Deployment, keep bool) []*domain.Run {
	t.Helper()
	runs, err := d.Submitter.Audit(t.Context(), "shop", nil, keep)
	require.NoError(t, err)
	return runs
}

func TestAnInterruptedAuditGoesOn(t *testing.T) {
	command, ctx := commands(t), t.Context()
	// The first command is killed before it does anything. Only its first run is then taken up and finished.
	first := audit(t, command(), false)
	d := command().Work()
	_, err := d.Scheduler.Resume(ctx, first[0].ID)
	require.NoError(t, err)
	finished := d.Await(first[0])
	// The next is stopped by Ctrl-C.
	interrupted := command()
	require.Equal(t, domain.RunIDs(first), domain.RunIDs(audit(t, interrupted, false)))
	_, err = interrupted.Scheduler.Stop(ctx, first[1].ID)
	require.NoError(t, err)

	require.Equal(t, domain.RunIDs(first), domain.RunIDs(audit(t, d, false)))
	require.Equal(t, result.Judged, d.Await(first[1])[1].Status)
	require.Equal(t, finished, d.Trials(first[0]), "no finished trial is done again")

	require.Equal(t, domain.RunIDs(first), domain.RunIDs(audit(t, d, true)))
	again := audit(t, interrupted, false)
	require.NotContains(t, domain.RunIDs(first), again[0].ID, "a finished audit starts anew")
	require.NotContains(t, domain.RunIDs(first), again[1].ID)
	_, err = d.Settings.OverrideBenchmark(ctx, "shop", settings.Override{Prompt: new("Go.")}, nil)
	require.NoError(t, err)
	require.NotEqual(t, again[0].ID, audit(t, interrupted, true)[0].ID, "and so does one whose tasks have changed")
}

func TestTasksThatAreJudgedAlikeAreAuditedOnce(t *testing.T) {
	d, ctx := commands(t)().Work(), t.Context()
	var runs []*domain.Run
	audited := func(patterns ...string) (keys []string) {
		var err error
		runs, err = d.Submitter.Audit(ctx, "shop", patterns, false)
		require.NoError(t, err)
		for _, run := range runs {
			for _, trial := range d.Await(run) {
				keys = append(keys, trial.Agent+" "+trial.TaskKey)
			}
		}
		return keys
	}
	statuses := func() (all []string) {
		audits, err := d.Planner.Audits(ctx, "shop", nil)
		require.NoError(t, err)
		for _, a := range audits {
			all = append(all, result.OrZero(a.Status))
		}
		return all
	}
	require.Equal(t, []string{"noop rename", "oracle rename"}, audited("rename", "rename/lazy"))
	require.Equal(t, []string{"controlled", "controlled", "", ""}, statuses())

	// An audit of the other mode replaces the finding, here one that a flaky baseline might have left.
	stored, err := d.Store.Audits(ctx, "shop")
	require.NoError(t, err)
	for _, a := range stored {
		a.Finding.Preserved = new(false)
		save := func(tx *store.Tx) error { return tx.SaveAudit(ctx, "shop", *a) }
		require.NoError(t, d.Store.Update(ctx, runs[0].ID, save))
	}
	require.Equal(t, []string{"unsound", "unsound", "", ""}, statuses())
	require.Equal(t, []string{"noop rename/lazy", "oracle rename/lazy"}, audited("rename/lazy"))
	require.Equal(t, []string{"controlled", "controlled", "", ""}, statuses())
}

func TestSlips(t *testing.T) {
	command, ctx, asked := commands(t), t.Context(), domain.Slips{Count: 10, Seed: 1}
	d := command().Work()
	_, err := d.Submitter.Slips(ctx, "shop", nil, asked)
	jobstest.RequireRefusal(t, err, "tasks", "an audit has verified")
	controls := audit(t, d, false)
	d.Await(controls[0])
	d.Await(controls[1])
	audits, err := d.Planner.Audits(ctx, "shop", nil)
	require.NoError(t, err)

	killed, err := command().Submitter.Slips(ctx, "shop", nil, asked)
	require.NoError(t, err)
	// The next command is stopped by Ctrl-C.
	interrupted := command()
	_, err = interrupted.Submitter.Slips(ctx, "shop", nil, asked)
	require.NoError(t, err)
	_, err = interrupted.Scheduler.Stop(ctx, killed.ID)
	require.NoError(t, err)
	run, err := d.Submitter.Slips(ctx, "shop", nil, asked)
	require.NoError(t, err)
	require.Equal(t, killed.ID, run.ID)
	var got []string
	for _, trial := range d.Await(run) {
		got = append(got, fmt.Sprint(trial.TaskKey, " ", *trial.Slip, " ", *trial.Verified))
		if trial.Slip.Kind == "changed_constant" {
			const slip = "-    return price * count + 1\n+    return price * count + 2\n"
			require.Contains(t, d.Artifact(trial, result.SlipFile), slip)
			require.Contains(t, d.Artifact(trial, result.PatchFile), "+    return price * count + 2\n")
			require.Contains(t, d.Artifact(trial, result.PatchFile), "+def total(")
		}
	}
	require.ElementsMatch(t, []string{
		"rename {changed_constant moved shop.py 2} true", "rename {changed_operator moved shop.py 2} true",
		"rename {changed_operator moved shop.py 2} false",
	}, got)
	report, err := d.Results.Slips(ctx, run.ID)
	require.NoError(t, err)
	require.Equal(t, []int{2, 1, 3},
		[]int{report.Total.Verified.Count, report.Total.Caught.Count, report.Total.Passed.Count})
	after, err := d.Planner.Audits(ctx, "shop", nil)
	require.NoError(t, err)
	require.Equal(t, audits, after)
	_, err = d.Results.Slips(ctx, controls[0].ID)
	require.ErrorContains(t, err, "not slips")

	rescored, err := d.Submitter.Rescore(ctx, run.ID, nil)
	require.NoError(t, err)
	d.Await(rescored[0])
	same, err := d.Results.Slips(ctx, rescored[0].ID)
	require.NoError(t, err)
	require.Equal(t, report.ByKind, same.ByKind)
}
