package api

import (
	"context"
	"net/http"

	"assay/jobs"
)

// SetupList is every setup.
type SetupList struct {
	Items []jobs.Setup `json:"items" nullable:"false"`
}

func (s *server) addSettings() {
	route(s, operation("listSetups", http.MethodGet, "/api/setups", "List the setups"),
		func(context.Context, *struct{}) (SetupList, error) { return SetupList{jobs.Setups()}, nil })
	route(s,
		operation("getServices", http.MethodGet, "/api/services", "Say how the services and the workers are doing"),
		func(ctx context.Context, _ *struct{}) (jobs.Services, error) { return s.Runs.Services(ctx), nil })

	route(s, operation("getSettings", http.MethodGet, "/api/settings", "Get the run defaults and the retention"),
		func(ctx context.Context, _ *struct{}) (jobs.PreferenceLayers, error) {
			return s.Runs.PreferenceLayers(ctx)
		})
	route(s, operation("putSettings", http.MethodPut, "/api/settings",
		"Replace the overrides of the run defaults and the retention"),
		func(ctx context.Context, in *struct{ Body jobs.PreferencesRequest }) (jobs.PreferenceLayers, error) {
			return s.Runs.SetPreferences(ctx, in.Body)
		})
	route(s, operation("checkSettings", http.MethodPost, "/api/settings/check",
		"Say what evidence these overrides would delete, and store nothing"),
		func(ctx context.Context, in *struct{ Body jobs.PreferencesRequest }) (jobs.EvidenceLoss, error) {
			return s.Runs.CheckPreferences(ctx, in.Body)
		})

	const path = "/api/benchmarks/{id}/settings"
	route(s, operation("getBenchmarkSettings", http.MethodGet, path,
		"Get a benchmark's prompt, stages and expressions, and their overrides"),
		func(ctx context.Context, in *ByID) (jobs.BenchmarkSettings, error) {
			return s.Runs.BenchmarkSettings(ctx, in.ID)
		})
	route(s, operation("putBenchmarkSettings", http.MethodPut, path,
		"Replace a benchmark's overrides, which later runs freeze"),
		func(ctx context.Context, in *struct {
			ByID
			Body jobs.OverrideRequest
		},
		) (jobs.BenchmarkSettings, error) {
			return s.Runs.OverrideBenchmark(ctx, in.ID, in.Body)
		})
	route(s, operation("resetBenchmarkSettings", http.MethodDelete, path, "Remove a benchmark's overrides"),
		func(ctx context.Context, in *ByID) (jobs.BenchmarkSettings, error) {
			return s.Runs.OverrideBenchmark(ctx, in.ID, jobs.OverrideRequest{})
		})
}
