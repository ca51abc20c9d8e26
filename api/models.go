package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

// Model is one that a provider lists.
type Model struct {
	ID string `json:"id"`
}

// ModelList is a provider's own list. A run may name any other model too.
type ModelList struct {
	Items []Model `json:"items" nullable:"false"`
}

func (s *server) addModels() {
	route(s, operation("listModels", http.MethodGet, "/api/providers/{id}/models", "Ask a provider for its models"),
		s.listModels)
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
