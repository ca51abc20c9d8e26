package javabuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/evaluation/java_build/compiled"
	"assay/plugins/process"
	"assay/plugins/sdk"
)

// moduleUnit starts a unit of a plan that names a module whose tests run, and not a class.
const moduleUnit = "@"

// inModules reports whether a plan runs the tests of a module.
func inModules(plan *sdk.Plan, dir string) bool {
	return plan == nil || slices.Contains(plan.Units, moduleUnit+dir) ||
		!slices.ContainsFunc(plan.Units, func(unit string) bool { return strings.HasPrefix(unit, moduleUnit) })
}

// warmChanges returns what there is to compile. An error says why only the project's own build will do.
func (b *builder) warmChanges(project *compiled.Project) (changes []sdk.Change, err error) {
	if paths := steering(b.req.Baseline, b.req.Changes); len(paths) > 0 {
		return nil, fmt.Errorf("%s is part of the build", paths[0])
	}
	for _, c := range b.req.Changes {
		info, absent := b.root.Lstat(c.Path)
		switch {
		case absent == nil && !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is not a plain file", c.Path)
		case document().MatchString(c.Path) && !inProduct(c.Path) && !strings.Contains(c.Path, "resources") &&
			!strings.Contains("/"+c.Path, "/test/"):
		case !project.Compiles(c.Path) || path.Base(c.Path) == "module-info.java":
			return nil, fmt.Errorf("what the build does with %s is not known", c.Path)
		case !slices.Contains(b.req.Undo, c.Path) && !slices.Contains(b.edited, c.Path):
			changes = append(changes, c)
		}
	}
	for _, name := range b.edited {
		changes = append(changes, sdk.Change{Path: name, Status: sdk.Modified})
	}
	return changes, nil
}

