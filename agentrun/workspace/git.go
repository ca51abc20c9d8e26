package workspace

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"assay/deploy/disk"
)

const gitConfig = `[core]
	repositoryformatversion = 0
	filemode = true
	protectNTFS = false
	quotePath = false
[fastimport]
	unpackLimit = 0
[gc]
	auto = 0
[user]
	name = Assay
	email = assay@localhost
`

// rawAttributes outranks every .gitattributes, so that git changes no byte.
const rawAttributes = "* -text -ident -filter !eol !diff !working-tree-encoding\n"

// repo is a git directory that only the platform has written.
type repo struct {
	dir string
	// workTree is set only for commands that write files.
	workTree string
	// maxAlloc, if set, limits any one allocation.
	maxAlloc int64
}

// initRepo makes a git directory. One that borrows the objects of others is temporary, so it does not fsync.
func initRepo(dir string, others ...repo) (repo, error) {
	files := map[string]string{"HEAD": "ref: refs/heads/main\n", "config": gitConfig, "info/attributes": rawAttributes}
	for _, other := range others {
		files["objects/info/alternates"] += quote(filepath.Join(other.dir, "objects")) + "\n"
		files["config"] = gitConfig + "[core]\n\tfsync = none\n"
	}
	var err error
	for _, name := range []string{"objects/info", "objects/pack", "refs/heads", "info"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, name), 0o755))
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return repo{dir: dir}, err
}

// gitError is a git command's own refusal, as opposed to a failure to run it.
type gitError struct {
	verb, stderr string
}

func (e *gitError) Error() string { return "git " + e.verb + ": " + e.stderr }

func (r repo) run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_DIR=" + r.dir,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_ATTR_NOSYSTEM=1",
	}
	if r.maxAlloc > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("GIT_ALLOC_LIMIT=", r.maxAlloc))
	}
	if r.workTree != "" {
		cmd.Dir = r.workTree
		cmd.Env = append(cmd.Env, "GIT_WORK_TREE="+r.workTree)
	}
	cmd.Stdin, cmd.Stdout = stdin, stdout
	// Ctrl-C at our terminal must not end the capture of a finished agent's work.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return runGit(ctx, cmd, args[0])
}

func runGit(ctx context.Context, cmd *exec.Cmd, verb string) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	err := cmd.Run()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &exit) && exit.Exited():
		gitErr := &gitError{verb, fmt.Sprintf("%.1000s", bytes.TrimSpace(stderr.Bytes()))}
		// Measure the disk. Git's message cannot be trusted to tell a full one, since it quotes paths from the patch.
		if full := disk.Full(cmd.Dir); full != nil {
			return fmt.Errorf("%s: %w", gitErr.Error(), full)
		}
		return gitErr
	}
	return fmt.Errorf("git %s: %w", verb, err)
}

func (r repo) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := r.run(ctx, nil, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// diff writes the patch from one tree to another, in the form that Assay stores.
func (r repo) diff(ctx context.Context, patch io.Writer, before, after string) error {
	pr, pw := io.Pipe()
	var git errgroup.Group
	git.Go(func() error {
		defer pw.Close()
		return r.run(ctx, nil, pw, "diff-tree", "-p", "--binary", "--full-index", "--no-renames", "--no-ext-diff",
			before, after)
	})
	err := quoteHeaders(patch, pr)
	pr.Close()
	return cmp.Or(err, git.Wait())
}

// quoteHeaders copies a patch, and quotes each path with a folder whose name ends
// in a space. Git writes those bare, and older ones cannot read them back.
func quoteHeaders(dst io.Writer, src io.Reader) error {
	in, out := bufio.NewReaderSize(src, 64<<10), bufio.NewWriterSize(dst, 64<<10)
	for continued := false; ; {
		line, err := in.ReadSlice('\n')
		if paths, ok := bytes.CutPrefix(line, []byte("diff --git a/")); ok && !continued &&
			bytes.Contains(paths, []byte(" /")) {
			name := string(paths[:(len(paths)-len(" b/\n"))/2])
			line = fmt.Appendf(nil, "diff --git %s %s\n", quote("a/"+name), quote("b/"+name))
		}
		if _, err := out.Write(line); err != nil {
			return err
		}
		continued = errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !continued {
			return out.Flush() // a pipe's only error is its end
		}
	}
}

// checkout writes a tree's files into dir, and leaves the index matching them.
func (r repo) checkout(ctx context.Context, tree, dir string) error {
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.RemoveAll(filepath.Join(r.dir, "index"))); err != nil {
		return err
	}
	r.workTree = dir
	return r.run(ctx, nil, nil, "read-tree", "--reset", "-u", tree)
}

// blob is one file as git has it.
type blob struct {
	mode, id string
	size     int64
}

// Git's modes.
const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeSymlink    = "120000"
)

func (r repo) list(ctx context.Context, tree string) (map[string]blob, error) {
	out, err := r.output(ctx, "ls-tree", "-r", "-z", "--long", tree)
	if err != nil {
		return nil, err
	}
	blobs := map[string]blob{}
	for record := range strings.SplitSeq(out, "\x00") {
		meta, path, _ := strings.Cut(record, "\t")
		if f := strings.Fields(meta); len(f) == 4 {
			size, _ := strconv.ParseInt(f[3], 10, 64) // a submodule has none
			blobs[path] = blob{mode: f[0], id: f[2], size: size}
		}
	}
	return blobs, nil
}

// quote writes a path the way git reads any bytes.
func quote(path string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range []byte(path) {
		if c < ' ' || c == '"' || c == '\\' || c > '~' {
			fmt.Fprintf(&b, "\\%03o", c)
		} else {
			b.WriteByte(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}
