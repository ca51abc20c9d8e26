package catalog

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/deploy/toolchain/tooltest"
	"assay/jobs/library"
	"assay/jobs/plan"
	"assay/plugins"
	"assay/plugins/sdk"
)

func TestMain(m *testing.M) {
	sandbox.MaybeInit(func(string) (sdk.Module, bool) { return nil, false })
	os.Exit(m.Run())
}

func TestEntriesSayWhatIsProvisionedAndWhatCannotRun(t *testing.T) {
	folder, clone, data := t.TempDir(), t.TempDir(), t.TempDir()
	t.Cleanup(func() { require.NoError(t, sandbox.RemoveAll(data)) })
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a.py"), []byte("a = 1\n"), 0o644))
	require.NoError(t, exec.Command("git", "init", clone).Run())
	const commit = "0123456789012345678901234567890123456789"
	set := sdk.TaskSet{
		Repositories: map[string]sdk.Repository{
			"here": {Source: sdk.Source{Path: folder}}, "gone": {Source: sdk.Source{Git: clone, Ref: commit}},
		},
		Tasks: []sdk.Task{
			{Key: "broken", Repository: "here", Unavailable: "it has no test"},
			{Key: "a/lazy", PairKey: "a", Repository: "here"},
			{Key: "b", Repository: "gone"},
		},
	}
	benchmark := &plugins.Plugin{ID: "toy", Manifest: sdk.Manifest{Benchmark: &sdk.Benchmark{TaskSet: set}}}
	l := library.New(&plugins.Catalog{}, tooltest.Store(), sandboxtest.Runtime(t, sandbox.None), data)

	before := Describe(l, benchmark, set, set.Tasks)
	require.Equal(t, "it has no test", before[0].Unavailable)
	want := Entry{Task: set.Tasks[1], PairKey: "a", ClusterKey: "here", Facets: map[string]string{}}
	require.Equal(t, want, before[1])
	require.Equal(t, "b", before[2].PairKey)
	require.Contains(t, before[2].ClusterKey, "@"+commit)
	require.Empty(t, before[2].Unavailable)

	_, err := l.Provision(t.Context(), benchmark, library.ProvisionRequest{}, func(string) {})
	require.Error(t, err)
	after := Describe(l, benchmark, set, set.Tasks)
	require.True(t, after[1].Provisioned)
	require.False(t, after[2].Provisioned)
	require.Contains(t, after[2].Unavailable, commit)
}

type audits func() ([]plan.TaskAudit, error)

func (f audits) Audits(context.Context, string, []string) ([]plan.TaskAudit, error) { return f() }

func describe(tasks ...sdk.Task) []Entry {
	benchmark := &plugins.Plugin{ID: "toy", Manifest: sdk.Manifest{Benchmark: &sdk.Benchmark{}}}
	return Describe(&library.Library{}, benchmark, sdk.TaskSet{}, tasks)
}

func TestAnAuditIsAFacetOfTheEntryAndNotOfTheTask(t *testing.T) {
	own := map[string]string{"mode": "lazy"}
	entries := describe(sdk.Task{Key: "a", Facets: own}, sdk.Task{Key: "b", Facets: own})
	require.NoError(t, AddAudits(t.Context(), audits(func() ([]plan.TaskAudit, error) {
		return []plan.TaskAudit{{TaskKey: "a", Status: new(plugins.Unsound)}, {TaskKey: "b"}}, nil
	}), "toy", entries))
	require.Equal(t, map[string]string{"mode": "lazy", "audit": "unsound"}, entries[0].Facets)
	require.Equal(t, map[string]string{"mode": "lazy"}, entries[1].Facets)
	require.Equal(t, map[string]string{"mode": "lazy"}, own)
}

func TestTasksOfWhichNoneCanRunNeedNoAudit(t *testing.T) {
	failing := audits(func() ([]plan.TaskAudit, error) { return nil, io.EOF })
	require.NoError(t, AddAudits(t.Context(), failing, "toy", describe(sdk.Task{Key: "a", Unavailable: "no test"})))
	require.ErrorIs(t, AddAudits(t.Context(), failing, "toy", describe(sdk.Task{Key: "a"})), io.EOF)
}
