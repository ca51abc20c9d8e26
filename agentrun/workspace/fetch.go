package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// ErrNoCommit means that a repository lacks the wanted commit.
var ErrNoCommit = errors.New("the repository lacks the commit")

var refUnknown = lazy.Regexp(`not our ref|couldn't find remote ref|no such remote ref|unadvertised object`)

// userGit runs git with the user's own settings: credentials, proxies, insteadOf.
func userGit(ctx context.Context, gitDir string, args ...string) (string, error) {
	return Remote{}.git(ctx, gitDir, args...)
}

func (r Remote) git(ctx context.Context, gitDir string, args ...string) (string, error) {
	settings, env := r.settings()
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_OBJECT_DIRECTORY=") || strings.HasPrefix(entry, "GIT_INDEX_FILE=")
	}), "GIT_TERMINAL_PROMPT=0", "LC_ALL=C", "GIT_DIR="+gitDir)
	cmd.Env = append(cmd.Env, env...)
	var out strings.Builder
	cmd.Stdout = &out
	err := runGit(ctx, cmd, args[0])
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Fetch writes the files of one commit of a git repository into the new
// folder dir. A ref that ends in ^ is that commit's first parent.
func Fetch(ctx context.Context, remote Remote, ref, dir, scratch string) error {
	git, err := initRepo(filepath.Join(scratch, "git"))
	if err != nil {
		return err
	}
	depth, commit := "--depth=1", "FETCH_HEAD"
	ref, parent := strings.CutSuffix(ref, "^")
	if parent {
		depth, commit = "--depth=2", "FETCH_HEAD^"
	}
	_, err = remote.git(ctx, git.dir, "fetch", "--quiet", depth, "--no-tags", "--no-recurse-submodules",
		"--", remote.Address, ref)
	if gitErr, ok := errors.AsType[*gitError](err); ok && refUnknown().MatchString(gitErr.stderr) {
		return fmt.Errorf("%w %s", ErrNoCommit, ref)
	} else if err != nil {
		return fmt.Errorf("fetch %s: %w", ref, err)
	}
	if _, err := git.output(ctx, "rev-parse", "--verify", "--quiet", commit); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w before %s", ErrNoCommit, ref)
	}
	return git.checkout(ctx, commit, dir)
}

// CommitPatch returns all that a commit changes. Its parent must be what
// [Fetch] or [ReadClone] read into the same scratch folder.
func CommitPatch(ctx context.Context, commit, scratch string) ([]byte, error) {
	var patch bytes.Buffer
	git := repo{dir: filepath.Join(scratch, "git")}
	err := git.run(ctx, nil, &patch, "diff-tree", "-p", "--binary", "--full-index", "--no-renames", "--no-ext-diff",
		"--ignore-submodules", commit+"^", commit)
	return patch.Bytes(), err
}

// HasCommit reports whether a local clone has the commit that ref names.
func HasCommit(ctx context.Context, clone, ref string) bool {
	_, err := resolve(ctx, clone, ref)
	return err == nil
}

func resolve(ctx context.Context, clone, ref string) (string, error) {
	return userGit(ctx, gitDir(clone), "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
}

func gitDir(clone string) string {
	if _, err := os.Stat(filepath.Join(clone, ".git")); err == nil {
		return filepath.Join(clone, ".git")
	}
	return clone
}

// ReadClone is [Fetch] for a local clone, which may be a partial one. It
// returns the files whose content the clone lacks.
func ReadClone(ctx context.Context, clone, ref, dir, scratch string) (missing []string, err error) {
	common, err := userGit(ctx, gitDir(clone), "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	commit, err := resolve(ctx, clone, ref)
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
	if gitErr, ok := errors.AsType[*gitError](failed); !ok || !strings.Contains(gitErr.stderr, "unable to read") {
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
