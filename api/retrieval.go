package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"assay/jobs/index"
	"assay/rag"
	"assay/rag/chunk"
	"assay/rag/models"
)

// RetrievalProfile is a choice of models, and whether this server has them.
type RetrievalProfile struct {
	ID      string `json:"id"`
	Default bool   `json:"default"`
	State   string `json:"state" doc:"absent, provisioning, failed or ready."`
	Detail  string `json:"detail" doc:"The latest progress, or the cause of the failure."`
	models.Profile
}

// IndexRequest says which tasks' files to index or search, and how.
type IndexRequest struct {
	Benchmark string   `json:"benchmark" maxLength:"200"`
	Tasks     []string `json:"tasks,omitempty" minItems:"1" maxItems:"10000" doc:"Globs over task keys. The default is every task."`
	Setup     string   `json:"setup,omitempty" maxLength:"200" doc:"s2_rag_naive or, by default, s2_rag_ast."`
	Profile   string   `json:"profile,omitempty" maxLength:"200" doc:"The default is in config.yaml."`
}

// TaskHits is what a retrieval setup would give the agent for a task.
type TaskHits struct {
	TaskKey  string `json:"taskKey"`
	IndexKey string `json:"indexKey"`
	Context  string `json:"context" doc:"The text that would be added to the prompt."`
	rag.SearchResult
}

// RetrievalProfileList is every choice of retrieval models.
type RetrievalProfileList struct {
	Items []RetrievalProfile `json:"items" nullable:"false"`
}

// IndexList is every index.
type IndexList struct {
	Items []rag.IndexInfo `json:"items" nullable:"false"`
}

// RetrievalModelsRequest says which models to provision.
type RetrievalModelsRequest struct {
	Profile string `json:"profile,omitempty" maxLength:"200" doc:"The default is in config.yaml."`
}

// AblationRequest says which repositories to chunk.
type AblationRequest struct {
	Benchmark string   `json:"benchmark" maxLength:"200"`
	Tasks     []string `json:"tasks,omitempty" minItems:"1" maxItems:"10000" doc:"Globs over task keys. The default is every task."`
}

// SearchRequest is a query of one index.
type SearchRequest struct {
	Query string `json:"query" doc:"Names, paths or prose, in at most 20,000 characters."`
	Limit int    `json:"limit,omitempty" minimum:"1" maximum:"12" doc:"The default is 8."`
}

// RetrievalEvent is a line of progress, a result or, last, the outcome.
type RetrievalEvent struct {
	Type       string           `json:"type" doc:"progress or task, and then done or error."`
	Message    string           `json:"message,omitempty"`
	Task       *TaskHits        `json:"task,omitempty"`
	Strategies []chunk.Strategy `json:"strategies,omitempty" nullable:"false" doc:"With the done of an ablation."`
}

func (s *server) addRetrieval(mux *http.ServeMux) {
	streamRetrieval(s, "runAblation", "/api/retrieval/ablation",
		"Compare the chunkers on a benchmark's repositories", s.ablation)
	if s.Runs == nil {
		return
	}
	streamRetrieval(s, "provisionRetrieval", "/api/retrieval/provision",
		"Download a profile's models, with progress", s.provisionRetrieval)
	streamRetrieval(s, "retrieve", "/api/retrieval/retrieve",
		"Show what a retrieval setup would give the agent for some tasks", s.retrieve)
	route(s, operation("listRetrievalProfiles", http.MethodGet, "/api/retrieval/profiles",
		"List the choices of retrieval models"),
		func(context.Context, *struct{}) (RetrievalProfileList, error) {
			body := func(p index.ProfileState) RetrievalProfile { return RetrievalProfile(p) }
			return RetrievalProfileList{convert(s.Runs.Indexes.Retrieval.Describe(), body)}, nil
		})
	s.addIndexes(s.Runs.Indexes.Retrieval.Engine)
	tools := sync.OnceValue(func() http.Handler { return s.Runs.Indexes.Retrieval.Engine.Handler() })
	mux.HandleFunc("POST /mcp", func(w http.ResponseWriter, r *http.Request) { tools().ServeHTTP(w, r) })
}

