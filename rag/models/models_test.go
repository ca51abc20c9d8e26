package models_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/slow"
	"assay/rag/models"
	"assay/rag/ragtest"
)

// manager is shared, so that Ollama starts once.
var manager = models.New(ragtest.Options())

func TestMain(m *testing.M) {
	defer manager.Close()
	m.Run()
}

func quiet(string) {}

func TestTheRerankerGivesTheScoresOnItsModelCard(t *testing.T) {
	slow.Test(t)
	set, err := manager.Open(t.Context(), ragtest.Profile(t, "light"), quiet)
	require.NoError(t, err)
	scores, err := set.Rerank(t.Context(), "How many people live in Berlin?", []string{
		"Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
		"Berlin is well known for its museums.",
	})
	require.NoError(t, err)
	require.InDeltaSlice(t, []float64{8.607138, -4.320078}, scores, 1e-3)
}

func TestAWrongModelIsRefused(t *testing.T) {
	slow.Test(t)
	light := ragtest.Profile(t, "light")
	require.NoError(t, manager.Provision(t.Context(), light, quiet))
	wide, headless := light, light
	wide.Embedder.Dimensions = 768
	require.ErrorContains(t, manager.Provision(t.Context(), wide, quiet),
		"gives 384 dimensions, and the profile says 768")
	headless.Reranker = models.Weights{Path: t.TempDir()}
	require.ErrorContains(t, manager.Provision(t.Context(), headless, quiet), "get config.json of")
	state, _ := manager.State(headless)
	require.Equal(t, models.Failed, state)
}

func TestADamagedDownloadIsNotKept(t *testing.T) {
	slow.Test(t)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/file" {
			w.Header().Set("X-Linked-Etag", `"`+strings.Repeat("0", 64)+`"`)
			http.Redirect(w, r, "/file", http.StatusFound)
		}
	}))
	defer hub.Close()
	opts := ragtest.Options()
	opts.Dir, opts.HubURL = t.TempDir(), hub.URL
	m, light := ragtest.Manager(t, opts), ragtest.Profile(t, "light")
	require.ErrorContains(t, m.Provision(t.Context(), light, quiet), "it arrived damaged")
	left, err := filepath.Glob(filepath.Join(opts.Dir, "hub/*/*/*/*"))
	require.NoError(t, err)
	require.Empty(t, left)
	require.ErrorContains(t, m.Require(light), "tried again after this: get config.json")
}
