package settings

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/jobs/store"
	"assay/plugins"
	"assay/plugins/sdk"
)

// Override changes a benchmark for the runs that are submitted from then on.
type Override struct {
	Prompt *string `json:"prompt,omitempty"`
	Passed *string `json:"passed,omitempty"`
	// By metric. They outrank a repository's and a task's own.
	Options map[string]sdk.Options `json:"options,omitempty"`
}

// BenchmarkSettings are a benchmark's manifest, as far as it can be overridden, and the overrides.
type BenchmarkSettings struct {
	Prompt    string
	Passed    string
	Performed string
	Preserved string
	Stages    []StageSettings
	Overrides Override
	Revision  string
}

// StageSettings are one stage as the manifest has it.
type StageSettings struct {
	Metric      string
	Description string
	Gate        bool
	Options     sdk.Options
	Known       map[string]string // Each option that the metric takes, with its description.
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

// OverrideBenchmark replaces a benchmark's overrides, or returns a [domain.Refusal]. An empty one resets them.
// Given a revision, it refuses once the settings have another.
func (s *Service) OverrideBenchmark(
	ctx context.Context, id string, o Override, revision *string,
) (BenchmarkSettings, error) {
	p, err := s.Library.Catalog.Get(sdk.KindBenchmark, id)
	if err != nil {
		return BenchmarkSettings{}, fmt.Errorf("%w: %w", store.ErrNotFound, err)
	}
	maps.DeleteFunc(o.Options, func(_ string, options sdk.Options) bool { return len(options) == 0 })
	if o.Prompt != nil {
		*o.Prompt = strings.ReplaceAll(*o.Prompt, "\r\n", "\n")
	}
	changed, err := s.apply(p, o)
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
			return BenchmarkSettings{}, domain.Refusef(field,
				"it cannot be checked without the benchmark's tasks: %w", err)
		}
		if err := s.checkOnTasks(p.Benchmark, changed.Benchmark, set, o); err != nil {
			return BenchmarkSettings{}, err
		}
	}
	if err := s.setOverride(ctx, p.Name(), o, revision); err != nil {
		return BenchmarkSettings{}, err
	}
	return s.BenchmarkSettings(ctx, id)
}

// apply returns a changed copy of a benchmark.
func (s *Service) apply(p *plugins.Plugin, o Override) (*plugins.Plugin, error) {
	if len(o.Names()) == 0 {
		return p, nil
	}
	changed, b := *p, *p.Benchmark
	changed.Benchmark, b.Stages = &b, slices.Clone(b.Stages)
	if o.Prompt != nil {
		b.Prompt = *o.Prompt
		if library.Blank(b.Prompt) {
			return nil, domain.Refuse("prompt", library.ErrBlankPrompt)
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
	if _, err := library.ChooseStages(b.Stages, slices.Sorted(maps.Keys(o.Options))); err != nil {
		return nil, domain.Refuse("options", err)
	}
	if err := s.Library.Catalog.CheckTasks(&changed, sdk.TaskSet{}); err != nil {
		return nil, domain.Refuse("options", err)
	}
	if err := s.checkOptionTypes(p.Benchmark, p.Benchmark.TaskSet, o); err != nil {
		return nil, err
	}
	if err := library.CheckRules(s.Library.Catalog, &b); err != nil {
		return nil, domain.Refuse("passed", err)
	}
	return &changed, nil
}

// Names lists what is overridden, each with a digest of its value.
func (o Override) Names() (names []string) {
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

// Outrank returns a repository's or a task's options without those that are overridden.
func (o Override) Outrank(own map[string]sdk.Options) map[string]sdk.Options {
	kept := maps.Clone(own)
	for metric, options := range own {
		kept[metric] = maps.Clone(options)
		for name := range o.Options[metric] {
			delete(kept[metric], name)
		}
	}
	return kept
}

// Overridden returns a benchmark as a run that is submitted now gets it, and what was changed.
func (s *Service) Overridden(ctx context.Context, p *plugins.Plugin) (_ *plugins.Plugin, o Override, err error) {
	if err := s.Store.Override(ctx, p.Name(), &o); err != nil {
		return nil, o, err
	}
	changed, err := s.apply(p, o)
	if err != nil {
		return nil, o, domain.Refusef("benchmark",
			"the overrides of %s no longer fit it; reset them in its settings: %w", p.ID, err)
	}
	return changed, o, nil
}
