package library

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/deploy/toolchain"
	"assay/jobs/library/copies"
)

// copiesVersion is part of each key, so that a better search runs again.
const copiesVersion = 2

func (l *Library) project(r Repository, snapshot *workspace.Snapshot) (*copies.Project, error) {
	return copies.Read(r.project(), snapshot.Files())
}

// cached returns the result that is stored for a repository's state under a key. If
// there is none, compute makes it, and may leave files in the folder that it gets.
func cached[T any](
	ctx context.Context, l *Library, snapshot *workspace.Snapshot, key []any, compute func(dir string) (T, error),
) (result T, dir string, err error) {
	text, _ := json.Marshal(append(key, copiesVersion)) // plain values
	dir = filepath.Join(l.dir, "copies", snapshot.Tree, fmt.Sprintf("%.8x", sha256.Sum256(text)))
	stored := func() bool {
		text, err := os.ReadFile(dir + ".json")
		return err == nil && json.Unmarshal(text, &result) == nil
	}
	if stored() {
		return result, dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return result, dir, err
	}
	unlock, err := lock(ctx, filepath.Join(filepath.Dir(dir), ".lock"))
	if err != nil {
		return result, dir, err
	}
	defer unlock()
	if stored() {
		return result, dir, nil
	}
	if err := sandbox.RemoveAll(dir); err != nil {
		return result, dir, err
	}
	if result, err = compute(dir); err != nil {
		return result, dir, err
	}
	text, _ = json.Marshal(result) // plain values
	return result, dir, writeAtomically(dir+".json", text)
}

// Redirect returns the tools of an environment. One that has the project installed,
// as another package's dependency, is replaced by a copy that imports the workspace's code.
func (l *Library) Redirect(
	ctx context.Context, r Repository, snapshot *workspace.Snapshot, tools []toolchain.Tool,
) ([]toolchain.Tool, error) {
	tools = slices.Clone(tools)
	for i, t := range tools {
		if t.Target == sandbox.DependenciesTarget {
			continue // changed in place, since no other repository has it
		}
		result, dir, err := cached(ctx, l, snapshot, []any{"redirect", r.project(), t.Dir, t.Version},
			func(dir string) (*copies.Redirected, error) {
				project, err := l.project(r, snapshot)
				if err != nil {
					return nil, err
				}
				if installed, err := project.Installed(ctx, t.Dir); err != nil || !installed {
					return nil, err
				}
				if err := linkTree(t.Dir, dir); err != nil {
					return nil, err
				}
				redirected, err := project.Redirect(ctx, dir, t.Target)
				return &redirected, err
			})
		if err != nil {
			return nil, fmt.Errorf("look for the project in %s: %w", t.Name, err)
		} else if result != nil {
			tools[i].Dir, tools[i].Redirect = dir, result.Redirect
		}
	}
	return tools, nil
}
