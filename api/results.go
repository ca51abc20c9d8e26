package api

import (
	"context"
	"io"
	"net/http"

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
	return s.Runs.Results.Compare(ctx, in.Runs, report.Options{
		Verdict: in.Verdict, By: in.By, Split: in.Split, Baseline: in.Baseline,
	})
}

func (s *server) addResults() {
	route(s, operation("compare", http.MethodGet, "/api/compare",
		"Compare runs: rates with intervals, paired differences, and warnings"), s.compare)
	fileRoute(s, operation("getReport", http.MethodGet, "/api/report.html",
		"Get a comparison as one self-contained page"), "text/html; charset=utf-8",
		func(ctx context.Context, in *CompareQuery) (servedFile, error) {
			comparison, err := s.compare(ctx, in)
			if err != nil {
				return servedFile{}, err
			}
			page, err := comparison.HTML()
			return servedFile{write: func(w io.Writer) error { _, err := w.Write(page); return err }}, err
		})

	const csvType = "text/csv; charset=utf-8"
	fileRoute(s, operation("getRunsCSV", http.MethodGet, "/api/runs.csv",
		"Download trials as CSV, a row each"), csvType,
		func(ctx context.Context, in *struct {
			Runs []string `query:"runs" maxItems:"256" doc:"Ids of runs or campaigns. The default is every run."`
		},
		) (servedFile, error) {
			write, err := s.Runs.Results.CSV(ctx, in.Runs)
			return servedFile{"runs.csv", write}, err
		})
	fileRoute(s, operation("getTrialsCSV", http.MethodGet, "/api/runs/{id}/trials.csv",
		"Download the trials of a run or a campaign as CSV"), csvType,
		func(ctx context.Context, in *ByID) (servedFile, error) {
			write, err := s.Runs.Results.CSV(ctx, []string{in.ID})
			return servedFile{"assay-" + in.ID + ".csv", write}, err
		})
}
