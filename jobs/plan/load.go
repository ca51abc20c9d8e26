package plan

import (
	"context"

	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/plugins"
	"assay/plugins/sdk"
)

// load chooses a plan's tasks, and notes what they are today. The benchmark is given without its overrides.
func (p *Plan) load(
	ctx context.Context, l *library.Library, benchmark *plugins.Plugin, patterns []string, progress library.Progress,
) error {
	p.revisions, p.gateVersions = append(p.override.Names(), benchmark.Revision()), map[string]string{}
	for _, stage := range benchmark.Benchmark.Stages {
		metric, err := l.Catalog.Get(sdk.KindMetric, stage.Metric)
		if err != nil {
			return domain.Refuse("benchmark", err)
		}
		p.revisions = append(p.revisions, metric.Revision())
		if !stage.Capture {
			p.gateVersions[stage.Metric] = metric.Version
		}
	}
	set, err := l.Tasks(ctx, benchmark, progress)
	if err != nil {
		return domain.Refuse("benchmark", err)
	}
	if p.Tasks, err = library.Select(set, patterns); err != nil {
		return domain.Refuse("tasks", err)
	}
	p.repositories, p.pairs = set.Repositories, map[string][]sdk.Task{}
	for _, t := range set.Tasks {
		p.pairs[PairKey(t)] = append(p.pairs[PairKey(t)], t)
	}
	trees := map[string]string{}
	p.provisioned = func(name string) string {
		if _, known := trees[name]; !known {
			repo := library.Repository{Benchmark: benchmark, Name: name, Repository: p.repositories[name]}
			data, stored := l.Stored(repo)
			// Local files need no download, and may have been edited since the benchmark's findings were made.
			if !stored && len(benchmark.Findings) > 0 && isLocal(repo) {
				data, _ = l.Data(ctx, repo, progress) // A run reports why they cannot be read.
			}
			trees[name] = data.Tree
		}
		return trees[name]
	}
	causes := map[string]string{}
	p.unbuilt = func(name string) string {
		if _, known := causes[name]; !known {
			causes[name] = l.Unbuilt(
				library.Repository{Benchmark: benchmark, Name: name, Repository: p.repositories[name]},
			)
		}
		return causes[name]
	}
	return nil
}

func isLocal(r library.Repository) bool {
	return r.Source.Path != "" || r.Source.Data != "" && r.Benchmark.Benchmark.Data.Source.Path != ""
}
