package api

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"

	"github.com/danielgtaylor/huma/v2"

	"assay/jobs/catalog"
	"assay/jobs/library"
	"assay/plugins"
	"assay/plugins/sdk"
)

// Plugin is an entry of the catalog.
type Plugin struct {
	Kind        string  `json:"kind" doc:"benchmarks, agents, evaluation or lsp."`
	ID          string  `json:"id"`
	Version     string  `json:"version"`
	Description string  `json:"description"`
	Shipped     bool    `json:"shipped"`
	Digest      string  `json:"digest"`
	Error       *string `json:"error" doc:"Why it cannot be used."`

	Setups  []string   `json:"setups,omitempty" nullable:"false" doc:"For an agent: the setups that it can run."`
	Wires   []sdk.Wire `json:"wires,omitempty" nullable:"false" doc:"For an agent: the wire formats that it speaks."`
	Model   sdk.Need   `json:"model,omitempty" doc:"For an agent: whether a model is required, optional or none."`
	Untried bool       `json:"untried" doc:"It was written from documentation, and has not run."`

	TakesCommand bool    `json:"takesCommand" doc:"For an agent: a run must give it a command."`
	Missing      *string `json:"missing" doc:"For an agent: why it cannot run on this server, such as a secret that is not set."`
	NeedsData    bool    `json:"needsData" doc:"For a benchmark: its data is not provisioned, so listing its tasks downloads it."`
}

// PluginList is the catalog.
type PluginList struct {
	Items []Plugin `json:"items" nullable:"false"`
}

// Task is a benchmark's task.
type Task struct {
	TaskKey     string            `json:"taskKey"`
	PairKey     string            `json:"pairKey"`
	ClusterKey  string            `json:"clusterKey"`
	Repository  string            `json:"repository"`
	Instruction string            `json:"instruction"`
	Facets      map[string]string `json:"facets"`
	HasSolution bool              `json:"hasSolution"`
	Provisioned bool              `json:"provisioned" doc:"Its repository is here. Its tools and dependencies may not be."`
	Unavailable *string           `json:"unavailable" doc:"Why it cannot run."`
	Repairs     []string          `json:"repairs,omitempty" nullable:"false" doc:"What had to be mended in the published task."`
}

// TaskList is a benchmark's tasks.
type TaskList struct {
	Items []Task `json:"items" nullable:"false"`
}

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

// ProvisionEvent is a line of progress or, last, the outcome.
type ProvisionEvent struct {
	Type    string         `json:"type" doc:"progress, and then done or error."`
	Message string         `json:"message,omitempty"`
	Items   []library.Data `json:"items,omitempty" nullable:"false"`
}

func (s *server) addCatalog() {
	route(s, operation("listPlugins", http.MethodGet, "/api/plugins", "List the plugins, broken ones too"),
		s.listPlugins)
	route(s, operation("listProviders", http.MethodGet, "/api/providers", "List the providers"), s.listProviders)
	route(s, operation("listTasks", http.MethodGet, "/api/benchmarks/{id}/tasks", "List a benchmark's tasks"),
		s.listTasks)
	huma.Register(s.api,
		streaming[ProvisionEvent](s, operation("provision", http.MethodPost, "/api/benchmarks/{id}/provision",
			"Download a benchmark's repositories and tools, with progress")), s.provision)
}

func (s *server) listPlugins(context.Context, *struct{}) (list PluginList, _ error) {
	for _, p := range s.Library.Catalog.All() {
		item := Plugin{
			Kind: string(p.Kind), ID: p.ID, Version: p.Version, Description: p.Description, Shipped: p.Shipped,
			Digest: p.Digest,
		}
		if p.Err != nil {
			item.Error = new(p.Err.Error())
		} else if a := p.Agent; a != nil {
			item.Setups, item.Wires, item.Model, item.Untried = a.Setups, a.Wires, a.Model, a.Untried
			item.TakesCommand, item.Missing = a.TakesCommand, s.missing(p)
		} else if p.Benchmark != nil {
			item.NeedsData = s.Library.NeedsData(p)
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (s *server) missing(agent *plugins.Plugin) *string {
	if s.Runs != nil {
		if err := s.Library.AgentMissing(agent, s.Runs.Planner.Secrets); err != nil {
			return new(err.Error())
		}
	}
	return nil
}

func (s *server) listProviders(context.Context, *struct{}) (ProviderList, error) {
	list := ProviderList{Items: []Provider{}}
	for _, name := range s.Providers.Names() {
		p := s.Providers[name]
		item := Provider{ID: name, BaseURL: p.PublicURL(), Wires: p.Wires}
		if p.Missing != "" {
			item.Missing = &p.Missing
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (s *server) benchmark(id string) (*plugins.Plugin, error) {
	p, err := s.Library.Catalog.Get(sdk.KindBenchmark, id)
	if err != nil {
		return nil, huma.Error404NotFound(err.Error())
	}
	return p, nil
}

// TaskQuery selects a benchmark's tasks.
type TaskQuery struct {
	ByID
	Tasks []string `query:"task,explode" doc:"Globs over task keys. The default is every task."`
}

func (s *server) listTasks(ctx context.Context, in *TaskQuery) (list TaskList, _ error) {
	benchmark, err := s.benchmark(in.ID)
	if err != nil {
		return list, err
	}
	set, err := s.Library.Tasks(ctx, benchmark, s.Progress)
	if err != nil {
		return list, err
	}
	tasks, err := library.Match(set, in.Tasks)
	if err != nil {
		return list, huma.Error422UnprocessableEntity(err.Error())
	}
	entries := catalog.Describe(s.Library, benchmark, set, tasks)
	if s.Runs != nil {
		if err := catalog.AddAudits(ctx, s.Runs.Planner, in.ID, entries); err != nil {
			return list, err
		}
	}
	for _, e := range entries {
		item := Task{
			TaskKey: e.Task.Key, PairKey: e.PairKey, ClusterKey: e.ClusterKey, Repository: e.Task.Repository,
			Instruction: e.Task.Instruction, Facets: e.Facets, HasSolution: e.Task.Solution != "",
			Provisioned: e.Provisioned, Repairs: e.Task.Repairs,
		}
		if e.Unavailable != "" {
			item.Unavailable = &e.Unavailable
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (s *server) provision(_ context.Context, in *struct {
	ByID
	Body *library.ProvisionRequest
},
) (*huma.StreamResponse, error) {
	req := cmp.Or(in.Body, &library.ProvisionRequest{})
	benchmark, err := s.benchmark(in.ID)
	if err != nil {
		return nil, err
	}
	if req.From != "" && !filepath.IsAbs(req.From) {
		return nil, huma.Error422UnprocessableEntity("from must be an absolute path on the server")
	}
	return eventStream(func(ctx context.Context, out *eventWriter) {
		data, err := s.Library.Provision(ctx, benchmark, *req, func(text string) {
			out.sendNow(ProvisionEvent{Type: "progress", Message: text})
		})
		if err != nil {
			out.sendNow(ProvisionEvent{Type: "error", Message: err.Error()})
			return
		}
		out.sendNow(ProvisionEvent{Type: "done", Items: data})
	}), nil
}
