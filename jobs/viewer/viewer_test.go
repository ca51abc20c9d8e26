package viewer_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/jobstest"
	"assay/jobs/store"
	"assay/jobs/viewer"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

func TestATrialLooksTheSameWhileItWorksAndAfterwards(t *testing.T) {
	d, ctx := jobstest.New(t).Work(), t.Context()
	run := d.Shell(jobstest.Edit+"; echo edited; sleep 86400", "c/*")
	trial := d.Trials(run)[0]
	seen := errors.New("the agent has edited")
	var terminal string
	err := d.Viewer.Terminal(ctx, trial.ID, 0, func(chunk viewer.TerminalChunk) error {
		terminal += string(chunk.Data)
		if strings.Contains(terminal, "edited") {
			return seen
		}
		return nil
	})
	require.ErrorIs(t, err, seen)

	diff, err := d.Viewer.Diff(ctx, trial.ID)
	require.NoError(t, err)
	require.True(t, diff.Live)
	require.Contains(t, diff.Patch, "+new")
	require.Contains(t, d.Artifact(trial, result.TerminalFile), "edited")

	_, err = d.Scheduler.Stop(ctx, run.ID)
	require.NoError(t, err)
	d.Await(run)
	diff, err = d.Viewer.Diff(ctx, trial.ID)
	require.NoError(t, err)
	require.False(t, diff.Live)
	require.Contains(t, diff.Patch, "+new")
	require.Contains(t, d.Artifact(trial, result.TerminalFile), "edited")
}

func TestAnEndedTrialIsReadFromItsEvidence(t *testing.T) {
	d, ctx := jobstest.New(t).Work(), t.Context()
	trial := d.Await(d.Shell(jobstest.Edit+"; printf 0123456789", "c/*"))[0]

	file, err := d.Viewer.File(ctx, trial.ID, "/note.txt")
	require.NoError(t, err)
	require.Equal(t, "new\n", file.Content)
	for _, path := range []string{"absent", "../note.txt", "note.txt\x00"} {
		_, err = d.Viewer.File(ctx, trial.ID, path)
		require.ErrorIs(t, err, store.ErrNotFound, path)
	}

	var last viewer.TerminalChunk
	require.NoError(t, d.Viewer.Terminal(ctx, trial.ID, -3, func(c viewer.TerminalChunk) error {
		last = c
		return nil
	}))
	require.Equal(t, "789", string(last.Data))
	require.True(t, last.Ended)

	_, _, err = d.Viewer.Artifact(ctx, trial.ID, "absent")
	require.ErrorContains(t, err, result.PatchFile, "it names the files that there are")
	_, _, err = d.Viewer.EarlierArtifact(ctx, trial.ID, 1, result.PatchFile)
	require.ErrorIs(t, err, store.ErrNotFound)
}
