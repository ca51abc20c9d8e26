package library

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"assay/agentrun/workspace"
	"assay/plugins"
	"assay/plugins/sdk"
)

// ProvisionRequest says what to provision.
type ProvisionRequest struct {
	// Tasks are globs over task keys. With none it is every task, or no task if the benchmark is provisioned on demand.
	Tasks []string
	// From is a clone, a folder, an archive or a data file to read instead of downloading.
	From string
	// Refresh downloads again, in place of what was provisioned.
	Refresh bool
}

// Provision gets all that the matching tasks of a benchmark need.
func (l *Library) Provision(
	ctx context.Context, p *plugins.Plugin, req ProvisionRequest, progress Progress,
) ([]Data, error) {
	given := req.From != ""
	if err := l.provisionData(ctx, p, &req, progress); err != nil {
		return nil, err
	}
	if p.Benchmark.OnDemand && len(req.Tasks) == 0 && given && l.NeedsData(p) {
		return nil, nil // only clones were given, which is no reason for a download
	}
	set, err := l.Tasks(ctx, p, progress)
	if err != nil {
		return nil, err
	}
	var all []Data
	if data, ok := l.storedData(p); ok && p.Benchmark.OnDemand {
		all = append(all, data)
	}
	if p.Benchmark.OnDemand && len(req.Tasks) == 0 {
		progress(fmt.Sprintf("%s has %d tasks. Each is provisioned when it first runs, or now with --task", p.ID,
			len(set.Tasks)))
		return all, nil
	}
	tasks, err := Select(set, req.Tasks)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, t := range tasks {
		if !slices.Contains(names, t.Repository) {
			names = append(names, t.Repository)
		}
	}

	// What is wrong with one repository does not stop the others.
	var faults []error
	for _, name := range names {
		r := Repository{Benchmark: p, Name: name, Repository: set.Repositories[name]}
		data, err := l.provisionRepository(ctx, r, req, len(names) == 1, progress)
		switch {
		case err == nil:
			all = append(all, data)
		case errors.Is(err, ErrSetupFailed) || errors.Is(err, workspace.ErrNoCommit):
			faults = append(faults, err)
		default:
			return nil, errors.Join(append(faults, err)...)
		}
	}
	if len(faults) > 0 && len(names) > 1 {
		faults = append(faults,
			fmt.Errorf("the other %d of %d repositories are provisioned", len(names)-len(faults), len(names)))
	}
	return all, errors.Join(append(faults, l.installMetrics(ctx, p, progress))...)
}

// NeedsData reports whether listing a benchmark's tasks would download something.
func (l *Library) NeedsData(p *plugins.Plugin) bool {
	_, stored := l.storedData(p)
	return p.Benchmark.Data != nil && !stored
}

func (l *Library) storedData(p *plugins.Plugin) (Data, bool) {
	if p.Benchmark.Data == nil {
		return Data{}, false
	}
	return l.Stored(taskFiles(p))
}

// provisionData deals with what of a request is about the benchmark's data, and
// takes that out of it.
func (l *Library) provisionData(
	ctx context.Context, p *plugins.Plugin, req *ProvisionRequest, progress Progress,
) error {
	b, from := p.Benchmark, req.From
	var clones []string
	if b.OnDemand && from != "" {
		if clones = clonesAt(from); len(clones) > 0 {
			req.From = ""
			if err := l.rememberClones(p, clones, progress); err != nil {
				return err
			}
		}
	}
	// On demand, to refresh some tasks is to refresh their repositories.
	if b.Data == nil || (from == "" && (!req.Refresh || (b.OnDemand && len(req.Tasks) > 0))) {
		return nil
	}
	req.From, req.Refresh = "", false
	if err := l.provisionBundle(ctx, p, from, progress); !errors.Is(err, errNotData) || len(clones) == 0 {
		return err
	}
	return nil
}

func (l *Library) provisionRepository(
	ctx context.Context, r Repository, req ProvisionRequest, only bool, progress Progress,
) (data Data, err error) {
	switch {
	case req.From != "":
		data, err = l.DataFrom(ctx, r, req.From, only, progress)
	case req.Refresh:
		data, err = l.download(ctx, r, progress)
	default:
		data, err = l.Data(ctx, r, progress)
	}
	if err != nil {
		return data, err
	}
	tools, err := l.Install(ctx, slices.Concat(r.Environment, r.Benchmark.Benchmark.Environment), progress)
	if err != nil || r.Setup == nil {
		return data, err
	}
	snapshot, err := l.Snapshot(ctx, r, data.Tree, progress)
	if err == nil {
		_, err = l.dependencies(ctx, r, snapshot, tools, "", req.Refresh, progress)
	}
	return data, err
}

func (l *Library) installMetrics(ctx context.Context, p *plugins.Plugin, progress Progress) error {
	for _, stage := range p.Benchmark.Stages {
		metric, err := l.Catalog.Get(sdk.KindMetric, stage.Metric)
		if err == nil {
			_, err = l.Install(ctx, metric.Among(p.Benchmark.Stages).Tools, progress)
		}
		if err != nil {
			return err
		}
	}
	return l.Runtime.Check(ctx, progress)
}
