package javabuild

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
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
	if len(req.Changes) == 0 {
		p.task = readSources(java.NewProject(lang.NewTree(ctx, root.FS(), languages.Of)), file)
		return p, context.Cause(ctx)
	}
	change, done, err := languages.Open(ctx, req)
	if err != nil {
		return p, err
	}
	defer done()
	code := java.NewPatch(change)
	moves := testedits.DataMoves(req.Baseline, req.Workspace, req.Changes)
	if p.edits, err = testedits.ComparePatch(ctx, code, moves); err != nil {
		return p, err
	}
	p.suspects = findSuspects(req, file, p.ofPassing(p.edits.Unproven))
	p.markNeeded(req, moves, code.ChangedNames())
	p.unloaded, p.meddles = unloadedReach(req, code), meddles(req)

	if err := p.undo(root, req); err != nil {
		return p, err
	}
	if len(req.Undo) > 0 {
		code = java.NewPatch(change.Reread())
	}
	if slices.ContainsFunc(req.Undo, java.IsSource) {
		moves = testedits.DataMoves(req.Baseline, req.Workspace, req.Changes)
		if p.edits, err = testedits.ComparePatch(ctx, code, moves); err != nil {
			return p, err
		}
	}
	p.task = readSources(code.After, file)
	for _, c := range req.Changes {
		if c.Status == sdk.Deleted && !isData(c) {
			p.deleted = append(p.deleted, readSources(code.Before, c.Path)...)
		} else if !isData(c) {
			p.changed = append(p.changed, readSources(code.After, c.Path)...)
		}
	}
	return p, context.Cause(ctx)
}

// doubt says why a green run may not vouch for the patch.
func (p patch) doubt(result *sdk.Suite, root *os.Root, req sdk.Request, r run) {
	var why []string
	if len(req.Changes) > 0 && testSource().MatchString(p.file) && !p.reachesARunningTest() {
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
		if i < len(p.task) || lang.UsualRole(s.path) == lang.Source {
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
		if buildFile().MatchString(c.Path) && len(changed) < maxListed {
			changed = append(changed, c.Path)
		}
	}
	result.Outputs["buildFilesChanged"] = changed
}
