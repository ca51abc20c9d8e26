package jobs

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/jobs/library"
	"assay/jobs/store"
	"assay/plugins"
	"assay/plugins/sdk"
)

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

// BenchmarkSettings returns what can be overridden of a benchmark.
func (s *Service) BenchmarkSettings(ctx context.Context, id string) (BenchmarkSettings, error) {
	p, err := s.Library.Catalog.Get(sdk.KindBenchmark, id)
	if err != nil {
		return BenchmarkSettings{}, fmt.Errorf("%w: %w", store.ErrNotFound, err)
	}
	b := p.Benchmark
	settings := BenchmarkSettings{Prompt: b.Prompt, Passed: b.Passed, Performed: b.Performed, Preserved: b.Preserved}
	for _, stage := range b.Stages {
		metric, err := s.Library.Catalog.Get(sdk.KindMetric, stage.Metric)
		if err != nil {
			return settings, err
		}
		shown := StageSettings{stage.Metric, metric.Description, !stage.Capture, sdk.Options{}, map[string]string{}}
		maps.Copy(shown.Options, stage.Options)
		maps.Copy(shown.Known, metric.Metric.Options)
		settings.Stages = append(settings.Stages, shown)
	}
	settings.Revision, err = s.Store.RevisedOverride(ctx, p.Name(), &settings.Overrides)
	return settings, err
}

// OverrideBenchmark replaces a benchmark's overrides, or returns a [Refusal]. An empty request resets them.
func (s *Service) OverrideBenchmark(ctx context.Context, id string, o OverrideRequest) (BenchmarkSettings, error) {
	p, err := s.Library.Catalog.Get(sdk.KindBenchmark, id)
	if err != nil {
		return BenchmarkSettings{}, fmt.Errorf("%w: %w", store.ErrNotFound, err)
	}
	maps.DeleteFunc(o.Options, func(_ string, options sdk.Options) bool { return len(options) == 0 })
	if o.Prompt != nil {
		*o.Prompt = strings.ReplaceAll(*o.Prompt, "\r\n", "\n")
	}
	changed, err := s.overridden(p, o)
	if err != nil {
		return BenchmarkSettings{}, err
	}
	if o.Prompt != nil || len(o.Options) > 0 {
		set, err := s.Library.Tasks(ctx, p, s.Progress)
		if err != nil {
			field := "options"
			if o.Prompt != nil {
				field = "prompt"
			}
			return BenchmarkSettings{}, refusef(field, "it cannot be checked without the benchmark's tasks: %w", err)
		}
		if err := s.checkOnTasks(p.Benchmark, changed.Benchmark, set, o); err != nil {
			return BenchmarkSettings{}, err
		}
	}
	revision := o.Revision
	o.Revision = nil
	if err := s.setOverride(ctx, p.Name(), o, revision); err != nil {
		return BenchmarkSettings{}, err
	}
	return s.BenchmarkSettings(ctx, id)
}

var errStale = &Conflict{"revision", store.ErrStale.Error()}

func (s *Service) setOverride(ctx context.Context, key string, value any, revision *string) error {
	err := s.Store.SetOverride(ctx, key, value, revision)
	if errors.Is(err, store.ErrStale) {
		return errStale
	}
	return err
}

// overridden returns a changed copy of a benchmark.
func (s *Service) overridden(p *plugins.Plugin, o OverrideRequest) (*plugins.Plugin, error) {
	if len(o.names()) == 0 {
		return p, nil
	}
	changed, b := *p, *p.Benchmark
	changed.Benchmark, b.Stages = &b, slices.Clone(b.Stages)
	if o.Prompt != nil {
		b.Prompt = *o.Prompt
		if blank(b.Prompt) {
			return nil, &Refusal{"prompt", errBlankPrompt}
		}
	}
	if o.Passed != nil {
		b.Passed = strings.TrimSpace(*o.Passed)
	}
	for i, stage := range b.Stages {
		b.Stages[i].Options = sdk.Options{}
		maps.Copy(b.Stages[i].Options, stage.Options)
		maps.Copy(b.Stages[i].Options, o.Options[stage.Metric])
	}
	if _, err := chooseStages(b.Stages, slices.Sorted(maps.Keys(o.Options))); err != nil {
		return nil, &Refusal{"options", err}
	}
	if err := s.Library.Catalog.CheckTasks(&changed, sdk.TaskSet{}); err != nil {
		return nil, &Refusal{"options", err}
	}
	if err := s.checkOptionTypes(p.Benchmark, p.Benchmark.TaskSet, o); err != nil {
		return nil, err
	}
	if err := library.CheckRules(s.Library.Catalog, &b); err != nil {
		return nil, &Refusal{"passed", err}
	}
	return &changed, nil
}

// names lists what is overridden, each with a digest of its value.
func (o OverrideRequest) names() (names []string) {
	note := func(name string, value any) {
		data, _ := json.Marshal(value) // it came from JSON
		names = append(names, fmt.Sprintf("%s (%.6x)", name, sha256.Sum256(data)))
	}
	if o.Prompt != nil {
		note("prompt", o.Prompt)
	}
	if o.Passed != nil {
		note("passed", o.Passed)
	}
	for _, metric := range slices.Sorted(maps.Keys(o.Options)) {
		note("options of "+metric, o.Options[metric])
	}
	return names
}

// outrank returns a repository's or a task's options without those that are overridden.
func (o OverrideRequest) outrank(own map[string]sdk.Options) map[string]sdk.Options {
	kept := maps.Clone(own)
	for metric, options := range own {
		kept[metric] = maps.Clone(options)
		for name := range o.Options[metric] {
			delete(kept[metric], name)
		}
	}
	return kept
}
