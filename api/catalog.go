package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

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

func (s *server) addCatalog() {
	route(s, operation("listPlugins", http.MethodGet, "/api/plugins", "List the plugins, broken ones too"),
		s.listPlugins)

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

func (s *server) benchmark(id string) (*plugins.Plugin, error) {
	p, err := s.Library.Catalog.Get(sdk.KindBenchmark, id)
	if err != nil {
		return nil, huma.Error404NotFound(err.Error())
	}
	return p, nil
}
