package javabuild

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// patch is what is read from the trees, before the build can change them.
type patch struct {
	follower
	suspects
	file string
	// task is the task's source if it is still there, changed the patch's, and deleted the baseline's that are gone.
	task, changed, deleted []source
	unloaded               string
	meddles                bool
}

// readPatch also puts back what the request says to undo.
func readPatch(ctx context.Context, root *os.Root, req sdk.Request, file string) (p patch, err error) {
	p.baseline, p.file = req.BaselineTests, file
	compare := func() {
		if p.edits, err = testedits.Compare(ctx, req.Baseline, req.Workspace, req.Changes); err != nil {
			err = fmt.Errorf("compare the tests with the baseline's: %w", err)
		}
	}
	if len(req.Changes) > 0 {
		compare()
		if err != nil {
			return p, err
		}
		if p.suspects, err = findSuspects(ctx, req, file, p.charged(p.edits.Unproven)); err != nil {
			return p, err
		}
		if p.unloaded, err = unloadedReach(ctx, req); err != nil {
			return p, err
		}
		p.meddles = meddles(req)
	}
	if err := p.undo(root, req); err != nil {
		return p, err
	}
	if slices.ContainsFunc(req.Undo, testedits.IsSource) {
		compare()
	}
	p.task = readSources(req.Workspace, file)
	for _, c := range req.Changes {
		if c.Status == sdk.Deleted && !isData(c) {
			p.deleted = append(p.deleted, readSources(req.Baseline, c.Path)...)
		} else if !isData(c) {
			p.changed = append(p.changed, readSources(req.Workspace, c.Path)...)
		}
	}
	return p, err
}

// doubt says why a green run may not vouch for the patch.
func (p patch) doubt(result *sdk.Suite, root *os.Root, req sdk.Request, r run) {
	var why []string
	if len(req.Changes) > 0 && testSource.MatchString(p.file) && !p.reachesARunningTest() {
		why = append(why, fmt.Sprintf("the command runs no test that uses %s.", p.file))
	}
	if x, found := p.intercepted(); found {
		why = append(why, fmt.Sprintf("%s:%d %s", x.File, x.Line, x.Message))
	}
	if slices.Contains(p.build, p.file) {
		why = append(why, p.file+" is part of the build itself.")
	}
	why = append(why, installedCopy(req.Workspace, r.classPaths, slices.Concat(p.task, p.changed, p.deleted)))
	for i, s := range slices.Concat(p.task, p.changed) {
		if !result.Built || s.compiled(root, r.classes) {
			continue
		}
		// It is either code that nothing checked, or a sample that tests read.
		if i < len(p.task) || suite.RoleOf(s.path) == suite.Source {
			why = append(why, fmt.Sprintf("the build does not compile %s.", s.path))
		}
		if i >= len(p.task) && s.path != p.file && !inProduct(s.path) {
			p.data = append(p.data, s.path)
		}
	}
	p.report(result, req)
	result.Unchecked = cmp.Or(append(why, result.Unchecked, p.unloaded, r.gap)...)

	changed := []string{}
	for _, c := range req.Changes {
		if buildFile.MatchString(c.Path) && len(changed) < maxListed {
			changed = append(changed, c.Path)
		}
	}
	result.Outputs["buildFilesChanged"] = changed
}
