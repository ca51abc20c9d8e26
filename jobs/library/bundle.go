package library

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/plugins"
	"assay/plugins/glob"
	"assay/plugins/sdk"
)

// A bundle is a benchmark's data: one download that holds its tasks and its
// repositories. Each becomes a snapshot of its own, so that a workspace cannot
// hold a hidden test.

var errNotData = errors.New("these files are not its data")

// taskFiles stands for the part of the bundle that the module reads.
func taskFiles(p *plugins.Plugin) Repository {
	return Repository{
		Benchmark: p, Name: p.ID, Repository: sdk.Repository{
			Source: sdk.Source{Data: "."}, Tree: p.Benchmark.Data.Tree,
		},
	}
}

func (l *Library) included(ctx context.Context, p *plugins.Plugin, progress Progress) (*workspace.Snapshot, error) {
	data, err := l.Data(ctx, taskFiles(p), progress)
	if err != nil {
		return nil, err
	}
	return l.Snapshot(ctx, taskFiles(p), data.Tree, progress)
}

func (l *Library) fromBundle(ctx context.Context, r Repository, progress Progress) (Data, error) {
	p := r.Benchmark
	if p.Benchmark.Data == nil {
		return Data{}, fmt.Errorf("the benchmark %s no longer has the data that %s was in", p.ID, r.Name)
	}
	// A bundle that the user gave is not replaced by a download behind their back.
	if _, provisioned := l.Stored(taskFiles(p)); !provisioned {
		if err := l.provisionBundle(ctx, p, "", progress); err != nil {
			return Data{}, fmt.Errorf("%w\nWith a local copy, run: assay provision %s --from PATH", err, p.ID)
		}
	}
	data, ok := l.Stored(r)
	if !ok {
		return data, fmt.Errorf("the provisioned data lacks %s; provision %s again, from a complete copy",
			r.Source.Data, p.ID)
	}
	return data, nil
}

// provisionBundle reads the bundle from its source, or from a local path.
func (l *Library) provisionBundle(ctx context.Context, p *plugins.Plugin, from string, progress Progress) error {
	scratch, err := l.Runtime.TempDir("bundle")
	if err != nil {
		return err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	bundle := p.Benchmark.Data
	o, err := l.readBundle(ctx, p, from, scratch, progress)
	if err == nil && len(bundle.Files) > 0 {
		o.dir, err = gather(o.dir, bundle.Files, filepath.Join(scratch, "gathered"))
	} else if err == nil &&
		!slices.ContainsFunc(bundle.Include, func(name string) bool { return exists(filepath.Join(o.dir, name)) }) {
		err = fmt.Errorf("%w: they have none of %v", errNotData, bundle.Include)
	}
	if err == nil && len(bundle.Files) > 0 {
		// Any file may have been given, and must not take the place of good data.
		_, err = l.list(ctx, p, o.dir, progress)
	}
	if err != nil {
		return fmt.Errorf("provision %s: %w", p.ID, err)
	}

	// The task files go last, since they mark the bundle as provisioned.
	o.include = bundle.Include
	var tree string
	if bundle.Tree != "" {
		if tree, err = l.importTree(ctx, o, filepath.Join(scratch, "tasks")); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Benchmark.Repositories)) {
		r := Repository{Benchmark: p, Name: name, Repository: p.Benchmark.Repositories[name]}
		part := origin{
			dir: filepath.Join(o.dir, r.Source.Data), matchesPin: o.matchesPin,
			tasksDiffer: bundle.Tree != "" && bundle.Tree != tree,
		}
		switch {
		case r.Source.Data == "":
		case !exists(part.dir):
			progress(fmt.Sprintf("warning: the data lacks %s, so the tasks on %s cannot run", r.Source.Data, name))
			err = os.RemoveAll(l.dataPath(r))
		default:
			_, err = l.provision(ctx, r, progress, func(string) (origin, error) { return part, nil })
		}
		if err != nil {
			return err
		}
	}
	_, err = l.provision(ctx, taskFiles(p), progress, func(string) (origin, error) { return o, nil })
	return err
}

func (l *Library) readBundle(
	ctx context.Context, p *plugins.Plugin, from, scratch string, progress Progress,
) (origin, error) {
	source, only := p.Benchmark.Data.Source, p.Benchmark.Data.Files
	if from == "" {
		progress("downloading the data of " + p.ID)
		return l.fetch(ctx, Repository{Benchmark: p, Name: p.ID, Repository: sdk.Repository{Source: source}},
			scratch, progress, only...)
	}
	o, err := readLocal(ctx, source, from, scratch, progress, only...)
	if !errors.Is(err, workspace.ErrNoCommit) {
		return o, err
	}
	// Unlike a project's later commit, other data gives no solution away.
	progress(fmt.Sprintf("warning: %v, so its present files are used", err))
	if exists(filepath.Join(from, ".git")) {
		return origin{dir: from, matchesPin: new(false)}, nil
	}
	source.Ref = "HEAD"
	o, err = readLocal(ctx, source, from, scratch, progress)
	o.matchesPin = new(false)
	return o, err
}

// gather copies the files under root whose names match, or root itself if it is
// a file, into the new folder dir.
func gather(root string, patterns []string, dir string) (string, error) {
	if info, err := os.Stat(root); err != nil {
		return "", err
	} else if !info.IsDir() {
		return dir, copyFile(root, filepath.Join(dir, filepath.Base(root)))
	}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && (d.Name() == ".git" || d.Name() == "__MACOSX"):
			return fs.SkipDir
		// macOS keeps a file's attributes beside it, under its name with this in front.
		case d.IsDir() || strings.HasPrefix(d.Name(), "._") || !glob.MatchFile(patterns, name):
			return nil
		}
		return copyFile(filepath.Join(root, name), filepath.Join(dir, name))
	})
	if err == nil && !exists(dir) {
		err = fmt.Errorf("%w: none is named like %s", errNotData, strings.Join(patterns, " or "))
	}
	return dir, err
}
