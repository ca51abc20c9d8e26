package library

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/artifacts/cutlog"
	"assay/deploy/toolchain"
	"assay/jobs/library/copies"
	"assay/plugins/sdk"
)

const (
	setupVersion        = 1
	defaultSetupSeconds = 7200
	maxSetupLogBytes    = 4 << 20
	notePrefix          = "assay: "
)

// setupReceipt is written when the command has succeeded, and again after each
// step that its files go through.
type setupReceipt struct {
	FormatVersion int      `json:"formatVersion"`
	Notes         []string `json:"notes,omitempty"`
	Digest        string   `json:"digest,omitempty"`
	// Redirected is set once the copies of the project among the files lead to the workspace.
	Redirected *copies.Redirected `json:"redirected,omitempty"`
}

// setup is one repository's command, and the folder with its files, log and receipt.
type setup struct {
	*Library
	repo     Repository
	snapshot *workspace.Snapshot
	tools    []toolchain.Tool
	dir      string
}

// Dependencies returns what a repository's setup command leaves, as a tool. It
// runs the command with the given tools, unless that was done. A command that fails
// does so once for all callers that name the same attempt, if they name one.
func (l *Library) Dependencies(
	ctx context.Context, r Repository, snapshot *workspace.Snapshot, tools []toolchain.Tool, attempt string,
	progress Progress,
) (toolchain.Tool, error) {
	return l.dependencies(ctx, r, snapshot, tools, attempt, false, progress)
}

func (l *Library) dependencies(
	ctx context.Context, r Repository, snapshot *workspace.Snapshot, tools []toolchain.Tool, attempt string,
	refresh bool, progress Progress,
) (toolchain.Tool, error) {
	parts := []any{setupVersion, snapshot.Tree, r.Setup.Command, l.Runtime.Isolation()}
	for _, t := range tools {
		parts = append(parts, t.Version, t.Env)
	}
	key, _ := json.Marshal(parts) // plain strings
	project := filepath.Join(l.dir, "dependencies", r.Benchmark.ID, r.project())
	s := setup{l, r, snapshot, tools, filepath.Join(project, fmt.Sprintf("%.8x", sha256.Sum256(key)))}
	if receipt, _ := s.receipt(); receipt.Digest != "" && receipt.Redirected != nil && !refresh {
		// It builds here, even if it has since failed with other tools or another sandbox.
		os.Remove(l.failurePath(r)) //nolint:errcheck // mostly there is none
		return s.tool(receipt), nil
	}

	if err := os.MkdirAll(project, 0o755); err != nil {
		return toolchain.Tool{}, err
	}
	unlock, err := lock(ctx, filepath.Join(project, ".lock"))
	if err != nil {
		return toolchain.Tool{}, err
	}
	defer unlock()
	if refresh {
		if err := errors.Join(os.RemoveAll(s.receiptPath()), sandbox.RemoveAll(s.dir)); err != nil {
			return toolchain.Tool{}, err
		}
	}
	receipt, ran := s.receipt()
	if !ran {
		if failure := l.setupFailure(r); slices.Contains(failure.Attempts, attempt) {
			return toolchain.Tool{}, failure
		}
		progress("getting the dependencies of " + r.Pin() + ", which can take minutes")
		if receipt.Notes, err = s.run(ctx, filepath.Join(project, "downloads"), progress); err != nil {
			err = fmt.Errorf("get the dependencies of %s: %w", r.Pin(), err)
		}
		if err := errors.Join(err, l.noteSetup(r, attempt, err)); err != nil {
			return toolchain.Tool{}, err
		}
		// From here on its files are shared with other setups, and it must not run on them again.
		err = s.save(receipt)
	}
	if err == nil && receipt.Redirected == nil {
		if receipt.Redirected, err = s.redirect(ctx); err == nil {
			err = s.save(receipt)
		}
	}
	if err == nil && receipt.Digest == "" {
		if receipt.Digest, err = digestAndLink(ctx, s.files(), filepath.Join(project, "pool")); err == nil {
			err = s.save(receipt)
		}
	}
	if err != nil {
		return toolchain.Tool{}, err
	}
	return s.tool(receipt), nil
}

// redirect has what the command installed of the project itself lead to the
// workspace. Tests would otherwise run that copy, and pass whatever a patch does.
func (s setup) redirect(ctx context.Context) (*copies.Redirected, error) {
	project, err := s.project(s.repo, s.snapshot)
	if err != nil {
		return nil, err
	}
	// As the command saw it.
	dir, err := filepath.EvalSymlinks(s.files())
	seen := sandbox.DependenciesTarget
	if err != nil {
		return nil, err
	} else if s.Runtime.Isolation() == sandbox.None {
		seen = dir
	}
	redirected, err := project.Redirect(ctx, dir, seen)
	return &redirected, err
}

