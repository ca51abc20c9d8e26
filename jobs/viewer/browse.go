package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/jobs/store"
	"assay/plugins/sdk"
)

// Diff is a trial's change, for people to read. The artifact has its exact bytes.
type Diff struct {
	Patch     string
	Live      bool
	Available bool // False if there is neither a workspace nor a stored patch.
	Truncated bool // It is over 8 MiB, and a part is left out.
}

// askAgent asks about the workspace while there is one. Otherwise it returns the trial as it is by then.
func (v *Viewer) askAgent(ctx context.Context, trialID string, q question) (*domain.Trial, *answer, error) {
	t, err := v.Store.Trial(ctx, trialID)
	if err != nil || t.Phase != domain.PhaseAgent {
		return t, nil, err
	}
	if a, err := v.ask(ctx, t, q); err != nil || !a.Ended {
		return t, &a, err
	}
	t, err = v.Store.Trial(ctx, trialID)
	return t, nil, err
}

// Diff returns a trial's change so far.
func (v *Viewer) Diff(ctx context.Context, trialID string) (Diff, error) {
	t, live, err := v.askAgent(ctx, trialID, question{Diff: true})
	if err != nil {
		return Diff{}, err
	} else if live != nil {
		return Diff{Patch: string(live.Data), Live: true, Available: true, Truncated: live.Truncated}, nil
	}
	for _, name := range []string{result.PatchFile, result.PartialPatchFile} {
		a, body, err := v.stored(ctx, t.Record, name)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return Diff{}, err
		}
		data, err := io.ReadAll(io.LimitReader(body, min(a.Size, maxLiveBytes)))
		body.Close()
		return Diff{
			Patch: string(data), Available: true, Truncated: a.Size > maxLiveBytes || name != result.PatchFile,
		}, err
	}
	return Diff{}, nil
}

// File is one path of a trial's repository, with the agent's change.
type File struct {
	Path string
	Live bool
	workspace.Node
}

// File reads a path from the agent's workspace, or else from the snapshot and the stored patch.
func (v *Viewer) File(ctx context.Context, trialID, path string) (file File, err error) {
	missing := fmt.Errorf("the path %.200q: %w", path, store.ErrNotFound)
	file.Path = cmp.Or(strings.Trim(path, "/"), ".")
	if !fs.ValidPath(file.Path) || strings.ContainsRune(path, 0) {
		return file, missing
	}
	t, live, err := v.askAgent(ctx, trialID, question{Path: file.Path})
	switch {
	case err != nil:
	case live == nil:
		if file.Node, err = v.storedFile(ctx, t, file.Path); errors.Is(err, fs.ErrNotExist) {
			err = missing
		}
	case live.Absent:
		err = missing
	default:
		file.Node, file.Live = live.Node, true
		file.Entries = append([]workspace.Entry{}, file.Entries...)
	}
	return file, err
}

var treeID = regexp.MustCompile(`^[0-9a-f]{40}$`)

func (v *Viewer) storedFile(ctx context.Context, t *domain.Trial, path string) (node workspace.Node, _ error) {
	snapshot, err := v.snapshotOf(ctx, t)
	if err != nil {
		return node, domain.Conflict("the trial's repository cannot be shown: " + err.Error())
	}
	a, ok := t.Record.Artifact(result.PatchFile)
	if !ok {
		return workspace.Browse(snapshot.Files(), path)
	}
	scratch, err := v.Library.Runtime.TempDir("browse")
	if err != nil {
		return node, err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	patch := filepath.Join(scratch, result.PatchFile)
	prefix := t.Record.ArtifactPrefix
	download := func() error { return v.Objects.Download(ctx, prefix, a, patch) }
	if err := v.Evidence.Read(ctx, prefix, download); err != nil {
		return node, domain.Conflict("the trial's patch cannot be read: " + err.Error())
	}
	patched, err := snapshot.Apply(ctx, patch, scratch, v.MaxPatchBytes)
	if err != nil {
		return node, domain.Conflict("the trial's patch cannot be shown: " + err.Error())
	}
	tree, err := v.Library.Runtime.Workspaces.ForReading(ctx, patched)
	if err != nil {
		return node, err
	}
	defer tree.Release()
	return workspace.Browse(tree.Dir, path)
}

func (v *Viewer) snapshotOf(ctx context.Context, t *domain.Trial) (*workspace.Snapshot, error) {
	tree := result.OrZero(t.Record.Provenance.DataTree)
	if !treeID.MatchString(tree) {
		return nil, errors.New("the trial has not begun")
	}
	run, err := v.Store.Run(ctx, t.RunID)
	if err != nil {
		return nil, err
	}
	benchmark, err := v.Library.Catalog.Get(sdk.KindBenchmark, t.Record.Benchmark)
	if err != nil {
		return nil, err
	}
	repo := library.Repository{Benchmark: benchmark, Name: t.Task.Task.Repository, Repository: t.Task.Repository}
	if run.Imported {
		// An archive must not choose what is downloaded or read here.
		set, err := v.Library.Tasks(ctx, benchmark, v.Progress)
		var known bool
		if repo.Repository, known = set.Repositories[repo.Name]; !known {
			return nil, cmp.Or(err, errors.New("the benchmark here does not have it"))
		}
	}
	return v.Library.Snapshot(ctx, repo, tree, v.Progress)
}
