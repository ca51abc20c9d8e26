package compiled

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/sdk"
)

// CompileError is the compiler's refusal of a change.
type CompileError struct {
	// Errors are its complaints, one line each, and Output is all that it printed.
	Errors []string
	Output string
	// Path and Line are those of the first, if it has a place.
	Path string
	Line int
}

func newCompileError(complaints []string, output string) *CompileError {
	e := &CompileError{Errors: complaints, Output: output}
	if name, rest, placed := strings.Cut(complaints[0], ".java:"); placed {
		line, _, _ := strings.Cut(rest, ":")
		e.Path = name + ".java"
		e.Line, _ = strconv.Atoi(line) // then it is 0
	}
	return e
}

func (e *CompileError) Error() string {
	return "it does not compile: " + strings.Join(e.Errors[:min(3, len(e.Errors))], "; ")
}

// Compile compiles some changes and the files that depend on them, with debug information. dir has the changed
// files. out is an empty folder, or the workspace. The error is a [*CompileError] only if the changes are to blame.
func (p *Project) Compile(ctx context.Context, dir string, changes []sdk.Change, out string) (*Tree, error) {
	t, err := p.newTree(dir, changes, out)
	if err != nil {
		return nil, err
	}
	t.doubtChanges()
	impacts := map[*unit]*impact{}
	for _, u := range p.Compilations {
		seen, visible := newImpact(), false
		for earlier, i := range impacts {
			if p.follows(u, earlier) {
				seen.add(i)
				visible = true
			}
		}
		if !visible && len(t.changesTo(u)) == 0 {
			continue
		}
		if err := t.update(ctx, u, seen); err != nil {
			return nil, err
		}
		impacts[u] = seen
	}
	t.doubtSteps(impacts)
	return t, nil
}

