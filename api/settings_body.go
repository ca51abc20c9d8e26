package api

import (
	"time"

	"assay/jobs/settings"
	"assay/plugins/sdk"
)

// PreferencesRequest overrides config.yaml for the whole deployment. A field that is left out is not overridden.
type PreferencesRequest struct {
	TimeoutSeconds *int     `json:"timeoutSeconds,omitempty" minimum:"1" maximum:"86400"`
	Repeats        *int     `json:"repeats,omitempty" minimum:"1" maximum:"10000"`
	RetentionBytes *int64   `json:"retentionBytes,omitempty" minimum:"0"`
	Discard        []string `json:"discard,omitempty" doc:"The ids of the runs whose evidence a lower cap may delete. It is refused if it would delete any other's."`
	Revision       *string  `json:"revision,omitempty" pattern:"^[0-9a-z]{1,64}$" doc:"The revision that was read. If given, the request is refused once the settings have another."`
}

// Preferences are the settings that can be changed while the deployment runs.
type Preferences struct {
	TimeoutSeconds int   `json:"timeoutSeconds" doc:"An agent's time, for a run that names none."`
	Repeats        int   `json:"repeats" doc:"Trials per task, for a run that names no number."`
	RetentionBytes int64 `json:"retentionBytes" doc:"The cap on stored evidence, or 0 for none."`
}

// PreferenceLayers shows where the preferences come from.
type PreferenceLayers struct {
	Effective Preferences        `json:"effective"`
	Defaults  Preferences        `json:"defaults" doc:"From config.yaml."`
	Overrides PreferencesRequest `json:"overrides"`
	Revision  string             `json:"revision" doc:"Changes with the overrides."`
}

func (r PreferencesRequest) value() settings.PreferenceOverrides {
	return settings.PreferenceOverrides{
		TimeoutSeconds: r.TimeoutSeconds, Repeats: r.Repeats, RetentionBytes: r.RetentionBytes,
	}
}

func preferencesAnswer(l settings.PreferenceLayers, err error) (PreferenceLayers, error) {
	o := l.Overrides
	return PreferenceLayers{
		Effective: Preferences(l.Effective), Defaults: Preferences(l.Defaults), Revision: l.Revision,
		Overrides: PreferencesRequest{
			TimeoutSeconds: o.TimeoutSeconds, Repeats: o.Repeats, RetentionBytes: o.RetentionBytes,
		},
	}, err
}

// EvidenceLoss is what a cap would delete of the runs that have ended.
type EvidenceLoss struct {
	Bytes int64     `json:"bytes"`
	Runs  []LostRun `json:"runs" nullable:"false" doc:"Oldest first."`
}

// LostRun is a run that would lose its evidence.
type LostRun struct {
	ID         string    `json:"id"`
	Benchmark  string    `json:"benchmark"`
	Agent      string    `json:"agent"`
	FinishedAt time.Time `json:"finishedAt"`
	Bytes      int64     `json:"bytes"`
	Later      bool      `json:"later" doc:"It ended last, so it is spared until another has."`
}

// OverrideRequest changes a benchmark for the runs that are submitted from then on.
type OverrideRequest struct {
	Prompt   *string                `json:"prompt,omitempty" maxLength:"100000" doc:"A Go template over a task, such as {{.Instruction}}."`
	Passed   *string                `json:"passed,omitempty" maxLength:"2000" doc:"The expression for passed."`
	Options  map[string]sdk.Options `json:"options,omitempty" doc:"By metric. They outrank a repository's and a task's own."`
	Revision *string                `json:"revision,omitempty" pattern:"^[0-9a-z]{1,64}$" doc:"The revision that was read. If given, the request is refused once the settings have another."`
}

// BenchmarkSettings are a benchmark's manifest, as far as it can be overridden, and the overrides.
type BenchmarkSettings struct {
	Prompt    string          `json:"prompt"`
	Passed    string          `json:"passed"`
	Performed string          `json:"performed"`
	Preserved string          `json:"preserved"`
	Stages    []StageSettings `json:"stages" nullable:"false"`
	Overrides OverrideRequest `json:"overrides"`
	Revision  string          `json:"revision" doc:"Changes with the overrides."`
}

// StageSettings are one stage as the manifest has it.
type StageSettings struct {
	Metric      string            `json:"metric"`
	Description string            `json:"description"`
	Gate        bool              `json:"gate"`
	Options     sdk.Options       `json:"options"`
	Known       map[string]string `json:"known" doc:"Each option that the metric takes, with its description."`
}

func (r OverrideRequest) value() settings.Override {
	return settings.Override{Prompt: r.Prompt, Passed: r.Passed, Options: r.Options}
}

func benchmarkSettingsAnswer(b settings.BenchmarkSettings, err error) (BenchmarkSettings, error) {
	o := b.Overrides
	return BenchmarkSettings{
		Prompt: b.Prompt, Passed: b.Passed, Performed: b.Performed, Preserved: b.Preserved, Revision: b.Revision,
		Stages:    convert(b.Stages, func(s settings.StageSettings) StageSettings { return StageSettings(s) }),
		Overrides: OverrideRequest{Prompt: o.Prompt, Passed: o.Passed, Options: o.Options},
	}, err
}
