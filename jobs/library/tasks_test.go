package library

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestSelectLeavesOutUnavailableTasks(t *testing.T) {
	set := sdk.TaskSet{Tasks: []sdk.Task{{Key: "a/1"}, {Key: "a/2", Unavailable: "its row is broken"}}}
	for _, patterns := range [][]string{nil, {"a/*"}} {
		tasks, err := Select(set, patterns)
		require.NoError(t, err)
		require.Equal(t, set.Tasks[:1], tasks)
	}
	_, err := Select(set, []string{"a/1", "a/2"})
	require.EqualError(t, err, "the task a/2 is unavailable: its row is broken")
}

func TestMatchKeepsTheBenchmarksOrderAndRefusesATypo(t *testing.T) {
	set := sdk.TaskSet{Tasks: []sdk.Task{{Key: "b/1"}, {Key: "a/1"}, {Key: "a/2"}}}
	tasks, err := Match(set, []string{"a/1", "*1"})
	require.NoError(t, err)
	require.Equal(t, set.Tasks[:2], tasks)
	_, err = Match(set, []string{"a/1", "c/*"})
	require.EqualError(t, err, `"c/*" matches no task; valid: b/1, a/1, a/2`)
	_, err = Match(set, []string{"a/["})
	require.ErrorContains(t, err, "not a valid pattern")
}
