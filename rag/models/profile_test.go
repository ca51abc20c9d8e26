package models_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/rag/models"
	"assay/rag/ragtest"
)

func TestABadProfileIsRefusedByItsKey(t *testing.T) {
	require.NoError(t, ragtest.Profile(t, "light").Check())
	for want, edit := range map[string]func(*models.Profile){
		"embedder.dimensions":        func(p *models.Profile) { p.Embedder.Dimensions = 16001 },
		"embedder.characters":        func(p *models.Profile) { p.Embedder.Characters = 99 },
		"embedder.threads":           func(p *models.Profile) { p.Embedder.Threads = -1 },
		"embedder needs exactly one": func(p *models.Profile) { p.Embedder.Ollama = "too" },
		"embedder.revision":          func(p *models.Profile) { p.Embedder.Revision = "main" },
		"reranker.hub":               func(p *models.Profile) { p.Reranker.Hub = "../up" },
		"reranker.path":              func(p *models.Profile) { p.Reranker = models.Weights{Path: "relative"} },
		"reranker takes hub or path": func(p *models.Profile) { p.Reranker = models.Weights{Ollama: "m"} },
		"rewriter takes only ollama": func(p *models.Profile) { p.Rewriter = p.Reranker },
		"candidates":                 func(p *models.Profile) { p.Candidates = 0 },
		"pool":                       func(p *models.Profile) { p.Pool = p.Candidates - 1 },
	} {
		p := ragtest.Profile(t, "light")
		edit(&p)
		require.Regexp(t, "^"+want, p.Check())
	}
}
