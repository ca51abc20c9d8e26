// Package api is Assay's HTTP surface. It holds no domain logic.
package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"

	"assay/api/dashboard"
	"assay/jobs"
	"assay/jobs/index"
	"assay/jobs/library"
	"assay/jobs/providers"
	"assay/plugins/textfile"
)

// Options configure the handler.
type Options struct {
	Library   *library.Library
	Providers providers.Providers
	Ollama    *providers.Ollama
	// Runs may be nil, for a server without a database. It then has only the
	// catalog's routes.
	Runs *jobs.Service
	// Token is required as a bearer token. It is empty only for a server that
	// no other process can reach.
	Token string
	// SignIn may be nil.
	SignIn *SignInCode
	// AnyHost also serves requests that are not addressed to loopback.
	AnyHost bool
	Log     *slog.Logger
	// Progress tells of a download that a request has to wait for.
	Progress library.Progress
}

type server struct {
	Options
	api huma.API
}

// New returns the handler for every route.
func New(opts Options) http.Handler {
	mux := http.NewServeMux()
	newServer(mux, opts)
	pages := dashboard.Handler()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if isPage(r) {
			pages.ServeHTTP(w, r)
		} else {
			noRoute(mux, w, r)
		}
	})
	// Reads are left out: a dashboard's polling would bury the runs' traces.
	return guard(opts, otelhttp.NewHandler(mux, "api",
		otelhttp.WithFilter(func(r *http.Request) bool { return r.Method != http.MethodGet }),
		otelhttp.WithSpanNameFormatter(func(_ string, r *http.Request) string {
			_, pattern := mux.Handler(r)
			return pattern
		})))
}

// Document returns the OpenAPI document.
func Document() ([]byte, error) {
	s := newServer(http.NewServeMux(), Options{Runs: &jobs.Service{Indexes: &index.Service{}}})
	data, err := json.MarshalIndent(s.api.OpenAPI(), "", "  ")
	return append(data, '\n'), err
}

func newServer(mux *http.ServeMux, opts Options) *server {
	config := huma.DefaultConfig("Assay", "1")
	config.Info.Description = "Runs coding agents on refactoring tasks, and judges whether each refactoring " +
		"was performed and whether behaviour was preserved. " +
		"Responses may gain fields; ignore those that you do not know."
	// No $schema field in every answer, and no page that loads from another host.
	config.CreateHooks, config.SchemasPath, config.DocsPath = nil, "", ""
	lenient := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: func(data []byte, v any) error {
		return json.Unmarshal(textfile.TrimBOM(data), v)
	}}
	// The form type is what curl -d sends, whatever the body is.
	config.Formats = map[string]huma.Format{
		"application/json": lenient, "json": lenient, "application/x-www-form-urlencoded": lenient,
	}
	config.Transformers = []huma.Transformer{explain}
	config.OnAddOperation = append(config.OnAddOperation, noteBodySchema)
	s := &server{Options: opts, api: humago.New(mux, config)}
	s.api.UseMiddleware(s.refuseEmptyLists)

	s.addHealth()
	s.addSession()
	s.addCatalog()
	s.addModels()
	if s.Runs != nil {
		s.addRuns()
		s.addPull()
		s.addTrials()
		s.addEvidence()
		s.addCampaigns()
		s.addSettings()
		s.addScoring()
		s.addArchives()
		s.addResults()
	}
	s.addRetrieval(mux)
	for name, schema := range s.api.OpenAPI().Components.Schemas.Map() {
		if !strings.HasSuffix(name, "Request") &&
			!slices.Contains([]string{"Sampling", "Budget", "SelfCheck", "Retrieval"}, name) {
			// Or a strict client would refuse the next release's answers.
			schema.AdditionalProperties = nil
		}
	}
	return s
}

// Health is the answer of a server that is well.
type Health struct {
	Status string `json:"status"`
}

func (s *server) addHealth() {
	route(s, operation("getHealth", http.MethodGet, "/healthz", "Say that the process is alive"),
		func(context.Context, *struct{}) (Health, error) { return Health{"ok"}, nil })
	route(s, operation("getReadiness", http.MethodGet, "/readyz", "Check the database and the object store"),
		func(ctx context.Context, _ *struct{}) (Health, error) {
			if s.Runs != nil {
				if err := s.Runs.Ready(ctx); err != nil {
					return Health{}, huma.Error503ServiceUnavailable(err.Error())
				}
			}
			return Health{"ok"}, nil
		})
}

// isPage reports whether a request is for the dashboard's own files, which hold no data.
func isPage(r *http.Request) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return (r.Method == http.MethodGet || r.Method == http.MethodHead) && first != "api" && first != "mcp" &&
		!strings.HasPrefix(first, "openapi")
}
