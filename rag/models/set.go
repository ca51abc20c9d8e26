package models

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"assay/deploy/ollama"
	"assay/rag/models/bert"
)

const (
	// callLimit bounds one call of Ollama, which may have to load gigabytes first.
	callLimit   = 20 * time.Minute
	maxRewrites = 4
)

// ModelVersions say exactly what ran.
type ModelVersions struct {
	Embedder string `json:"embedder" doc:"The digest of its weights in Ollama."`
	Reranker string `json:"reranker" doc:"Its commit, or the digest of its files."`
	Rewriter string `json:"rewriter,omitempty"`
	Ollama   string `json:"ollama"`
	Runtime  string `json:"onnxRuntime"`
}

// Set is the models of one profile, ready for use.
type Set struct {
	Profile  Profile
	Versions ModelVersions

	manager           *Manager
	embedder, library string
}

// load asks Ollama for the digests each time, since a name can be given to other weights.
func (m *Manager) load(ctx context.Context, p Profile) (*Set, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*ollama.StartLimit)
	defer cancel()
	tool, err := m.Tools.Lookup(runtimeTool)
	if err != nil {
		return nil, err
	}
	s := &Set{
		Profile: p, Versions: ModelVersions{Runtime: tool.Version}, manager: m,
		library: filepath.Join(tool.Dir, "lib", "libonnxruntime.so"),
	}
	for _, name := range bert.Files {
		if _, err := os.Stat(filepath.Join(m.folder(p.Reranker), name)); err != nil {
			return nil, err
		}
	}
	if s.Versions.Reranker, err = m.fingerprint(p.Reranker, bert.Files); err != nil {
		return nil, err
	}
	if s.embedder, err = m.ollamaName(p.Embedder.Weights); err != nil {
		return nil, err
	}
	if s.Versions.Ollama, err = m.ollama().Version(ctx); err != nil {
		return nil, err
	}
	for name, digest := range map[string]*string{
		s.embedder: &s.Versions.Embedder, p.Rewriter.Ollama: &s.Versions.Rewriter,
	} {
		if name == "" {
			continue
		}
		if *digest, err = m.ollama().Digest(ctx, name); err != nil {
			return nil, err
		} else if *digest == "" {
			return nil, fmt.Errorf("the model %s in Ollama: %w", name, os.ErrNotExist)
		}
	}
	return s, nil
}

// Embed returns a vector for each text.
func (s *Set) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	client, err := s.manager.ollama().Client(ctx)
	if err != nil {
		return nil, err
	}
	want := s.Profile.Embedder
	req := &api.EmbedRequest{Model: s.embedder, Input: texts, Truncate: new(true)}
	if want.Threads > 0 {
		req.Options = map[string]any{"num_thread": want.Threads}
	}
	resp, err := client.Embed(ctx, req)
	if err != nil {
		return nil, fmt.Errorf("embed with %s: %w", want.Name(), err)
	} else if len(resp.Embeddings) != len(texts) {
		return nil, fmt.Errorf("%s gave %d vectors for %d texts", want.Name(), len(resp.Embeddings), len(texts))
	}
	for _, vector := range resp.Embeddings {
		if len(vector) != want.Dimensions {
			return nil, fmt.Errorf("%s gives %d dimensions, and the profile says %d", want.Name(), len(vector),
				want.Dimensions)
		} else if !slices.ContainsFunc(vector, func(x float32) bool { return x != 0 }) {
			return nil, fmt.Errorf("%s gave a vector of zeros", want.Name())
		}
	}
	return resp.Embeddings, nil
}

// Rerank scores each text against the query.
func (s *Set) Rerank(ctx context.Context, query string, texts []string) (scores []float64, err error) {
	encoder, err := s.encoder()
	if err == nil {
		scores, err = encoder.Score(ctx, query, texts)
	}
	if err != nil {
		return nil, fmt.Errorf("rerank with %s: %w", s.Profile.Reranker.Name(), err)
	}
	return scores, nil
}

func (s *Set) encoder() (encoder *bert.CrossEncoder, err error) {
	m, key := s.manager, Digest(s.Profile.Reranker, s.Versions.Reranker)
	m.loading.Lock()
	defer m.loading.Unlock()
	if m.encoders[key] == nil {
		m.encoders[key], err = bert.Load(s.library, m.folder(s.Profile.Reranker))
	}
	return m.encoders[key], err
}

const (
	rewritePrompt = "You help search a code repository. The user gives a refactoring task. " +
		"Write up to %d short search queries " +
		"that would find the code to change and the code that uses it. Prefer likely identifiers and file names. " +
		`Answer only with JSON: {"queries": ["..."]}`
	rewriteSchema = `{"type":"object","required":["queries"],"properties":{"queries":{"type":"array",` +
		`"items":{"type":"string"}}}}`
)

// Rewrite returns the rewriter's queries for a task, or none if the profile has no rewriter.
func (s *Set) Rewrite(ctx context.Context, task string) ([]string, error) {
	name := s.Profile.Rewriter.Ollama
	if name == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	client, err := s.manager.ollama().Client(ctx)
	if err != nil {
		return nil, err
	}
	var reply strings.Builder
	err = client.Chat(ctx, &api.ChatRequest{
		Model: name, Stream: new(false), Format: json.RawMessage(rewriteSchema),
		Messages: []api.Message{
			{Role: "system", Content: fmt.Sprintf(rewritePrompt, maxRewrites)}, {Role: "user", Content: task},
		},
		Options: map[string]any{"temperature": 0, "seed": 1, "num_predict": 512},
	}, func(r api.ChatResponse) error { reply.WriteString(r.Message.Content); return nil })
	if err != nil {
		return nil, fmt.Errorf("rewrite with %s: %w", name, err)
	}
	var answer struct{ Queries []string }
	err = json.Unmarshal([]byte(reply.String()), &answer)
	queries := slices.DeleteFunc(answer.Queries, func(q string) bool { return strings.TrimSpace(q) == "" })
	if err != nil || len(queries) == 0 {
		return nil, fmt.Errorf("%s answered with no queries: %.200q", name, reply.String())
	}
	return queries[:min(maxRewrites, len(queries))], nil
}