func (s setup) files() string       { return filepath.Join(s.dir, "files") }
func (s setup) receiptPath() string { return filepath.Join(s.dir, "receipt.json") }

func (s setup) receipt() (setupReceipt, bool) {
	var r setupReceipt
	text, err := os.ReadFile(s.receiptPath())
	return r, err == nil && json.Unmarshal(text, &r) == nil
}

func (s setup) save(r setupReceipt) error {
	r.FormatVersion = setupVersion
	text, _ := json.Marshal(r) // plain strings
	return writeAtomically(s.receiptPath(), text)
}

func (s setup) tool(r setupReceipt) toolchain.Tool {
	env := map[string]string{sdk.VarDependencies: "${PREFIX}"}
	maps.Copy(env, s.repo.Setup.Env)
	if r.Redirected.MavenModules {
		env["MAVEN_ARGS"] = strings.TrimSpace(env["MAVEN_ARGS"] + " --also-make")
	}
	version := strings.Join(append([]string{fmt.Sprintf("sha256:%.12s", r.Digest)}, r.Notes...), "; ")
	return toolchain.Tool{
		Name: "dependencies", Dir: s.files(), Target: sandbox.DependenciesTarget, Version: version, Env: env,
		Redirect: r.Redirected.Redirect,
	}
}

// run runs the command, and returns its notes.
func (s setup) run(ctx context.Context, downloads string, progress Progress) (notes []string, err error) {
	err = errors.Join(s.Runtime.Check(ctx, progress), os.MkdirAll(s.files(), 0o755), os.MkdirAll(downloads, 0o755))
	if err != nil {
		return nil, err
	}
	box, err := s.Runtime.NewBox()
	if err != nil {
		return nil, err
	}
	defer box.Close()
	command, tree, err := s.prepareBox(ctx, box, downloads)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	log := cutlog.New(&text, maxSetupLogBytes)
	command.Stdout, command.Stderr = log, log
	limit := time.Duration(cmp.Or(s.repo.Setup.TimeoutSeconds, defaultSetupSeconds)) * time.Second
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	exit, err := box.Run(limited, command)
	err = errors.Join(err, log.Close())
	logPath := filepath.Join(s.dir, "setup.log")
	if err := errors.Join(err, context.Cause(ctx), os.WriteFile(logPath, text.Bytes(), 0o600)); err != nil {
		return nil, err
	}

	switch {
	case exit.Interrupted:
		err = fmt.Errorf("the setup command was stopped after %s; the next try goes on from there", limit)
	case exit.Code == sdk.ExitTryAgain || exit.Code > 128:
		err = tryAgain(fmt.Errorf("the setup command could not finish, and the next try goes on from there%s",
			setupCause(text.String())))
	case exit.Code != 0:
		err = fmt.Errorf("%w with code %d%s", ErrSetupFailed, exit.Code, setupCause(text.String()))
	}
	if err != nil {
		progress("its whole output is in " + logPath)
		return nil, err
	}
	for line := range strings.Lines(text.String()) {
		if note, ok := strings.CutPrefix(strings.TrimSpace(line), notePrefix); ok && len(notes) < 5 {
			notes = append(notes, fmt.Sprintf("%.200s", note))
			progress("warning: " + notes[len(notes)-1])
		}
	}
	project, err := s.project(s.repo, s.snapshot)
	if err != nil {
		return nil, err
	}
	return notes, project.KeepBuilt(ctx, s.files(), tree)
}

func (s setup) prepareBox(
	ctx context.Context, box *sandbox.Box, downloads string,
) (c sandbox.Command, tree string, err error) {
	spec := s.repo.Setup
	c = sandbox.Command{Argv: []string{"sh", "-ec", spec.Command}, Env: map[string]string{}}
	for _, name := range spec.UserVariables {
		if value := s.Env[name]; value != "" {
			c.Env[name] = value
		}
	}
	box.UseTools(s.tools)
	tree, _, err = box.NewDir("/workspace")
	if err == nil {
		err = s.snapshot.Checkout(ctx, tree, nil)
	}
	if home := s.Env["HOME"]; err == nil && home != "" {
		err = box.LendUserFiles(home, spec.UserFiles)
	}
	mount := func(host, target string) string {
		host, unresolved := filepath.EvalSymlinks(host)
		seen, failed := box.MountWritable(host, target)
		err = errors.Join(err, unresolved, failed)
		return seen
	}
	c.Dir = mount(tree, "/workspace")
	c.Env[sdk.VarDependencies] = mount(s.files(), sandbox.DependenciesTarget)
	c.Env[sdk.VarDownloads] = mount(downloads, "/assay/downloads")
	return c, tree, errors.Join(err, box.GoOnline(func(name string) string { return s.Env[name] }))
}
