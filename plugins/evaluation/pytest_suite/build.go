package pytestsuite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/plugins/sdk"
)

// maxAlone bounds the modules that are also imported in a process of their own.
const maxAlone = 12

// checkBuild compiles the changed files and imports the modules that they can
// break, on both trees. It says what the patch broke, if anything.
func checkBuild(
	ctx context.Context, r *runner, req sdk.Request, added []string, outputs map[string]any,
) (string, error) {
	project, err := r.project(ctx, req)
	if err != nil {
		return "", err
	}
	index := project.indexModules()
	modules := index.affected()
	j := job{Setup: r.opts.ImportSetup, Packages: index.packages()}
	for _, c := range req.Changes {
		if strings.HasSuffix(c.Path, ".py") {
			j.Compile = append(j.Compile, c.Path)
		}
	}

	// The baseline goes first, while no patched code has run in this sandbox.
	start := time.Now()
	before, err := probeBaseline(ctx, *r, req, probes(j, modules, func(m module) bool { return m.Before }))
	if err != nil {
		return "", fmt.Errorf("import the untouched modules: %w", err)
	}
	j = probes(j, modules, func(m module) bool { return m.After })
	j.Added = added
	after, err := r.run(ctx, "check_imports", req.Workspace, j)
	if err != nil {
		return "", err
	}
	for _, name := range after.shadows {
		fmt.Fprintf(r.log, "[assay: %q is left out: it would stand in for a module of the environment]\n", name)
	}
	broken := newlyBroken(index, before, after, r)
	if !after.finished {
		broken = append(broken, "importing the changed modules did not end: "+strings.TrimSuffix(after.ending, "."))
	}
	fmt.Fprintf(r.log, "[assay: %d modules were imported on both trees in %.1f s]\n", len(j.Together),
		time.Since(start).Seconds())
	outputs["modulesImported"] = len(j.Together)
	outputs["broken"], outputs["shadowsIgnored"] = head(broken), head(after.shadows)
	switch len(broken) {
	case 0:
		return "", nil
	case 1:
		return broken[0], nil
	}
	return fmt.Sprintf("%s (and %d more)", broken[0], len(broken)-1), nil
}

// probes fills a job for the tree that has some of the modules.
func probes(j job, modules []module, has func(module) bool) job {
	// New modules come first, since a cycle is likeliest there. Those that are
	// gone are there for their failures, which a new module may inherit.
	shared := slices.DeleteFunc(slices.Clone(modules), func(m module) bool { return !m.Before || !m.After })
	own := slices.DeleteFunc(slices.Clone(modules), func(m module) bool {
		return (m.Before && m.After) || !has(m)
	})
	for _, m := range slices.Concat(own[:min(maxAlone, len(own))], shared[:min(maxAlone, len(shared))]) {
		j.Alone = append(j.Alone, m.Name)
	}
	// Here they come last, so that the others load in one order on both trees.
	for _, m := range slices.Concat(shared, own) {
		j.Together = append(j.Together, m.Name)
		if m.Exposed {
			j.References = append(j.References, m.Name)
		}
	}
	return j
}

// probeBaseline works on a copy, which is writable like the workspace, and
// leaves nothing in HOME or the temporary folder.
func probeBaseline(ctx context.Context, r runner, req sdk.Request, j job) (*report, error) {
	scratch, err := os.MkdirTemp("", "assay-baseline-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	tree := filepath.Join(scratch, "tree")
	if err := errors.Join(os.CopyFS(tree, os.DirFS(req.Baseline)), copyGenerated(req, tree)); err != nil {
		return nil, err
	}
	r.env = []string{"HOME=" + scratch, "TMPDIR=" + scratch}
	rep, err := r.run(ctx, "check_imports", tree, j)
	if err != nil {
		return nil, err
	}
	if failure, failed := rep.failures["setup importSetup"]; failed {
		return nil, fmt.Errorf("importSetup fails: %s", failure.Message)
	} else if !rep.finished {
		return nil, errors.New(rep.ending)
	}
	return rep, nil
}

// copyGenerated gives a copy of the baseline the workspace's links to what its set-up generated.
func copyGenerated(req sdk.Request, tree string) error {
	return fs.WalkDir(os.DirFS(req.Workspace), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.Type() != fs.ModeSymlink || exists(tree, name) || !exists(tree, filepath.Dir(name)) ||
			slices.ContainsFunc(req.Changes, func(c sdk.Change) bool { return c.Path == name }) {
			return err
		}
		target, err := os.Readlink(filepath.Join(req.Workspace, name))
		return errors.Join(err, os.Symlink(target, filepath.Join(tree, name)))
	})
}

// newlyBroken describes the failures that the baseline does not account for.
func newlyBroken(index *moduleIndex, before, after *report, r *runner) []string {
	known := map[string]bool{}
	for _, e := range before.failures {
		known[e.Message] = true
	}
	var broken []string
	named := map[string]bool{}
	for _, kind := range []string{"compile", "setup", "import", "alone"} {
		for _, id := range after.failed {
			name, isKind := strings.CutPrefix(id, kind+" ")
			e := after.failures[id]
			// A new module may need the set-up, which "import" has and "alone" lacks.
			unprepared := kind == "alone" && r.opts.ImportSetup != "" && before.outcomes[id] == "" &&
				!index.owns(e.Source)
			if !isKind || named[name] || unprepared || excused(index, before, id, e, known) {
				continue
			}
			named[name] = true
			verb := map[string]string{
				"compile": "does not compile", "setup": "fails", "import": "does not import",
				"alone": "does not import on its own",
			}[kind]
			if broken = append(broken, fmt.Sprintf("%s %s: %s", name, verb, e.Message)); len(broken) <= 5 {
				fmt.Fprintf(r.log, "[assay: %s %s]\n%s\n", name, verb, e.Trace)
			}
		}
	}
	for _, e := range after.dangling {
		if !slices.ContainsFunc(before.dangling, func(old event) bool { return old.ID == e.ID }) &&
			!slices.Contains(broken, e.Message) {
			broken = append(broken, e.Message)
		}
	}
	return broken
}

func excused(index *moduleIndex, before *report, id string, now event, known map[string]bool) bool {
	switch before.outcomes[id] {
	case sdk.TestPassed:
		return false
	case sdk.TestFailed:
		// It may fail as it likes, unless it now misses a part of the project before it gets that far.
		return !index.owns(now.Source) || index.owns(before.failures[id].Source) || known[now.Message]
	}
	return known[now.Message] || (now.Absent && !index.owns(now.Source) && index.baselineImports(now.Source))
}
