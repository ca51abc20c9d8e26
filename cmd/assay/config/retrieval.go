package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"assay/rag"
	"assay/rag/models"
)

// Bounds of retrieval.budget. The least leaves each hit a few lines.
const (
	minBudget = 4000
	maxBudget = 100_000
)

// Retrieval is the key retrieval.
type Retrieval struct {
	Profile  string                    `json:"profile"`
	Hits     int                       `json:"hits"`
	Budget   int                       `json:"budget"`
	Profiles map[string]models.Profile `json:"profiles"`
	// OllamaURL is empty for Assay's own Ollama.
	OllamaURL string `json:"ollamaUrl"`
	// ModelDir is empty for a folder in the home.
	ModelDir string `json:"modelDir"`
}

func (r Retrieval) check() error {
	names := slices.Sorted(maps.Keys(r.Profiles))
	switch {
	case !slices.Contains(names, r.Profile):
		return fmt.Errorf("retrieval.profile is %q; valid: %s", r.Profile, strings.Join(names, ", "))
	case r.Hits < 1 || r.Hits > rag.MaxHits:
		return fmt.Errorf("retrieval.hits must be from 1 to %d", rag.MaxHits)
	case r.Budget < minBudget || r.Budget > maxBudget:
		return fmt.Errorf("retrieval.budget must be from %d to %d characters", minBudget, maxBudget)
	case r.OllamaURL != "" && !IsHTTP(r.OllamaURL):
		return errors.New("retrieval.ollamaUrl must start with http:// or https://")
	case r.ModelDir != "" && !filepath.IsAbs(r.ModelDir):
		return errors.New("retrieval.modelDir must be an absolute path")
	}
	for _, name := range names {
		if err := r.Profiles[name].Check(); err != nil {
			return fmt.Errorf("retrieval.profiles.%s.%w", name, err)
		}
	}
	return nil
}

// RetrievalModels says where the models come from, and where they run.
func (c *Config) RetrievalModels() (models.Options, error) {
	address := cmp.Or(c.Env.Get("ASSAY_OLLAMA_URL"), c.Retrieval.OllamaURL)
	if address != "" && !IsHTTP(address) {
		return models.Options{}, errors.New("ASSAY_OLLAMA_URL must start with http:// or https://")
	}
	// People paste the address that they gave the provider.
	address = strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1")
	return models.Options{
		Dir: c.Retrieval.ModelDir, OllamaURL: address, HubURL: c.Env.Get("HF_ENDPOINT"),
		HubToken: c.Env.Get("HF_TOKEN"),
	}, nil
}
