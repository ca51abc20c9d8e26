package index_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/jobs"
	"assay/jobs/index"
	"assay/jobs/jobstest"
	"assay/rag/models"
)

func TestMain(m *testing.M) { jobstest.Main(m) }

func TestAnIndexThatCannotBeBuiltIsRefusedBeforeItIsQueued(t *testing.T) {
	d := jobstest.New(t, func(o *jobs.Options) {
		o.Retrieval = index.Retrieval{Default: "small", Profiles: map[string]models.Profile{"small": {}}}
	})
	for field, req := range map[string]index.Request{
		"setup":     {Benchmark: "toy", Setup: "s1"},
		"profile":   {Benchmark: "toy", Profile: "large"},
		"benchmark": {Benchmark: "tyo"},
		"tasks":     {Benchmark: "toy", Tasks: []string{"z*"}},
	} {
		_, err := d.Indexes.Create(t.Context(), req)
		jobstest.RequireRefusal(t, err, field, "")
	}
}

func TestAnAblationChunksARepositoryOnceForAllItsTasks(t *testing.T) {
	d := jobstest.New(t)
	work, err := index.Ablation(t.Context(), d.Library, "toy", nil, d.Progress)
	require.NoError(t, err)
	var lines []string
	_, err = work(t.Context(), func(text string) { lines = append(lines, text) })
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(strings.Join(lines, "\n"), "chunking "), lines)
}
