package api

import (
	"context"
	"net/http"

	"assay/agentrun/setup"
	"assay/jobs/evidence"
	"assay/jobs/settings"
)

// Setup is what an agent can be given besides the task.
type Setup struct {
	ID          string `json:"id"`
	Description string `json:"description"`
}

// SetupList is every setup.
type SetupList struct {
	Items []Setup `json:"items" nullable:"false"`
}

func (s *server) addSettings() {
	route(s, operation("listSetups", http.MethodGet, "/api/setups", "List the setups"),
		func(context.Context, *struct{}) (SetupList, error) {
			return SetupList{convert(setup.All(), func(s setup.Setup) Setup { return Setup{s.ID, s.Description} })}, nil
		})
	route(s, operation("getServices", http.MethodGet, "/api/services",
		"Say how the services and the workers are doing"),
		s.getServices)

	route(s, operation("getSettings", http.MethodGet, "/api/settings", "Get the run defaults and the retention"),
		func(ctx context.Context, _ *struct{}) (PreferenceLayers, error) {
			return preferencesAnswer(s.Runs.Settings.PreferenceLayers(ctx))
		})
	route(s, operation("putSettings", http.MethodPut, "/api/settings",
		"Replace the overrides of the run defaults and the retention"),
		func(ctx context.Context, in *struct{ Body PreferencesRequest }) (PreferenceLayers, error) {
			req := in.Body
			return preferencesAnswer(s.Runs.Settings.SetPreferences(ctx, req.value(), req.Revision, req.Discard))
		})
	route(s, operation("checkSettings", http.MethodPost, "/api/settings/check",
		"Say what evidence these overrides would delete, and store nothing"),
		func(ctx context.Context, in *struct{ Body PreferencesRequest }) (EvidenceLoss, error) {
			loss, err := s.Runs.Settings.CheckPreferences(ctx, in.Body.value(), in.Body.Revision)
			runs := convert(loss.Runs, func(r evidence.LostRun) LostRun { return LostRun(r) })
			return EvidenceLoss{loss.Bytes, runs}, err
		})

	const path = "/api/benchmarks/{id}/settings"
	route(s, operation("getBenchmarkSettings", http.MethodGet, path,
		"Get a benchmark's prompt, stages and expressions, and their overrides"),
		func(ctx context.Context, in *ByID) (BenchmarkSettings, error) {
			return benchmarkSettingsAnswer(s.Runs.Settings.BenchmarkSettings(ctx, in.ID))
		})
	route(s, operation("putBenchmarkSettings", http.MethodPut, path,
		"Replace a benchmark's overrides, which later runs freeze"),
		func(ctx context.Context, in *struct {
			ByID
			Body OverrideRequest
		},
		) (BenchmarkSettings, error) {
			req := in.Body
			return benchmarkSettingsAnswer(s.Runs.Settings.OverrideBenchmark(ctx, in.ID, req.value(), req.Revision))
		})
	route(s, operation("resetBenchmarkSettings", http.MethodDelete, path, "Remove a benchmark's overrides"),
		func(ctx context.Context, in *ByID) (BenchmarkSettings, error) {
			return benchmarkSettingsAnswer(s.Runs.Settings.OverrideBenchmark(ctx, in.ID, settings.Override{}, nil))
		})
}
