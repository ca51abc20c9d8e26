package workspace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Fetch writes the files of one commit of a git repository into the new folder
// dir, and returns the commit's id. The address may be a local clone.
func Fetch(ctx context.Context, address, ref, dir, scratch string) (commit string, err error) {
	git, err := initRepo(filepath.Join(scratch, "git"))
	if err != nil {
		return "", err
	}
	// The one command that gets the user's settings: credentials, proxies, insteadOf.
	cmd := exec.CommandContext(ctx, "git", "--git-dir", git.dir, "fetch", "--quiet", "--depth=1", "--no-tags",
		"--no-recurse-submodules", "--", address, ref)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_OBJECT_DIRECTORY=") || strings.HasPrefix(entry, "GIT_INDEX_FILE=")
	}), "GIT_TERMINAL_PROMPT=0")
	if err := runGit(ctx, cmd, "fetch"); err != nil {
		return "", fmt.Errorf("fetch %s: %w", ref, err)
	}
	if commit, err = git.output(ctx, "rev-parse", "FETCH_HEAD^{commit}"); err != nil {
		return "", err
	}
	return commit, git.checkout(ctx, commit, dir)
}

// IsClone reports whether dir is a git repository, bare or not.
func IsClone(dir string) bool {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return exists(".git") || (exists("HEAD") && exists("objects"))
}
