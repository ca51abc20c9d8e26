package api

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/danielgtaylor/huma/v2"

	"assay/jobs/library"
)

// ProvisionRequest says what to provision.
type ProvisionRequest struct {
	Tasks   []string `json:"tasks,omitempty" minItems:"1" maxItems:"10000" doc:"Globs over task keys. The default is every task, or none if the benchmark is provisioned on demand."`
	From    string   `json:"from,omitempty" doc:"An absolute path on the server to read instead of downloading: a clone, a folder, an archive or a data file."`
	Refresh bool     `json:"refresh,omitempty" doc:"Download again, in place of what was provisioned."`
}

// ProvisionEvent is a line of progress or, last, the outcome.
type ProvisionEvent struct {
	Type    string         `json:"type" doc:"progress, and then done or error."`
	Message string         `json:"message,omitempty"`
	Items   []library.Data `json:"items,omitempty" nullable:"false"`
}

func (s *server) provision(_ context.Context, in *struct {
	ByID
	Body *ProvisionRequest
},
) (*huma.StreamResponse, error) {
	req := cmp.Or(in.Body, &ProvisionRequest{})
	benchmark, err := s.benchmark(in.ID)
	if err != nil {
		return nil, err
	}
	if req.From != "" && !filepath.IsAbs(req.From) {
		return nil, huma.Error422UnprocessableEntity("from must be an absolute path on the server")
	}
	return eventStream(func(ctx context.Context, out *eventWriter) {
		data, err := s.Library.Provision(ctx, benchmark, library.ProvisionRequest(*req), func(text string) {
			out.sendNow(ProvisionEvent{Type: "progress", Message: text})
		})
		if err != nil {
			out.sendNow(ProvisionEvent{Type: "error", Message: err.Error()})
			return
		}
		out.sendNow(ProvisionEvent{Type: "done", Items: data})
	}), nil
}
