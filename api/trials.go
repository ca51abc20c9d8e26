package api

import (
	"context"
	"io"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"assay/artifacts"
	"assay/artifacts/result"
)

// TrialPage is a page of a run's trials.
type TrialPage struct {
	Items []result.Trial `json:"items" nullable:"false"`
	Next  *string        `json:"next" doc:"The cursor of the next page, or null on the last."`
}

func (s *server) addTrials() {
	route(s, operation("listTrials", http.MethodGet, "/api/runs/{id}/trials", "List a run's trials, in the order in which they run"),
		func(ctx context.Context, in *struct {
			ByID
			Paging
		},
		) (page TrialPage, err error) {
			page.Items, page.Next, err = s.Runs.Trials(ctx, in.ID, in.Cursor, in.Limit)
			return page, err
		})
	route(s, operation("getTrial", http.MethodGet, "/api/trials/{id}", "Get a trial"),
		func(ctx context.Context, in *ByID) (result.Trial, error) { return s.Runs.Trial(ctx, in.ID) })
	route(s, operation("skipTrial", http.MethodPost, "/api/trials/{id}/skip", "End a trial without a verdict"),
		func(ctx context.Context, in *ByID) (result.Trial, error) { return s.Runs.Skip(ctx, in.ID) })

	download := operation("getArtifact", http.MethodGet, "/api/trials/{id}/artifacts/{name}", "Download one of a trial's artifacts")
	download.Responses = map[string]*huma.Response{"200": {
		Description: "The file's bytes.",
		Content:     map[string]*huma.MediaType{"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}}
	huma.Register(s.api, download, s.getArtifact)
	// OpenAPI cannot say that a parameter may hold plain slashes.
	download.OperationID, download.Path, download.Hidden = "getArtifactByPath", "/api/trials/{id}/artifacts/{name...}", true
	huma.Register(s.api, download, s.getArtifact)
}

func (s *server) getArtifact(ctx context.Context, in *struct {
	ByID
	Name string `path:"name" doc:"As in the trial's artifacts. Its slashes may be escaped or not."`
},
) (*huma.StreamResponse, error) {
	a, body, err := s.Runs.Artifact(ctx, in.ID, in.Name)
	if err != nil {
		return nil, s.problem(ctx, err)
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		defer body.Close()
		ctx.SetHeader("Content-Type", artifacts.ContentType(a.Name))
		ctx.SetHeader("Content-Length", strconv.FormatInt(a.Size, 10))
		ctx.SetHeader("Content-Security-Policy", "sandbox")
		io.Copy(ctx.BodyWriter(), body) //nolint:errcheck // the length tells the client of a short copy
	}}, nil
}
