package library

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"assay/agentrun/workspace"
)

const maxSubmoduleDepth = 8

// remote is where a git repository lives, with its token if that is set.
func (l *Library) remote(r Repository) workspace.Remote {
	remote := workspace.Remote{Address: r.Source.Git, Token: l.Env[r.Source.TokenEnv], TokenFor: r.Source.Git}
	if local := r.localPath(remote.Address); r.Benchmark.Dir != "" && exists(local) {
		remote.Address = local
	}
	return remote
}

func (l *Library) fetchGit(ctx context.Context, r Repository, scratch string) (origin, error) {
	o := origin{dir: filepath.Join(scratch, "files"), matchesPin: new(true)}
	if name := r.Source.TokenEnv; name != "" && l.Env[name] == "" {
		return o, fmt.Errorf("it needs a token; set %s in .env or the environment", name)
	}
	return o, fetchCommit(ctx, l.remote(r), r.Source.Ref, o.dir, scratch)
}

// fetchCommit marks a failure for another try, unless the repository is on this machine.
func fetchCommit(ctx context.Context, remote workspace.Remote, ref, dir, scratch string) error {
	err := workspace.Fetch(ctx, remote, ref, dir, scratch)
	if !strings.Contains(remote.Address, ":") || strings.HasPrefix(remote.Address, "file://") ||
		filepath.IsAbs(remote.Address) {
		return err
	}
	return tryAgain(err)
}

// addSubmodules fills in those of the commit that was read through scratch into
// dir. It prefers what the clone, if there is one, has checked out.
func addSubmodules(
	ctx context.Context, remote workspace.Remote, clone, dir, scratch string, depth int, progress Progress,
) error {
	submodules, err := workspace.Submodules(ctx, remote, scratch)
	if err != nil {
		return err
	} else if len(submodules) > 0 && depth >= maxSubmoduleDepth {
		return fmt.Errorf("submodules are nested over the limit of %d", maxSubmoduleDepth)
	}
	for _, s := range submodules {
		progress("reading the submodule " + s.Path)
		inner, err := os.MkdirTemp(scratch, "submodule-")
		if err != nil {
			return err
		}
		target, local := filepath.Join(dir, s.Path), filepath.Join(clone, s.Path)
		var missing []string
		if clone != "" && workspace.IsClone(local) && workspace.HasCommit(ctx, local, s.Commit) {
			missing, err = workspace.ReadClone(ctx, local, s.Commit, target, inner)
		} else {
			local, err = "", fetchCommit(ctx, s.Remote, s.Commit, target, inner)
		}
		if err == nil && len(missing) > 0 {
			err = fmt.Errorf("its clone lacks the content of %s", missing[0])
		} else if err == nil {
			err = addSubmodules(ctx, s.Remote, local, target, inner, depth+1, progress)
		}
		if err != nil {
			return fmt.Errorf("submodule %s: %w", s.Path, err)
		}
	}
	return nil
}