func (s *server) addIndexes(engine *rag.Engine) {
	route(s, created(operation("createIndex", http.MethodPost, "/api/indexes",
		"Index the repository of some tasks, unless that is done")),
		func(ctx context.Context, in *struct{ Body IndexRequest }) (rag.IndexInfo, error) {
			return s.Runs.Indexes.Create(ctx, index.Request(in.Body))
		})
	route(s, operation("listIndexes", http.MethodGet, "/api/indexes", "List the indexes, the newest first"),
		func(ctx context.Context, _ *struct{}) (IndexList, error) {
			items, err := engine.List(ctx)
			return IndexList{items}, err
		})
	route(s, operation("getIndex", http.MethodGet, "/api/indexes/{id}", "Describe an index"),
		func(ctx context.Context, in *ByID) (rag.IndexInfo, error) {
			info, err := engine.Info(ctx, in.ID)
			return info, indexProblem(err)
		})
	deleteRoute(s, "deleteIndex", "/api/indexes/{id}", "Delete an index",
		func(ctx context.Context, id string) error { return indexProblem(engine.Delete(ctx, id)) })
	route(s, operation("searchIndex", http.MethodPost, "/api/indexes/{id}/search", "Search an index"),
		func(ctx context.Context, in *struct {
			ByID
			Body SearchRequest
		},
		) (found rag.SearchResult, _ error) {
			ix, err := engine.Open(ctx, in.ID)
			if err == nil {
				found, err = ix.Search(ctx, in.Body.Query, cmp.Or(in.Body.Limit, rag.DefaultSearchHits))
			}
			return found, indexProblem(err)
		})
}

func indexProblem(err error) error {
	switch {
	case errors.Is(err, rag.ErrNoIndex):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, models.ErrNotReady) || errors.As(err, &rag.InputError{}):
		return huma.Error422UnprocessableEntity(err.Error())
	}
	return err
}

// retrievalWork is what a request has been accepted for. It may fill in the last event.
type retrievalWork func(ctx context.Context, send func(RetrievalEvent), done *RetrievalEvent) error

// streamRetrieval registers an operation that is refused with a status, or else answers with events.
func streamRetrieval[Body any](
	s *server, id, path, summary string, accept func(context.Context, Body) (retrievalWork, error),
) {
	op := streaming[RetrievalEvent](s, operation(id, http.MethodPost, path, summary))
	huma.Register(s.api, op, func(ctx context.Context, in *struct{ Body Body }) (*huma.StreamResponse, error) {
		work, err := accept(ctx, in.Body)
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		return eventStream(func(ctx context.Context, out *eventWriter) {
			send := func(e RetrievalEvent) { out.sendNow(e) }
			last := RetrievalEvent{Type: "done"}
			if err := work(ctx, send, &last); err != nil {
				last = RetrievalEvent{Type: "error", Message: err.Error()}
			}
			send(last)
		}), nil
	})
}

func retrievalProgress(send func(RetrievalEvent)) func(string) {
	return func(text string) { send(RetrievalEvent{Type: "progress", Message: text}) }
}

func (s *server) ablation(ctx context.Context, req AblationRequest) (retrievalWork, error) {
	work, err := index.Ablation(ctx, s.Library, req.Benchmark, req.Tasks, s.Progress)
	return func(ctx context.Context, send func(RetrievalEvent), done *RetrievalEvent) (err error) {
		done.Strategies, err = work(ctx, retrievalProgress(send))
		return err
	}, err
}

func (s *server) provisionRetrieval(_ context.Context, req RetrievalModelsRequest) (retrievalWork, error) {
	work, err := s.Runs.Indexes.Retrieval.Provision(req.Profile)
	return func(ctx context.Context, send func(RetrievalEvent), _ *RetrievalEvent) error {
		return work(ctx, retrievalProgress(send))
	}, err
}

func (s *server) retrieve(ctx context.Context, req IndexRequest) (retrievalWork, error) {
	work, err := s.Runs.Indexes.Retrieve(ctx, index.Request(req))
	return func(ctx context.Context, send func(RetrievalEvent), _ *RetrievalEvent) error {
		return work(ctx, retrievalProgress(send), func(t index.TaskHits) {
			send(RetrievalEvent{Type: "task", Task: new(TaskHits(t))})
		})
	}, err
}
