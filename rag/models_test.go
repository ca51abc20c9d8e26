package rag

import (
	"encoding/json"
	"hash/fnv"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"assay/plugins/slow"

	"github.com/ollama/ollama/api"
	"github.com/stretchr/testify/require"

	"assay/rag/chunk"
	"assay/rag/ragtest"
	"assay/rag/rank"
)

// largeModels stands in for an Ollama that serves the study's two language models.
type largeModels struct {
	mu sync.Mutex
	// digest is that of every model, and rewrites the answer of the chat model.
	digest, rewrites string
	pulled           []api.ListModelResponse
	embedded         []string
}

func (o *largeModels) set(change func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	change()
}

func (o *largeModels) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var req struct {
		Model string
		Input []string
	}
	_ = json.NewDecoder(r.Body).Decode(&req)
	var answer any = map[string]string{"version": "0.24.0"}
	switch r.URL.Path {
	case "/api/pull":
		o.pulled = append(o.pulled, api.ListModelResponse{Name: req.Model})
	case "/api/tags":
		for i := range o.pulled {
			o.pulled[i].Digest = o.digest
		}
		answer = api.ListResponse{Models: o.pulled}
	case "/api/chat":
		answer = api.ChatResponse{Message: api.Message{Content: o.rewrites}, Done: true}
	case "/api/embed":
		var vectors [][]float32
		for _, text := range req.Input {
			vector := make([]float32, 3584)
			for word := range strings.FieldsSeq(text) {
				hash := fnv.New32()
				hash.Write([]byte(word))
				vector[hash.Sum32()%3584]++
			}
			vectors, o.embedded = append(vectors, vector), append(o.embedded, text)
		}
		answer = api.EmbedResponse{Embeddings: vectors}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func TestTheStudyProfile(t *testing.T) {
	slow.Test(t)
	ollama := &largeModels{digest: "one", rewrites: `{"queries": ["courier", " "]}`}
	server := httptest.NewServer(ollama)
	defer server.Close()
	require.NoError(t, manager.Provision(t.Context(), ragtest.Profile(t, "light"), quiet))
	opts := ragtest.Options()
	opts.Dir, opts.OllamaURL = t.TempDir(), server.URL
	require.NoError(t, os.Symlink(filepath.Join(manager.Dir, "hub"), filepath.Join(opts.Dir, "hub")))
	engine, source, study := New(newDatabase(t), ragtest.Manager(t, opts)), newSource(t, shop), ragtest.Profile(t,
		"study")

	ix, err := engine.Ensure(t.Context(), source, chunk.AST, study, quiet)
	require.NoError(t, err)
	found, err := ix.Retrieve(t.Context(), "Tidy the shipping.", 3, quiet)
	require.NoError(t, err)
	require.Equal(t, []rank.Query{{Kind: "prose", Text: "Tidy shipping"}, {Kind: "rewrite", Text: "courier"}},
		found.Queries)
	require.Equal(t, "shop/post.py", found.Hits[0].Path, "only the rewrite has a word of it")
	require.Equal(t, 3584, count(t, engine, "max(vector_dims(embedding)) FROM rag_embeddings"))
	ollama.set(func() {
		require.Len(t, ollama.pulled, 2)
		require.Contains(t, ollama.embedded, study.Embedder.QueryPrefix+"Tidy the shipping.")
		ollama.rewrites = "I cannot."
	})
	_, err = ix.Retrieve(t.Context(), "Tidy the shipping.", 3, quiet)
	require.ErrorContains(t, err, "answered with no queries", "a stage is never left out")

	// The same names now stand for other weights.
	ollama.set(func() { ollama.digest, ollama.rewrites = "two", `{"queries": ["courier"]}` })
	_, err = engine.Open(t.Context(), ix.Key)
	require.ErrorContains(t, err, "create a new one")
	other, err := engine.Ensure(t.Context(), source, chunk.AST, study, quiet)
	require.NoError(t, err)
	require.NotEqual(t, ix.Key, other.Key)
	again, err := other.Retrieve(t.Context(), "Tidy the shipping.", 3, quiet)
	require.NoError(t, err)
	require.Equal(t, found.Stages.Embedded, again.Stages.Embedded)

	server.Close()
	var calls []Call
	session := dial(t, other.Handler(t.Context(), ToolOptions{OnCall: func(c Call) { calls = append(calls, c) }}))
	require.Contains(t, call(t, session, SearchTool, "query", "something new"), "error: embed with")
	require.True(t, calls[0].Broken)
}
