package submit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/jobstest"
	"assay/jobs/settings"
	"assay/plugins"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

func prediction(model, task, patch string) string {
	line, _ := json.Marshal(map[string]string{"model_name_or_path": model, "instance_id": task, "model_patch": patch})
	return string(line) + "\n"
}

func TestEachModelsPredictionsAreJudgedAsARun(t *testing.T) {
	const patch = "--- a/note.txt\n+++ b/note.txt\n@@ -1 +1 @@\n-old\n+new\n"
	d := jobstest.New(t).Work()
	file := prediction("x", "a/lazy", patch) + prediction("y", "a/lazy", "") + prediction("x", "a/lazy", patch)
	runs, err := d.Submitter.Score(t.Context(), "toy", nil, strings.NewReader(file))
	require.NoError(t, err)
	require.Len(t, runs, 2)
	x, y := d.Await(runs[0]), d.Await(runs[1])
	require.Equal(t, []int{1, 2}, []int{x[0].Repeat, x[1].Repeat})
	require.True(t, *x[1].Passed)
	require.False(t, *y[0].Passed)

	again, err := d.Submitter.Restart(t.Context(), runs[0].ID)
	require.NoError(t, err)
	require.True(t, *d.Await(again[0])[0].Passed)

	_, err = d.Submitter.Score(t.Context(), "toy", nil, strings.NewReader(prediction("x", "c", patch)))
	jobstest.RequireRefusal(t, err, "predictions", "did you mean c/lazy?")
}

func TestRescoreKeepsTheAgentsWorkAndRestartDoesItAgain(t *testing.T) {
	d, ctx := jobstest.New(t), t.Context()
	run := d.Shell("cat /proc/sys/kernel/random/uuid > note.txt", "c/*")
	_, err := d.Submitter.Rescore(ctx, run.ID, nil)
	require.ErrorIs(t, err, domain.ErrConflict)
	patch := d.Artifact(d.Work().Await(run)[0], result.PatchFile)

	rescored, err := d.Submitter.Rescore(ctx, run.ID, []string{"git_diff"})
	require.NoError(t, err)
	trial := d.Await(rescored[0])[0]
	require.Equal(t, patch, d.Artifact(trial, result.PatchFile))
	require.Nil(t, trial.Passed, "its gate was left out")

	restarted, err := d.Submitter.Restart(ctx, run.ID)
	require.NoError(t, err)
	require.Equal(t, run.ID, *restarted[0].RestartOf)
	require.NotEqual(t, patch, d.Artifact(d.Await(restarted[0])[0], result.PatchFile))
}

func TestAnAuditHoldsUntilItsBenchmarkChanges(t *testing.T) {
	d, ctx, tasks := jobstest.New(t).Work(), t.Context(), []string{"a/*"}
	runs, err := d.Submitter.Audit(ctx, "toy", tasks, false)
	require.NoError(t, err)
	require.Len(t, d.Await(runs[0]), 2)
	require.Len(t, d.Await(runs[1]), 1, "only one task has a solution")
	audits, err := d.Planner.Audits(ctx, "toy", tasks)
	require.NoError(t, err)
	require.Equal(t, plugins.Controlled, *audits[0].Status)
	require.Equal(t, plugins.Uncontrolled, *audits[1].Status)

	_, err = d.Settings.OverrideBenchmark(ctx, "toy", settings.Override{Prompt: new("Go.")}, nil)
	require.NoError(t, err)
	audits, err = d.Planner.Audits(ctx, "toy", tasks)
	require.NoError(t, err)
	require.Nil(t, audits[0].Status)
}
