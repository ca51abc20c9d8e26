package compare

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"assay/plugins/evaluation/behaviour/account"
	pytestsuite "assay/plugins/evaluation/pytest_suite"
	"assay/plugins/lang"
	"assay/plugins/lang/python"
	"assay/plugins/sdk"
)

// maxTests is about how many tests are searched for calls.
const maxTests = 500

// tree is one version of the project, ready to run.
type tree struct {
	*pytestsuite.Tree
	// names leads from a name in the patched tree to this one's.
	names map[string]string
	// version gives a target as this tree has it.
	version func(account.Target) account.Version
}

// project has the trees. The reference's is not open if the task has none.
type project struct {
	old, reference, patched *tree
	testFiles               []string
	// modules names the product's changed files, in which callers are looked for.
	modules map[string]string
	// edited has the paths that the patch changes.
	edited  map[string]bool
	scratch string
	log     io.Writer
}

func openProject(
	ctx context.Context, req sdk.Request, explanation account.Explanation, log io.Writer,
) (_ *project, err error) {
	p := &project{
		log:     log,
		edited:  map[string]bool{},
		old:     &tree{names: explanation.Renamed, version: func(t account.Target) account.Version { return t.Old }},
		patched: &tree{version: func(t account.Target) account.Version { return t.New }},
		reference: &tree{names: explanation.RenamedFromReference, version: func(t account.Target) account.Version {
			if t.Reference == nil {
				return t.Old
			}
			return *t.Reference
		}},
	}
	for _, c := range req.Changes {
		p.edited[c.Path] = true
	}
	if p.modules, err = changedModules(req, explanation.Targets); err != nil {
		return nil, err
	}
	if p.scratch, err = os.MkdirTemp("", "assay-compare-"); err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		p.testFiles, err = pytestsuite.ReachingTests(ctx, req, maxTests)
		return err
	})
	group.Go(func() (err error) {
		p.old.Tree, err = pytestsuite.OpenBaseline(ctx, req, filepath.Join(p.scratch, "old"))
		return err
	})
	if req.Reference != nil {
		group.Go(func() error {
			return p.reference.open(req.Reference.Dir, explanation.Targets, func() (*pytestsuite.Tree, error) {
				return pytestsuite.OpenReference(ctx, req, filepath.Join(p.scratch, "ref"))
			})
		})
	}
	if err = group.Wait(); err == nil {
		err = p.patched.open(req.Workspace, explanation.Targets, func() (*pytestsuite.Tree, error) {
			return pytestsuite.OpenPatched(ctx, req)
		})
	}
	if err != nil {
		p.close()
		return nil, err
	}
	if p.old.Settings().Script == "" {
		// They may have doctests.
		p.testFiles = slices.AppendSeq(p.testFiles, maps.Keys(p.modules))
	}
	return p, nil
}

// open keeps the targets' files as they are in dir: putting their doctests back would move their lines.
func (t *tree) open(dir string, targets []account.Target, open func() (*pytestsuite.Tree, error)) error {
	texts := map[string][]byte{}
	for _, target := range targets {
		v := t.version(target)
		for _, name := range slices.AppendSeq([]string{v.Path}, maps.Keys(v.Lines)) {
			if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				texts[name] = text
			}
		}
	}
	opened, err := open()
	if err != nil {
		return err
	}
	t.Tree = opened
	for name, text := range texts {
		path := filepath.Join(t.Dir, name)
		err = errors.Join(err, os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o755),
			os.WriteFile(path, text, 0o644))
	}
	return err
}

func (p *project) close() {
	for _, t := range []*tree{p.old, p.reference, p.patched} {
		if t.Tree != nil && t.Close != nil {
			t.Close()
		}
	}
	os.RemoveAll(p.scratch)
}

func changedModules(req sdk.Request, targets []account.Target) (map[string]string, error) {
	layout, err := pytestsuite.Layout(req)
	if err != nil {
		return nil, err
	}
	modules := map[string]string{}
	for _, c := range req.Changes {
		if strings.HasSuffix(c.Path, ".py") && !layout.IsTest(c.Path) {
			modules[c.Path] = layout.ModuleOf(&lang.File{Path: c.Path, Language: python.Language{}})
		}
	}
	for _, t := range targets {
		modules[t.Old.Path] = t.Old.Module
	}
	maps.DeleteFunc(modules, func(_, module string) bool { return module == "" })
	return modules, nil
}

// comparisons sorts the targets by the tree that they must agree with.
func (p *project) comparisons(targets []account.Target) []*comparison {
	withOld := &comparison{project: p, base: p.old}
	withReference := &comparison{project: p, base: p.reference, witness: p.old}
	if p.reference.Tree != nil {
		withOld.witness = p.reference
	}
	for index, target := range targets {
		c := withOld
		if target.Reference != nil && p.reference.Tree != nil {
			c = withReference
		}
		c.targets, c.indexes = append(c.targets, target), append(c.indexes, index)
	}
	return slices.DeleteFunc([]*comparison{withOld, withReference}, func(c *comparison) bool {
		return c.targets == nil
	})
}
