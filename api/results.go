package api

import (
	"context"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"assay/artifacts/report"
)

// CompareQuery chooses runs, and what to compare them by.
type CompareQuery struct {
	Runs     []string `query:"runs" required:"true" minItems:"1" maxItems:"256" doc:"Ids of runs or campaigns."`
	Verdict  string   `query:"verdict" doc:"passed, performed, preserved or verified: that of differences, breakdowns and repeats. The default is verified, or passed if some run has only that."`
	By       []string `query:"by" maxItems:"100" doc:"The facets to break down. The default is those with 2 to 24 values."`
	Split    string   `query:"split" doc:"A facet, each of whose values then counts as a run of its own."`
	Baseline string   `query:"baseline" doc:"The id or letter of the run that the others are tested against. The default is each against each."`
}

func (s *server) compare(ctx context.Context, in *CompareQuery) (report.Comparison, error) {
	return s.Runs.Compare(ctx, in.Runs, report.Options{Verdict: in.Verdict, By: in.By, Split: in.Split, Baseline: in.Baseline})
}

func (s *server) addResults() {
	s.addArchives()
	route(s, operation("compare", http.MethodGet, "/api/compare", "Compare runs: rates with intervals, paired differences, and warnings"), s.compare)
	fileRoute(s, operation("getReport", http.MethodGet, "/api/report.html", "Get a comparison as one self-contained page"), "text/html; charset=utf-8",
		func(ctx context.Context, in *CompareQuery) (servedFile, error) {
			comparison, err := s.compare(ctx, in)
			if err != nil {
				return servedFile{}, err
			}
			page, err := comparison.HTML()
			return servedFile{write: func(w io.Writer) error { _, err := w.Write(page); return err }}, err
		})

	const csvType = "text/csv; charset=utf-8"
	fileRoute(s, operation("getRunsCSV", http.MethodGet, "/api/runs.csv", "Download trials as CSV, a row each"), csvType,
		func(ctx context.Context, in *struct {
			Runs []string `query:"runs" maxItems:"256" doc:"Ids of runs or campaigns. The default is every run."`
		},
		) (servedFile, error) {
			write, err := s.Runs.CSV(ctx, in.Runs)
			return servedFile{"runs.csv", write}, err
		})
	fileRoute(s, operation("getTrialsCSV", http.MethodGet, "/api/runs/{id}/trials.csv", "Download the trials of a run or a campaign as CSV"), csvType,
		func(ctx context.Context, in *ByID) (servedFile, error) {
			write, err := s.Runs.CSV(ctx, []string{in.ID})
			return servedFile{"assay-" + in.ID + ".csv", write}, err
		})
}

// servedFile is a response that is streamed. With a name, a browser saves it.
type servedFile struct {
	name  string
	write func(io.Writer) error
}

// fileRoute registers an operation that answers with a file.
func fileRoute[In any](s *server, op huma.Operation, contentType string, open func(context.Context, *In) (servedFile, error)) {
	mediaType, _, _ := strings.Cut(contentType, ";")
	op.Responses = map[string]*huma.Response{"200": {Description: "The file.", Content: binaryContent(mediaType)}}
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		file, err := open(ctx, in)
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		return &huma.StreamResponse{Body: func(out huma.Context) {
			out.SetHeader("Content-Type", contentType)
			out.SetHeader("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
			if file.name != "" {
				out.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.name}))
			}
			if err := file.write(out.BodyWriter()); err != nil {
				if ctx.Err() == nil {
					s.Log.WarnContext(ctx, "a download was cut short", "route", op.Path, "error", err)
				}
				// A body that ended cleanly would pass for the whole file.
				panic(http.ErrAbortHandler)
			}
		}}, nil
	})
}

func binaryContent(mediaType string) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
}
