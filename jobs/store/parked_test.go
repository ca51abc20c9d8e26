package store_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/store"
)

func artifact(name, content string) result.Artifact {
	return result.Artifact{
		Name: name, Size: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content))),
	}
}

// parked returns the content of every parked file, by name.
func (f fixture) parked() map[string]string {
	files := map[string]string{}
	for _, file := range must(f.Parked(f.t.Context(), "")) {
		files[file.Name] = string(must(io.ReadAll(f.ReadParked(f.t.Context(), *file))))
	}
	return files
}

func TestAFileIsParkedWholeOrNotAtAll(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	_, trials := f.create(1)
	file := store.ParkedFile{TrialID: trials[0].ID, Prefix: "runs/a/", Name: "log"}
	part := strings.Repeat("x", store.PartBytes)
	for _, content := range []string{part + "more", part, "", "short"} {
		require.Equal(t, artifact("log", content), must(f.Park(ctx, file, strings.NewReader(content))))
		require.True(t, f.parked()["log"] == content, "%d bytes", len(content))
	}
	_, err := f.Park(ctx, file, io.MultiReader(strings.NewReader(part), iotest.ErrReader(io.ErrClosedPipe)))
	require.ErrorIs(t, err, io.ErrClosedPipe)
	require.NoError(t, f.DiscardParked(ctx, "runs/b/"))
	require.Equal(t, map[string]string{"log": "short"}, f.parked())

	listed := must(f.Parked(ctx, "runs/a/"))[0]
	require.NoError(t, f.DropParked(ctx, file))
	_, err = io.ReadAll(f.ReadParked(ctx, *listed))
	require.Error(t, err, "a file that is cut short must not pass for a whole one")
}

func TestACheckpointIgnoresRepeatedAndLateWrites(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, trials := f.create(1)
	trial := trials[0]
	file := store.ParkedFile{TrialID: trial.ID, Prefix: "p/", Name: "log"}
	for _, data := range []string{"a", "abc", "ab"} {
		require.NoError(t, f.AddCheckpoint(ctx, file, trial.Epoch, 0, []byte(data)))
	}
	require.NoError(t, f.AddCheckpoint(ctx, file, trial.Epoch, 3, []byte("def")))
	require.NoError(t, f.AddCheckpoint(ctx, file, trial.Epoch-1, 6, []byte("late")))
	for offset, want := range map[int64]string{0: "abcd 0 6", 4: "ef 4 6", 9: " 6 6", -1: "f 5 6", -9: "abcd 0 6"} {
		data, start, size, err := f.ReadCheckpoint(ctx, file, offset, 4)
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprintf("%s %d %d", data, start, size))
	}
	require.Empty(t, f.parked(), "a checkpoint is not uploaded")

	f.update(run.ID, func(tx *store.Tx) error { return tx.SealCheckpoints(ctx, trial) })
	require.Equal(t, []result.Artifact{artifact("log", "abcdef")}, trial.Record.Artifacts)
	_, _, _, err := f.ReadCheckpoint(ctx, file, 0, 4)
	require.ErrorIs(t, err, store.ErrNotFound)
	f.update(run.ID, func(tx *store.Tx) error { return tx.DropCheckpoints(ctx, trial) })
	require.Equal(t, map[string]string{"log": "abcdef"}, f.parked())
}

func TestFinishedWorkIsKeptUntilItsJobCommits(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	run, trials := f.create(1)
	trial := trials[0]
	keep := func(epoch int) error {
		record := trial.Record
		record.Message = "finished"
		return f.KeepFinished(ctx, record, epoch, map[string]io.Reader{"log": strings.NewReader("whole")})
	}
	require.ErrorIs(t, keep(trial.Epoch-1), store.ErrLeaseLost)
	require.NoError(t, keep(trial.Epoch))
	f.update(run.ID, func(tx *store.Tx) error {
		require.NoError(t, tx.DropCheckpoints(ctx, trial))
		require.False(t, must(tx.TakeFinished(ctx, trial)))
		return nil
	})

	partial := store.ParkedFile{TrialID: trial.ID, Name: result.PartialPrefix + "log"}
	require.NoError(t, f.AddCheckpoint(ctx, partial, trial.Epoch, 0, []byte("wh")))
	require.NoError(t, keep(trial.Epoch))
	f.update(run.ID, func(tx *store.Tx) error {
		require.True(t, must(tx.TakeFinished(ctx, trial)))
		return tx.SealCheckpoints(ctx, trial)
	})
	require.Equal(t, "finished", trial.Record.Message)
	require.Equal(t, []result.Artifact{artifact("log", "whole")}, trial.Record.Artifacts)
	require.Equal(t, map[string]string{"log": "whole"}, f.parked())
}
