package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"assay/artifacts/result"
	"assay/plugins/sdk"
)

// Provider is a source of models. Its key is never shown.
type Provider struct {
	ID      string     `json:"id"`
	BaseURL string     `json:"baseUrl"`
	Wires   []sdk.Wire `json:"wires" nullable:"false"`
	Missing *string    `json:"missing" doc:"The variable that must be set before it can be used."`
}

// ProviderList is every provider.
type ProviderList struct {
	Items []Provider `json:"items" nullable:"false"`
}

// Model is one that a provider lists.
type Model struct {
	ID string `json:"id"`
}

// ModelList is a provider's own list. A run may name any other model too.
type ModelList struct {
	Items []Model `json:"items" nullable:"false"`
}

func (s *server) addModels() {
	route(s, operation("listProviders", http.MethodGet, "/api/providers", "List the providers"), s.listProviders)
	route(s, operation("listModels", http.MethodGet, "/api/providers/{id}/models", "Ask a provider for its models"),
		s.listModels)
}

func (s *server) listProviders(context.Context, *struct{}) (ProviderList, error) {
	list := ProviderList{Items: []Provider{}}
	for _, name := range s.Providers.Names() {
		p := s.Providers[name]
		item := Provider{ID: name, BaseURL: p.PublicURL(), Wires: p.Wires, Missing: result.OrNull(p.Missing)}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (s *server) listModels(ctx context.Context, in *ByID) (ModelList, error) {
	list := ModelList{Items: []Model{}}
	provider, err := s.Providers.Get(in.ID)
	if err != nil {
		return list, huma.Error422UnprocessableEntity(err.Error())
	}
	ids, err := s.Ollama.Models(ctx, in.ID, provider)
	if err != nil {
		return list, huma.Error502BadGateway(err.Error())
	}
	for _, id := range ids {
		list.Items = append(list.Items, Model{id})
	}
	return list, nil
}

func (s *server) addPull() {
	const summary = "Get a model into Ollama, with progress. Other providers need nothing"
	streamRetrieval(s, "pullModel", "/api/providers/pull", summary,
		func(_ context.Context, req ModelRequest) (retrievalWork, error) {
			work, err := s.Runs.Local.Pull(req.Provider, req.Model)
			return func(ctx context.Context, send func(RetrievalEvent), _ *RetrievalEvent) error {
				return work(ctx, retrievalProgress(send))
			}, err
		})
}