// warm compiles the patch into the baseline's recorded output, and has Maven run only Surefire.
// An error says why that cannot stand in for the project's own build.
func (b *builder) warm(ctx context.Context, only []string, p planted) (r run, err error) {
	project, err := compiled.Open(b.req)
	if err != nil {
		return r, err
	}
	defer project.Close()
	defer func() {
		// The project's own build would take these files for up to date.
		for _, m := range project.Modules {
			if err != nil {
				err = errors.Join(err, project.Clean(m, b.req.Workspace))
			}
		}
	}()
	changes, err := b.warmChanges(project)
	if err != nil {
		return r, err
	}
	scratch, err := os.MkdirTemp("", "assay-warm-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(scratch)
	if err := b.removeOutputs(); err != nil {
		return r, err
	}
	limited, stop := context.WithDeadline(ctx, b.shell.Deadline())
	defer stop()
	tree, err := project.Compile(limited, b.req.Workspace, changes, b.req.Workspace)
	if refusal, refused := errors.AsType[*compiled.CompileError](err); refused {
		fmt.Fprintf(b.log, "$ javac\n%s", refusal.Output)
		r.Code, r.refusal = 1, refusal.Error()
		return r, nil
	} else if err != nil {
		return r, err
	} else if tree.Doubt() != "" {
		return r, errors.New(tree.Doubt())
	}
	fmt.Fprintf(b.log, "[assay: the baseline's build is restored, and %d files are compiled again]\n",
		len(tree.Recompiled()))

	for _, s := range b.sources {
		if m := project.ModuleOf(s.path); m != nil {
			err = errors.Join(err, tree.Restore(m))
		}
	}
	modules := b.testedModules(project, only)
	c, unnarrowed := b.warmCommand(tree, modules, scratch)
	poms := surefirePOMs{tree: tree, root: b.root, only: len(only) > 0, planted: p}
	all, unwritten := poms.write(modules)
	defer poms.remove()
	if err := errors.Join(err, unnarrowed, unwritten); err != nil {
		return r, err
	}
	words, env := surefireCall(tree, c.mavenArguments(only, p), all, scratch)
	if r, err = b.observe(ctx, words, env, p, scratch); err != nil {
		return r, err
	}
	for _, classPath := range r.classPaths {
		if stale := tree.Stale(filepath.SplitList(classPath)); stale != "" {
			return r, errors.New(stale)
		}
	}
	kind, fault := r.fault()
	if kind != "" || !r.TimedOut && !r.Killed() && len(r.tests) == 0 && (r.Code != 0 || r.crashed || len(only) == 0) {
		return r, fmt.Errorf("the tests do not run apart from the build: %s",
			cmp.Or(fault+r.cutShort(false), "Surefire finds none."))
	}
	return r, nil
}

// testedModules are those of the plan. For a rerun they are narrowed to those that have its classes.
func (b *builder) testedModules(project *compiled.Project, only []string) []*compiled.Module {
	modules := slices.DeleteFunc(slices.Clone(project.Modules), func(m *compiled.Module) bool {
		return len(m.TestRuns) == 0 || !inModules(b.req.Plan, m.Dir)
	})
	files, having := sourcesOf(b.root, only), []*compiled.Module{}
	// A class that has no file may be inherited from another module, or be in several.
	if len(only) == 0 || len(files) < len(only) {
		return modules
	}
	for _, m := range modules {
		if slices.ContainsFunc(slices.Concat(project.TestSources(m), b.changedPaths()), func(source string) bool {
			return slices.Contains(project.TestedBy(source), m) &&
				slices.ContainsFunc(slices.Collect(maps.Values(files)), func(file string) bool {
					return path.Base(file) == path.Base(source)
				})
		}) {
			having = append(having, m)
		}
	}
	if len(having) == 0 {
		return modules
	}
	return having
}

func (b *builder) changedPaths() (paths []string) {
	for _, c := range b.req.Changes {
		paths = append(paths, c.Path)
	}
	return paths
}

// warmCommand is like [Command.narrowed], but lists the classes from the record, which spares reading all sources.
func (b *builder) warmCommand(tree *compiled.Tree, modules []*compiled.Module, scratch string) (Command, error) {
	c, plan := b.command, b.req.Plan
	if c.skipsTests() || !plan.Selected {
		return c.narrowed(b.req, scratch)
	}
	classes, kept := map[string][]string{}, []string{"NoSuchTest"}
	for _, m := range modules {
		for _, source := range tree.TestSources(m) {
			classes[strings.TrimSuffix(path.Base(source), ".java")] = nil
		}
	}
	list := c.testList()
	if list < 0 {
		return c.leavingOut(b.req, classes, scratch)
	}
	// Beside a list of classes to leave out, Surefire takes all others. It is slow to match thousands.
	for _, m := range modules {
		for _, source := range slices.Concat(tree.TestSources(m), b.changedPaths()) {
			name := strings.TrimSuffix(path.Base(source), ".java")
			if _, old := classes[name]; old && !slices.Contains(plan.Units, name) || len(tree.TestedBy(source)) == 0 {
				continue
			}
			for _, file := range tree.ClassFiles(source) {
				outer, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".class"), "$")
				kept = append(kept, outer, outer+"$*")
			}
		}
	}
	c, err := c.leavingOut(b.req, nil, scratch)
	c.Words[list] += "," + strings.Join(slices.Compact(slices.Sorted(slices.Values(kept))), ",")
	return c, err
}

// failsUnpatched reports whether the project's own build fails without the patch too. Where the baseline was
// measured warm, nothing has yet shown that it works offline. The patch is gone afterwards.
func (b *builder) failsUnpatched(ctx context.Context) (string, error) {
	changes := slices.DeleteFunc(slices.Clone(b.req.Changes), func(c sdk.Change) bool {
		return slices.Contains(b.req.Undo, c.Path)
	})
	if err := process.Undo(b.root, b.req.Baseline, changes); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	fmt.Fprintln(b.log, "\n[assay: once more, without the patch and without tests]")
	r, err := b.cold(ctx, []string{"NoSuchTest"}, planted{})
	_, fault := r.fault()
	return fault, err
}
