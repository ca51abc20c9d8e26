// Package pyrefactor is the metric that decides whether a requested
// refactoring was performed on Python code. It compares syntax trees and runs
// nothing; whether behaviour was preserved is for the tests to say.
//
// The verdict looks at the task's own target and is strict about leftovers.
// The list of detections comes from package detect and never decides it.
package pyrefactor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/lang/python"
	"assay/plugins/lang/python/project"
	"assay/plugins/sdk"
)

// trial is one patch under judgement.
type trial struct {
	options
	change        *lang.Change
	before, after *project.Tree
	// partner is set by matched.
	partner map[*project.Def]*project.Def
	// target is the baseline's definition that the task is about.
	target *project.Def
	// region is the baseline's code that the option "code" quotes.
	region region
	// changed lists the Python files that the patch touches.
	changed []string
	// mentions and unique are set by users. unique means that the target is a
	// method, and that no other class or module has its name.
	mentions []*project.Def
	unique   bool
	// unsearched says, for each file that may hold a reference and did not load, why.
	unsearched []string
	// found is the refactoring, once a judge has accepted it.
	found lang.Refactoring
}

// Run answers [sdk.OpEvaluate]. It is an [sdk.Module].
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	if req.Op != sdk.OpEvaluate {
		return sdk.Response{}, fmt.Errorf("pyrefactor cannot answer %q", req.Op)
	}
	opts, err := readOptions(req.Options)
	if err != nil {
		return sdk.Response{}, err
	}
	change, done, err := languages.Open(ctx, req)
	if err != nil {
		return sdk.Response{}, err
	}
	defer done()
	t := &trial{options: opts, change: change, before: project.Of(change.Before), after: project.Of(change.After)}
	for _, f := range change.In(python.Language{}) {
		t.changed = append(t.changed, f.Path)
	}
	if err := t.findTarget(ctx); err != nil {
		return sdk.Response{}, err
	}

	// The judge goes first, so that unrelated files cannot use up the parsing budget.
	err = rules[t.Type].judge(t)
	if t.before.Spent() || t.after.Spent() {
		err = t.overBudget(err)
	}
	var rejected *rejection
	if err != nil && !errors.As(err, &rejected) {
		return sdk.Response{}, err
	}
	seen, err := detect.Changes(ctx, change)
	if err != nil {
		return sdk.Response{}, err
	}
	for _, why := range t.unsearched {
		if !slices.Contains(seen.Skipped, why) {
			seen.Skipped = append(seen.Skipped, why)
		}
	}
	verdict := t.verdict(rejected, &seen)
	var report strings.Builder
	for _, d := range seen.Detections {
		fmt.Fprintln(&report, "detected", d)
	}
	for _, why := range seen.Skipped {
		fmt.Fprintln(&report, "skipped", why)
	}
	if _, err := fmt.Fprintln(log, report.String()+verdict.Message); err != nil {
		return sdk.Response{}, fmt.Errorf("write log: %w", err)
	}
	return sdk.Response{Verdict: verdict}, nil
}

func (t *trial) findTarget(ctx context.Context) error {
	module, err := t.before.Module(t.File)
	if err != nil {
		return fmt.Errorf("read %s in the baseline: %w", t.File, err)
	}
	t.target = module.Find(t.Target)
	if t.target == nil || t.target.Kind != rules[t.Type].target {
		kind := map[project.Kind]string{project.Function: "function", project.Class: "class"}[rules[t.Type].target]
		return fmt.Errorf("the baseline's %s has no %s %s", t.File, kind, t.Target)
	}
	if t.Code != "" {
		t.region, err = findRegion(ctx, t.target, t.Code)
	}
	return err
}

func (t *trial) verdict(rejected *rejection, seen *detect.Result) *sdk.Verdict {
	v := &sdk.Verdict{Passed: rejected == nil}
	if v.Passed {
		v.Message = "Found " + t.found.String() + "."
		if !slices.Contains(seen.Detections, t.found) {
			seen.Detections = append(seen.Detections, t.found)
		}
	} else {
		v.Reason, v.Message = rejected.reason, rejected.message
		elsewhere := slices.IndexFunc(seen.Detections, func(d lang.Refactoring) bool {
			return d.Type == t.Type && d.From != detect.At(t.target)
		})
		if v.Reason == reasonNotFound && elsewhere >= 0 {
			v.Reason = reasonWrongTarget
			v.Message = fmt.Sprintf("The task is about %s, but the patch has %s.", t.target,
				seen.Detections[elsewhere])
		}
	}
	v.Outputs = map[string]any{"detections": seen.Detections}
	if len(seen.Skipped) > 0 {
		v.Outputs["skippedFiles"] = seen.Skipped
	}
	if seen.Truncated {
		v.Outputs["detectionsTruncated"] = true
	}
	return v
}

func (t *trial) accept(to *project.Def, oldName, newName string) error {
	t.found = lang.Refactoring{
		Type: t.Type, From: detect.At(t.target), To: detect.At(to), OldName: oldName, NewName: newName,
	}
	return nil
}

// module loads a file of the workspace that the verdict depends on.
func (t *trial) module(path string) (*project.Def, error) {
	m, err := t.after.Module(path)
	if err != nil {
		return nil, rejectFile(path, err)
	}
	return m, nil
}

// changedModules returns the files that the patch touches and that load.
func (t *trial) changedModules() []*project.Def {
	var out []*project.Def
	for _, path := range t.changed {
		if m, err := t.after.Module(path); err == nil {
			out = append(out, m)
		}
	}
	return out
}

func percent(share float64) string { return fmt.Sprintf("%d%%", int(share*100)) }