// Baseline gives the baseline's classes, with the same debug information for the files that like compiled again.
// like may be nil.
func (p *Project) Baseline(ctx context.Context, like *Tree, out string) (*Tree, error) {
	t, err := p.newTree("", nil, out)
	if err != nil || like == nil {
		return t, err
	}
	for _, u := range p.Compilations {
		sources := u.having(slices.Sorted(maps.Keys(like.built[u])))
		if len(sources) == 0 {
			continue
		}
		classes, err := t.classesOf(u)
		if err != nil {
			return nil, err
		}
		t.built[u] = map[string][]*class{}
		for _, source := range sources {
			t.built[u][source] = classes[source]
		}
		// Maven's default is to have it all.
		if !slices.Contains(u.Arguments, "-g") {
			if _, err := t.rebuild(ctx, u, sources); err != nil {
				return nil, fmt.Errorf("compile the baseline: %s", err.Error())
			}
			if err := t.repack(u); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

// having returns those of some sources that the unit had at baseline.
func (u *unit) having(sources []string) []string {
	return slices.DeleteFunc(slices.Clone(sources), func(source string) bool {
		_, had := slices.BinarySearch(u.Sources, source)
		return !had
	})
}

// sees reports whether a module's classes are there when a unit compiles.
func (p *Project) sees(u *unit, m *Module) bool {
	return u.module == m || slices.ContainsFunc(u.paths(), func(entry string) bool { return p.owner(entry) == m })
}

// follows reports whether one unit's classes are there when another compiles.
func (p *Project) follows(u, earlier *unit) bool {
	return u.Output == earlier.Output || slices.ContainsFunc(u.paths(), func(entry string) bool {
		return p.holds(entry, earlier)
	}) || u.module == earlier.module && !earlier.Test
}

// holds reports whether an entry of a class path may have a unit's classes.
func (p *Project) holds(entry string, u *unit) bool {
	m := u.module
	if p.owner(entry) != m {
		return false
	}
	ofTests := entry == m.TestClasses || slices.ContainsFunc(m.Attached, func(a Artifact) bool {
		return a.File == entry && a.Classifier == "tests"
	})
	ofProduct := entry == m.Classes || entry == m.Artifact.File
	return ofTests == u.Test || !ofTests && !ofProduct
}

// runsWith reports whether a module compiles or tests with a unit's classes.
func (p *Project) runsWith(m *Module, u *unit) bool {
	return m == u.module || slices.ContainsFunc(p.Compilations, func(other *unit) bool {
		return other.module == m && p.follows(other, u)
	}) || slices.ContainsFunc(m.TestRuns, func(run TestRun) bool {
		return slices.ContainsFunc(run.Libraries, func(a Artifact) bool { return p.holds(a.File, u) })
	})
}

// Sees reports whether a module has the classes of a source on one of its class paths.
func (p *Project) Sees(m *Module, source string) bool {
	return slices.ContainsFunc(p.Compilations, func(u *unit) bool { return p.takes(u, source) && p.runsWith(m, u) })
}

// update compiles a unit's changes, and what an impact reaches, until that reaches no more.
func (t *Tree) update(ctx context.Context, u *unit, i *impact) error {
	sources := t.changesTo(u)
	for _, source := range sources {
		// The old classes of its users could make the compiler miss a class that moved.
		if t.deleted(source) || len(u.having([]string{source})) == 0 {
			i.words[stem(source)] = true
		}
	}
	whole := t.feedsProcessor(u)
	for done := 0; ; done = len(sources) {
		more, err := t.dependents(u, i)
		if err != nil {
			return err
		} else if whole {
			more = t.sources(u)
		}
		if sources = slices.Compact(slices.Sorted(slices.Values(append(sources, more...)))); len(sources) == done {
			return t.repack(u)
		}
		generated, err := t.rebuild(ctx, u, sources)
		refusal, refused := errors.AsType[*CompileError](err)
		switch {
		// A processor may sum up all files in one. And an old class may refer to one that is gone.
		case !t.isWhole(u, sources) && (generated || refused && strings.Contains(refusal.Output, "class file for")):
			whole = true
			continue
		case refused:
			return t.blame(ctx, u, sources, refusal)
		case err != nil:
			return err
		}
		var before, after []*class
		for source, classes := range t.built[u] {
			before, after = append(before, u.classes[source]...), append(after, classes...)
		}
		i.compare(before, after)
	}
}

func (t *Tree) isWhole(u *unit, sources []string) bool {
	return len(slices.DeleteFunc(slices.Clone(sources), t.deleted)) == len(t.sources(u))
}

// feedsProcessor reports whether what annotation processors made at baseline names a changed file.
func (t *Tree) feedsProcessor(u *unit) bool {
	return slices.ContainsFunc(u.Wrote, func(name string) bool {
		return path.Ext(name) != ".class" && t.namesChange(name)
	})
}

// namesChange reports whether a file that the build made has the name of a changed one.
func (t *Tree) namesChange(name string) bool {
	stems := map[string]bool{}
	for source := range t.changed {
		stems[stem(source)] = true
	}
	text, _ := t.output(name) // a later step may have removed it
	return names(text, stems)
}

// blame makes sure that a refusal is not due to how the compiler is called here.
func (t *Tree) blame(ctx context.Context, u *unit, sources []string, refusal *CompileError) error {
	scratch, err := os.MkdirTemp("", "assay-control-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	control, err := t.newTree("", nil, scratch)
	if err != nil {
		return err
	}
	if sources = u.having(sources); len(sources) == 0 {
		sources = control.sources(u)
		sources = sources[:min(1, len(sources))]
	}
	if _, err := control.rebuild(ctx, u, sources); err != nil {
		return fmt.Errorf("the baseline's files fail too when compiled apart from the build: %s", err.Error())
	}
	t.doubtSteps(map[*unit]*impact{u: newImpact()})
	if t.doubt != "" {
		return fmt.Errorf("%s, though the build's other steps might mend that: %s", refusal.Error(), t.doubt)
	}
	return refusal
}

// rebuild replaces the classes of some sources. It reports whether an annotation processor wrote anything.
func (t *Tree) rebuild(ctx context.Context, u *unit, sources []string) (generated bool, err error) {
	old, err := t.classesOf(u)
	if err := errors.Join(err, t.Restore(u.module)); err != nil {
		return false, err
	}
	whole, stale := t.isWhole(u, sources), []string{}
	if whole {
		// The classes that processors made are replaced too.
		sources = append(slices.Clone(sources), "")
		stale = slices.DeleteFunc(slices.Clone(u.Wrote), func(name string) bool { return path.Ext(name) == ".class" })
	}
	for _, source := range sources {
		for _, c := range slices.Concat(old[source], t.built[u][source]) {
			stale = append(stale, c.file)
		}
	}
	for _, name := range stale {
		if err := os.RemoveAll(filepath.Join(t.out, name)); err != nil {
			return false, err
		}
	}
	present := slices.DeleteFunc(slices.Clone(sources), func(s string) bool { return s == "" || t.deleted(s) })
	files, generated, err := t.javac(ctx, u, present)
	if err != nil || generated && !whole {
		return generated, err
	}
	output, _ := t.relative(u.Output)
	var classes []*class
	for name, data := range files {
		file := filepath.Join(t.out, output, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, data, 0o644))
		if path.Ext(name) == ".class" {
			c, unparsed := parseClass(path.Join(output, name), data)
			classes, err = append(classes, c), errors.Join(err, unparsed)
		}
	}
	if err != nil {
		return generated, err
	}
	t.built[u] = bySource(classes, present, t.read)
	for _, source := range sources {
		t.built[u][source] = slices.Clip(t.built[u][source]) // one with no class is listed too
	}
	t.doubtClasses(u, old)
	return generated, nil
}
