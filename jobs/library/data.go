package library

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/plugins"
	"assay/plugins/sdk"
)

const dataVersion = 1

// Repository is one of a benchmark's repositories.
type Repository struct {
	Benchmark *plugins.Plugin
	Name      string
	sdk.Repository
}

func (r Repository) project() string { return cmp.Or(r.Project, r.Name) }

// Pin names the repository's state, without an address or a host path.
func (r Repository) Pin() string {
	switch s := r.Source; {
	case s.PyPI != "":
		return s.PyPI
	case s.Git != "":
		return r.project() + "@" + s.Ref
	case s.Data != "" && r.Benchmark.Benchmark.Data.Source.Ref != "":
		return r.Name + "@" + r.Benchmark.Benchmark.Data.Source.Ref
	}
	return r.Name
}

// Data is what a repository was provisioned as.
type Data struct {
	Repository string `json:"repository"`
	Pin        string `json:"pin"`
	Tree       string `json:"tree" doc:"The git tree id of its files."`
	MatchesPin *bool  `json:"matchesPin" doc:"Null where nothing could be compared."`
	SHA256     string `json:"sha256,omitempty" doc:"Of the archive or file that it was read from, if it was."`
}

type dataFile struct {
	FormatVersion int `json:"formatVersion"`
	Data
}

// Data returns the repository as it was provisioned, fetching it if it was not.
func (l *Library) Data(ctx context.Context, r Repository, progress Progress) (Data, error) {
	if data, ok := l.Stored(r); ok {
		return data, nil
	}
	if r.Source.Data != "" {
		return l.fromBundle(ctx, r, progress)
	}
	return l.download(ctx, r, progress)
}

func (l *Library) download(ctx context.Context, r Repository, progress Progress) (Data, error) {
	return l.provision(ctx, r, progress, func(scratch string) (origin, error) {
		return l.fetch(ctx, r, scratch, progress)
	})
}

// Stored returns the repository as it was provisioned, if it was.
func (l *Library) Stored(r Repository) (Data, bool) {
	var stored dataFile
	text, err := os.ReadFile(l.dataPath(r))
	ok := err == nil && json.Unmarshal(text, &stored) == nil && stored.FormatVersion == dataVersion &&
		exists(l.snapshotDir(stored.Tree))
	return stored.Data, ok
}

// DataFrom provisions the repository from a local clone, folder or archive, in
// place of what it was. Unless the repository is the only one wanted, from
// must be a folder with an entry named after it.
func (l *Library) DataFrom(ctx context.Context, r Repository, from string, only bool, progress Progress) (Data, error) {
	return l.provision(ctx, r, progress, func(scratch string) (origin, error) {
		path, err := locate(r, from, only)
		if err != nil {
			return origin{}, err
		}
		return readLocal(ctx, r.Source, path, scratch, progress)
	})
}

func (l *Library) provision(
	ctx context.Context, r Repository, progress Progress, get func(scratch string) (origin, error),
) (Data, error) {
	data := Data{Repository: r.Name, Pin: r.Pin()}
	progress("provisioning " + data.Pin)
	scratch, err := l.Runtime.TempDir("provision")
	if err != nil {
		return data, err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left

	o, err := get(scratch)
	if err == nil && r.Source.Submodules && exists(filepath.Join(scratch, "git")) {
		err = addSubmodules(ctx, l.remote(r), o.clone, o.dir, scratch, 0, progress)
	}
	if err == nil {
		data.Tree, err = l.importTree(ctx, o, filepath.Join(scratch, "snapshot"))
	}
	if err == nil {
		err = l.keepSolution(ctx, r, scratch)
	}
	if err := errors.Join(err, l.noteMissing(r, err)); err != nil {
		return data, fmt.Errorf("provision %s: %w", data.Pin, err)
	}
	data.SHA256 = o.sha256
	data.MatchesPin = o.matchesPin
	if r.Tree != "" {
		data.MatchesPin = new(r.Tree == data.Tree && !o.tasksDiffer)
	}
	if _, err := os.Lstat(filepath.Join(l.snapshotDir(data.Tree), "files", ".env")); err == nil {
		progress(fmt.Sprintf("warning: %s has a .env, which agents will see", r.Name))
	}
	if data.MatchesPin != nil && !*data.MatchesPin {
		progress(fmt.Sprintf("warning: these files differ from %s; each trial on them records that, until "+
			"assay provision --refresh", data.Pin))
	}

	text, err := json.Marshal(dataFile{dataVersion, data})
	if err != nil {
		return data, err
	}
	return data, writeAtomically(l.dataPath(r), text)
}

// importTree stores a snapshot under its tree id. It appears by one rename,
// so two processes may race to make the same one.
func (l *Library) importTree(ctx context.Context, o origin, staging string) (tree string, err error) {
	if err := workspace.Import(ctx, o.dir, staging, o.include...); err != nil {
		return "", err
	}
	s, err := workspace.Open(ctx, staging)
	if err != nil {
		return "", err
	}
	final := l.snapshotDir(s.Tree)
	if err := os.MkdirAll(filepath.Dir(final), 0o755); err != nil {
		return "", err
	}
	if err := os.Rename(staging, final); err != nil && !exists(final) {
		return "", err
	}
	return s.Tree, nil
}

// Snapshot opens the files that a trial started on, fetching them if this home
// lacks them.
func (l *Library) Snapshot(
	ctx context.Context, r Repository, tree string, progress Progress,
) (*workspace.Snapshot, error) {
	if !exists(l.snapshotDir(tree)) {
		if data, err := l.Data(ctx, r, progress); err != nil {
			return nil, err
		} else if data.Tree != tree {
			return nil, fmt.Errorf("%s is the tree %s here, and the trial began on %s; provision every worker from "+
				"the same files", data.Pin, data.Tree, tree)
		}
	}
	return l.snapshots.get(tree, func() (*workspace.Snapshot, error) {
		return workspace.Open(ctx, l.snapshotDir(tree))
	})
}

func (l *Library) snapshotDir(tree string) string { return filepath.Join(l.dir, "snapshots", tree) }

// dataPath changes with the source, and with the files of a local one, so an
// edited repository is never run from its old snapshot.
func (l *Library) dataPath(r Repository) string {
	hash := sha256.New()
	json.NewEncoder(hash).Encode([]any{r.Source, r.Tree}) //nolint:errcheck // plain strings, into a hash
	local := r.Source.Path
	if bundle := r.Benchmark.Benchmark.Data; r.Source.Data != "" && bundle != nil {
		json.NewEncoder(hash).Encode(bundle) //nolint:errcheck // the same
		local = bundle.Source.Path
	}
	if local != "" {
		root, _ := filepath.EvalSymlinks(r.localPath(local)) // reading it reports that it is missing

		filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error { //nolint:errcheck // the same
			if err == nil && d.Name() == ".git" && d.IsDir() {
				return fs.SkipDir
			}
			if info, err := os.Lstat(path); err == nil && !info.IsDir() {
				fmt.Fprintln(hash, path, info.Size(), info.Sys().(*syscall.Stat_t).Ctim)
			}
			return nil
		})
	}
	return filepath.Join(l.dir, "sources", r.Benchmark.ID, fmt.Sprintf("%s-%x.json", r.Name, hash.Sum(nil)[:8]))
}
