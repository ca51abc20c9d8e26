package workspace

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const ignoreFile = ".gitignore"

// ignoreRules asks git what the snapshot's .gitignore files say of new paths.
// Git sees copies of those files in otherwise empty folders, never the agent's tree.
type ignoreRules struct {
	snapshot *Snapshot
	// dir is a new folder to work in.
	dir string
	// hasRules says, of each folder that was asked about, whether any rules reach it.
	hasRules map[string]bool

	// These are set once git runs.
	queries *os.File
	answers *bufio.Reader
	wait    func() error
}

func (r *ignoreRules) tree() string { return filepath.Join(r.dir, "tree") }

// copyRules copies the rules that reach a folder, and reports whether there are any.
func (r *ignoreRules) copyRules(dir string) (hasRules bool, err error) {
	if hasRules, known := r.hasRules[dir]; known {
		return hasRules, nil
	}
	if dir != "." {
		hasRules, err = r.copyRules(path.Dir(dir))
	}
	// Git does not follow a .gitignore that is a link.
	name := path.Join(dir, ignoreFile)
	if b, ok := r.snapshot.blobs[name]; ok && b.mode != modeSymlink && err == nil {
		hasRules = true
		err = cmp.Or(os.MkdirAll(filepath.Join(r.tree(), dir), 0o700),
			copyTree(filepath.Join(r.snapshot.Files(), name), filepath.Join(r.tree(), name)))
	}
	r.hasRules[dir] = hasRules
	return hasRules, err
}

// match reports whether the rules ignore a path, or a folder that it is in.
func (r *ignoreRules) match(ctx context.Context, name string, isDir bool) (bool, error) {
	if hasRules, err := r.copyRules(path.Dir(name)); !hasRules || err != nil {
		return false, err
	}
	// Git looks on the disk to learn whether a pattern for folders applies.
	if isDir && !strings.Contains("/"+name+"/", "/"+ignoreFile+"/") {
		if err := os.MkdirAll(filepath.Join(r.tree(), name), 0o700); err != nil {
			return false, err
		}
	}
	if r.queries == nil {
		if err := r.start(ctx); err != nil {
			return false, err
		}
	}
	// Without the dot, a name that starts with a colon would be read as an option.
	_, err := fmt.Fprintf(r.queries, "./%s\x00", name)
	// An answer is the deciding rule's file, line and pattern, and then the path.
	var fields [4]string
	for i := 0; i < len(fields) && err == nil; i++ {
		fields[i], err = r.answers.ReadString(0)
	}
	if err != nil {
		return false, fmt.Errorf("apply the ignore rules: %w", cmp.Or(r.close(), err))
	}
	return fields[2] != "\x00" && fields[2][0] != '!', nil
}

func (r *ignoreRules) start(ctx context.Context) error {
	git, err := initRepo(filepath.Join(r.dir, "git"))
	if err != nil {
		return err
	}
	stdin, queries, err := os.Pipe()
	if err != nil {
		return err
	}
	answers, stdout, err := os.Pipe()
	if err != nil {
		return errors.Join(err, stdin.Close(), queries.Close())
	}
	git.workTree = r.tree()
	ended := make(chan error, 1)
	go func() {
		defer stdin.Close()
		defer stdout.Close()
		ended <- git.run(ctx, stdin, stdout, "check-ignore", "--no-index", "--stdin", "-z", "--verbose",
			"--non-matching")
	}()
	r.queries, r.answers = queries, bufio.NewReader(answers)
	r.wait = func() error {
		defer answers.Close()
		return <-ended
	}
	return nil
}

// close ends git, and returns how it ended. That is a refusal if nothing was ignored.
func (r *ignoreRules) close() error {
	if r.queries == nil {
		return nil
	}
	r.queries.Close()
	r.queries = nil
	return r.wait()
}
