package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoCommit means that a clone lacks the wanted commit.
var ErrNoCommit = errors.New("the clone lacks the commit")

// userGit runs git with the user's own settings: credentials, proxies, insteadOf.
func userGit(ctx context.Context, gitDir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_OBJECT_DIRECTORY=") || strings.HasPrefix(entry, "GIT_INDEX_FILE=")
	}), "GIT_TERMINAL_PROMPT=0", "GIT_DIR="+gitDir)
	var out strings.Builder
	cmd.Stdout = &out
	err := runGit(ctx, cmd, args[0])
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Fetch writes the files of one commit of a git repository into the new folder dir.
func Fetch(ctx context.Context, address, ref, dir, scratch string) error {
	git, err := initRepo(filepath.Join(scratch, "git"))
	if err != nil {
		return err
	}
	if _, err := userGit(ctx, git.dir, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", address, ref); err != nil {
		return fmt.Errorf("fetch %s: %w", ref, err)
	}
	return git.checkout(ctx, "FETCH_HEAD", dir)
}

// ReadClone is [Fetch] for a local clone, which may be a partial one. It
// returns the files whose content the clone lacks.
func ReadClone(ctx context.Context, clone, ref, dir, scratch string) (missing []string, err error) {
	if _, err := os.Stat(filepath.Join(clone, ".git")); err == nil {
		clone = filepath.Join(clone, ".git")
	}
	common, err := userGit(ctx, clone, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	commit, err := userGit(ctx, clone, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("%w %s", ErrNoCommit, ref)
	}
	git, err := initRepo(filepath.Join(scratch, "git"), repo{dir: common})
	if err := errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return nil, err
	}
	git.workTree = dir
	if err := git.run(ctx, nil, nil, "read-tree", commit); err != nil {
		return nil, err
	}
	// It writes what it can before it fails.
	failed := git.run(ctx, nil, nil, "checkout-index", "--all")
	if refusal, ok := errors.AsType[*gitError](failed); !ok || !strings.Contains(refusal.stderr, "unable to read") {
		return nil, failed
	}
	absent, err := git.output(ctx, "ls-files", "--deleted", "-z")
	return strings.Split(strings.TrimSuffix(absent, "\x00"), "\x00"), err
}

// IsClone reports whether dir is a git repository, bare or not.
func IsClone(dir string) bool {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return exists(".git") || (exists("HEAD") && exists("objects"))
}
