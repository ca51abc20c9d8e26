package index

import (
	"context"
	"slices"

	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/plugins"
	"assay/plugins/sdk"
	"assay/rag"
)

// taskSource is some of a benchmark's tasks, and a way to their files that installs no environment.
type taskSource struct {
	library   *library.Library
	benchmark *plugins.Plugin
	set       sdk.TaskSet
	tasks     []sdk.Task
}

func selectTasks(
	ctx context.Context, l *library.Library, benchmark string, globs []string, progress library.Progress,
) (*taskSource, error) {
	t := &taskSource{library: l}
	var err error
	if t.benchmark, err = l.Catalog.Get(sdk.KindBenchmark, benchmark); err == nil {
		t.set, err = l.Tasks(ctx, t.benchmark, progress)
	}
	if err != nil {
		return nil, domain.Refuse("benchmark", err)
	}
	if t.tasks, err = library.Select(t.set, globs); err != nil {
		return nil, domain.Refuse("tasks", err)
	}
	return t, nil
}

func (t *taskSource) repositories() (names []string) {
	for _, task := range t.tasks {
		names = append(names, task.Repository)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *taskSource) files(ctx context.Context, name string, progress library.Progress) (rag.Source, error) {
	repo := library.Repository{Benchmark: t.benchmark, Name: name, Repository: t.set.Repositories[name]}
	data, err := t.library.Data(ctx, repo, progress)
	if err != nil {
		return rag.Source{}, err
	}
	snapshot, err := t.library.Snapshot(ctx, repo, data.Tree, progress)
	if err != nil {
		return rag.Source{}, err
	}
	return rag.Source{Name: repo.Pin(), Tree: data.Tree, Dir: snapshot.Files()}, nil
}

func (t *taskSource) index(
	ctx context.Context, e *rag.Engine, repository string, args Args, progress library.Progress,
) (*rag.Index, error) {
	files, err := t.files(ctx, repository, progress)
	if err != nil {
		return nil, err
	}
	return e.Ensure(ctx, files, args.Chunker, args.Profile, progress)
}
