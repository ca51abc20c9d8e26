package api

import (
	"context"
)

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
