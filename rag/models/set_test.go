package models

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/ollama/ollama/api"
	"github.com/stretchr/testify/require"
)

// setAnswering has an Ollama that gives one answer to everything.
func setAnswering(t *testing.T, answer any) *Set {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(server.Close)
	m := New(Options{Dir: t.TempDir(), OllamaURL: server.URL})
	t.Cleanup(func() { m.Close() })
	return &Set{manager: m, Profile: Profile{Embedder: Embedder{Dimensions: 2}, Rewriter: Weights{Ollama: "chat"}}}
}

func TestVectorsThatCannotBeComparedAreAnError(t *testing.T) {
	for want, vectors := range map[string][][]float32{
		"1 vectors for 2 texts": {{1, 0}}, "gives 1 dimensions": {{1, 0}, {1}}, "a vector of zeros": {{1, 0}, {0, 0}},
	} {
		_, err := setAnswering(t, api.EmbedResponse{Embeddings: vectors}).Embed(t.Context(), []string{"a", "b"})
		require.ErrorContains(t, err, want)
	}
}

func TestARewriterGivesAFewQueriesOrAnError(t *testing.T) {
	rewrite := func(reply string) ([]string, error) {
		return setAnswering(t, api.ChatResponse{Message: api.Message{Content: reply}}).Rewrite(t.Context(), "task")
	}
	queries, err := rewrite(`{"queries": ["a", " ", "b", "c", "d", "e"]}`)
	require.NoError(t, err)
	require.Equal(t, []string{"a", "b", "c", "d"}, queries)
	for _, reply := range []string{"Certainly!", `{"queries": [""]}`} {
		_, err = rewrite(reply)
		require.ErrorContains(t, err, "answered with no queries")
	}
}
