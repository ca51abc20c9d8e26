package javabuild

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/evaluation/java_build/compiled"
	"assay/plugins/process"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// builder runs the project's command in a request's workspace.
type builder struct {
	req     sdk.Request
	command Command
	root    *os.Root
	shell   process.Shell
	log     io.Writer
	// classNames are those of the class files to look for.
	classNames map[string]bool
	// sources are the task's and the patch's, and edited the tests that were made to fail.
	sources []source
	edited  []string
	// coldReason says why the project's own build runs, under a plan that allows a warm one.
	coldReason string
	// recorded is true if the baseline may have been measured warm.
	recorded bool
}

// run is what one build left.
type run struct {
	ending
	tests map[string]test
	// damaged names a report that cannot be read, and gap says why one may have been rewritten unseen.
	damaged, gap        string
	classes, classPaths []string
	runner              runnerState
}

// build runs the command's tests with a planted one, or only those of some classes.
func (b *builder) build(ctx context.Context, only []string, sources []source) (run, error) {
	b.classNames, b.sources = map[string]bool{}, sources
	for _, s := range sources {
		b.classNames[path.Base(s.class)] = true
	}
	var p planted
	if len(only) == 0 {
		p = newPlanted(b.root)
	}
	first, err := b.once(ctx, only, p)
	if kind, _ := first.fault(); err != nil || p.class == "" || first.Code == 0 || first.Killed() ||
		first.TimedOut || kind == failedCompile {
		return first, err
	}
	// A build may insist on stopping at a failed test, or object to the class.
	fmt.Fprintln(b.log, "\n[assay: once more, without the test that was planted to fail]")
	if err := p.remove(b.root); err != nil {
		return first, err
	}
	second, err := b.once(ctx, nil, planted{})
	second.runner = first.runner
	return second, err
}

// once builds and tests the workspace: warm if the plan allows that and it can be trusted.
func (b *builder) once(ctx context.Context, only []string, p planted) (run, error) {
	if b.isWarm() {
		r, err := b.warm(ctx, only, p)
		if err == nil || ctx.Err() != nil {
			return r, context.Cause(ctx)
		}
		b.coldReason, b.recorded = err.Error(), !errors.Is(err, compiled.ErrNoRecord)
		fmt.Fprintf(b.log, "[assay: the project's own build runs: %v]\n", err)
	}
	return b.cold(ctx, only, p)
}

func (b *builder) altered() bool { return b.req.Plan != nil && b.req.Plan.Altered }

func (b *builder) isWarm() bool { return b.altered() && b.coldReason == "" }

// removeOutputs removes what the patch brought along, which is no result of the build.
func (b *builder) removeOutputs() (err error) {
	stale := findOutputs(b.root, b.classNames)
	for _, name := range slices.Concat(stale.reports, stale.classes) {
		err = errors.Join(err, b.root.Remove(name))
	}
	return err
}

// cold runs the project's own command.
func (b *builder) cold(ctx context.Context, only []string, p planted) (r run, err error) {
	scratch, err := os.MkdirTemp("", "assay-build-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(scratch)
	c := b.command
	if b.altered() {
		c, err = c.narrowed(b.req, scratch)
	}
	if err = errors.Join(err, b.removeOutputs()); err != nil {
		return r, err
	} else if len(b.edited) > 0 {
		c = c.withoutStyleChecks()
	}
	var words []string
	if c.Gradle {
		words, err = c.gradleArguments(only, p, scratch)
	} else {
		words, err = c.mavenArguments(only, p), p.intoMaven(b.root, c)
	}
	if err != nil {
		return r, err
	}
	return b.observe(ctx, words, nil, p, scratch)
}

// observe runs a command, and reads what it wrote.
func (b *builder) observe(ctx context.Context, words, env []string, p planted, scratch string) (r run, err error) {
	workspace, err := filepath.EvalSymlinks(b.req.Workspace)
	if err != nil {
		return r, err
	}
	relative := func(file string) string { return strings.TrimPrefix(file, workspace+"/") }
	versions := &process.Versions{
		Match: func(file string) bool { return relative(file) != file && isReport(relative(file)) },
	}
	if r.ending, err = b.execute(ctx, words, env, versions); err != nil {
		return r, err
	}

	found := findOutputs(b.root, b.classNames)
	all, classPaths, damaged := readReports(b.root, found.reports)
	// The planted test counts as last reported: a forged pass shows that the report was rewritten.
	all, r.runner = p.take(all)
	earlier, gap := versions.Earlier()
	for _, v := range earlier {
		cases, _ := readReport(relative(v.Path), v.Data) // it may have been half written
		cases, _ = p.take(cases)
		all = suite.KeepWorst(all, cases)
	}
	// The project's own build also runs a chosen class's namesakes in other modules, and a warm one does not.
	r.tests = suite.ByID(slices.DeleteFunc(all, func(t test) bool { return !inModules(b.req.Plan, t.Module) }))
	r.classes, r.classPaths = found.classes, slices.Concat(classPaths, gradleClassPaths(scratch))
	r.damaged, r.gap = damaged, gap
	return r, nil
}

func (b *builder) execute(ctx context.Context, words, env []string, versions *process.Versions) (e ending, err error) {
	if !strings.Contains(words[0], "/") {
		if _, err := exec.LookPath(words[0]); err != nil {
			return e, fmt.Errorf("the benchmark's environment must supply %s: %w", words[0], err)
		}
	}
	fmt.Fprintf(b.log, "$ %s\n", Command{Words: words})

	// Some builds ask git for their commit.
	const script = `{ git init -q . && ` +
		`git -c user.name=assay -c user.email=assay@localhost commit -q --allow-empty -m task; } >/dev/null 2>&1 ` +
		`|| true; exec "$@"`
	shell := b.shell
	shell.Versions, shell.Env, e.root = versions, env, b.req.Workspace+"/"
	e.Exit, err = shell.Run(ctx, io.MultiWriter(b.log, &e.console), script, words...)
	e.line()
	return e, err
}
