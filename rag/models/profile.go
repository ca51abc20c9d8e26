package models

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
)

// Limits of a [Profile].
const (
	maxDimensions = 16000 // pgvector's
	maxPool       = 1_000_000
	maxCandidates = 200
)

// Weights say where a model comes from. Exactly one of Hub, Path and Ollama is set.
type Weights struct {
	Hub      string `json:"hub,omitempty" doc:"A repository of safetensors on Hugging Face."`
	Revision string `json:"revision,omitempty" doc:"Its commit."`
	Path     string `json:"path,omitempty" doc:"A folder with the files of such a repository."`
	Ollama   string `json:"ollama,omitempty" doc:"A name that Ollama can pull."`
}

// Name is what people call the model.
func (w Weights) Name() string { return cmp.Or(w.Hub, w.Ollama, filepath.Base(w.Path)) }

// Embedder is a model that embeds, and how it is used.
type Embedder struct {
	Weights
	Dimensions  int    `json:"dimensions"`
	Characters  int    `json:"characters" doc:"How much of a text is embedded."`
	QueryPrefix string `json:"queryPrefix,omitempty" doc:"What the model expects before a query."`
	Threads     int    `json:"threads,omitempty" doc:"How many Ollama uses. The default is its own choice."`
}

// Profile is a choice of models.
type Profile struct {
	Embedder   Embedder `json:"embedder"`
	Reranker   Weights  `json:"reranker"`
	Rewriter   Weights  `json:"rewriter,omitzero" required:"false" doc:"A chat model that adds queries for a task."`
	Pool       int      `json:"pool" doc:"How many chunks are embedded for a task."`
	Candidates int      `json:"candidates" doc:"How many of those are reranked."`
}

var (
	hubName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*/[A-Za-z0-9][\w.-]*$`)
	commit  = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

func (w Weights) check(key string) error {
	given := 0
	for _, source := range []string{w.Hub, w.Path, w.Ollama} {
		if source != "" {
			given++
		}
	}
	switch {
	case given != 1:
		return fmt.Errorf(`%s needs exactly one of hub, path and ollama; set one to "" to drop it`, key)
	case w.Hub != "" && !hubName.MatchString(w.Hub):
		return fmt.Errorf("%s.hub is %.100q, and must be owner/name", key, w.Hub)
	case w.Hub != "" && !commit.MatchString(w.Revision):
		return fmt.Errorf("%s.revision must be a commit of %s, in 40 hex digits", key, w.Hub)
	case w.Path != "" && !filepath.IsAbs(w.Path):
		return fmt.Errorf("%s.path must be absolute", key)
	}
	return nil
}

// Check says what is wrong with a profile. The error starts with the key.
func (p Profile) Check() error {
	switch {
	case p.Embedder.Dimensions < 1 || p.Embedder.Dimensions > maxDimensions:
		return fmt.Errorf("embedder.dimensions must be from 1 to %d", maxDimensions)
	case p.Embedder.Characters < 100:
		return errors.New("embedder.characters must be at least 100")
	case p.Embedder.Threads < 0:
		return errors.New("embedder.threads must not be negative")
	case p.Reranker.Ollama != "":
		return errors.New("reranker takes hub or path, since Ollama cannot rerank")
	case p.Rewriter != Weights{Ollama: p.Rewriter.Ollama}:
		return errors.New("rewriter takes only ollama")
	case p.Candidates < 1 || p.Candidates > maxCandidates:
		return fmt.Errorf("candidates must be from 1 to %d", maxCandidates)
	case p.Pool < p.Candidates || p.Pool > maxPool:
		return fmt.Errorf("pool must be from candidates (%d) to %d", p.Candidates, maxPool)
	}
	return cmp.Or(p.Embedder.check("embedder"), p.Reranker.check("reranker"))
}

// Digest names values by their JSON.
func Digest(values ...any) string {
	data, _ := json.Marshal(values) // plain structs and strings
	return fmt.Sprintf("%x", sha256.Sum256(data))
}
