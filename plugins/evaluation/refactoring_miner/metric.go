// Package refactoringminer is the metric that decides whether a requested
// refactoring was performed on Java code, with RefactoringMiner.
//
// One run of the detector, over every changed file, gives two findings. The
// stage passes if the type was detected on the task's own method, or else if the
// code plainly shows it. The output typeDetected says whether it was detected
// anywhere, which is what published results on SWE-Refactor ask.
package refactoringminer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
)

// The reasons for a failure.
const (
	reasonNotFound    = "refactoring_not_found"
	reasonWrongTarget = "wrong_target"
	reasonWrongType   = "wrong_type"
	reasonCopied      = "code_remains"
	reasonSyntax      = "syntax_error"
	reasonTooLarge    = "limit_exceeded"
)

// maxListed keeps the outputs small. The file detections.json has them all.
const maxListed = 100

// trial is one patch under judgement.
type trial struct {
	options
	report
	change            *lang.Change
	baseline, patched *lang.Tree
	targets           []method
}

// Run answers [sdk.OpEvaluate]. It is an [sdk.Module].
func Run(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
	if req.Op != sdk.OpEvaluate {
		return sdk.Response{}, fmt.Errorf("refactoring_miner cannot answer %q", req.Op)
	}
	var t trial
	var err error
	if t.options, err = readOptions(req.Options); err != nil {
		return sdk.Response{}, err
	}
	miner, err := findDetector(req.Tools)
	if err != nil {
		return sdk.Response{}, err
	}
	change, done, err := languages.Open(ctx, req)
	if err != nil {
		return sdk.Response{}, err
	}
	defer done()
	t.change, t.baseline, t.patched = change, change.Before, change.After
	if t.targets, err = findTargets(t.baseline, t.options); err != nil {
		return sdk.Response{}, err
	}

	var verdict sdk.Verdict
	var match *detection
	switch files, err := readSources(change); {
	case errors.Is(err, lang.ErrLimit):
		verdict = fail(reasonTooLarge, "The detector cannot judge it: %v.", err)
	case err != nil:
		return sdk.Response{}, err
	default:
		if t.report, err = miner.detect(ctx, files, log); err != nil {
			return sdk.Response{}, err
		}
		if verdict, match, err = t.judge(); err != nil {
			return sdk.Response{}, err
		}
		if !verdict.Passed && t.Type == lang.ExtractAndMoveMethod && len(t.SyntaxErrors) == 0 {
			if match, err = t.intoNewClass(ctx, miner, files, log); err != nil {
				return sdk.Response{}, err
			} else if match != nil {
				verdict = sdk.Verdict{Passed: true, Message: "Found, in a new class, " + match.Description + "."}
			}
		}
	}
	verdict.Outputs = t.outputs(miner, match)
	if match != nil {
		verdict.Outputs["foundBy"] = "detector"
	} else if verdict.Passed {
		verdict.Outputs["foundBy"] = "code"
	}
	for _, d := range t.Detections {
		fmt.Fprintln(log, "detected", d.Description)
	}
	return sdk.Response{Verdict: &verdict}, t.keep(req.OutputDir)
}

func fail(reason, format string, args ...any) sdk.Verdict {
	return sdk.Verdict{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// judge returns the verdict and, if it rests on one, the detection.
func (t *trial) judge() (sdk.Verdict, *detection, error) {
	var copied, otherType, otherMethod *detection
	for i := range t.Detections {
		d := &t.Detections[i]
		target, ok := t.targetOf(d.refactoring())
		if d.Type != t.Type {
			if ok && otherType == nil {
				otherType = d
			}
			continue
		}
		if ok {
			var err error
			if ok, err = t.intoCaller(d.before(roleCaller)); err != nil {
				return sdk.Verdict{}, nil, err
			}
		}
		if !ok {
			otherMethod = d
			continue
		}
		switch remains, err := t.remains(d.refactoring(), target); {
		case errors.Is(err, lang.ErrLimit):
			return fail(reasonTooLarge, "There is no telling whether %s left its place: %v.", target, err), nil, nil
		case err != nil:
			return sdk.Verdict{}, nil, err
		case !remains:
			return sdk.Verdict{Passed: true, Message: "Found " + d.Description + "."}, d, nil
		}
		copied = d
	}

	target := t.targets[0]
	ignored := slices.IndexFunc(t.Ignored, func(file string) bool {
		return t.baseline.File(file) == nil ||
			slices.ContainsFunc(t.targets, func(m method) bool { return m.file() == file })
	})
	switch {
	case len(t.SyntaxErrors) > 0:
		file := slices.Min(slices.Collect(maps.Keys(t.SyntaxErrors)))
		return fail(reasonSyntax, "%s does not parse: %s.", file, t.SyntaxErrors[file]), nil, nil
	case copied != nil:
		return fail(reasonCopied, "%s is still in %s, so its code was only copied.", target, target.file()), nil, nil
	case ignored >= 0:
		return sdk.Verdict{}, nil, fmt.Errorf(
			"RefactoringMiner left out %s, which is sound Java, so finding nothing proves nothing", t.Ignored[ignored])
	}
	switch found, err := t.readCode(); {
	case err != nil:
		return sdk.Verdict{}, nil, err
	case found != "":
		return sdk.Verdict{
			Passed: true, Message: fmt.Sprintf("RefactoringMiner misses it, but the code shows %s: %s.", t.Type, found),
		}, nil, nil
	case otherType != nil:
		return fail(reasonWrongType, "The task asks for %s, but the patch has %s.", t.Type,
			otherType.Description), nil, nil
	case otherMethod != nil:
		return fail(reasonWrongTarget, "The task is about %s, but the patch has %s.", target,
			otherMethod.Description), nil, nil
	}
	return fail(reasonNotFound, "RefactoringMiner finds no %s on %s.", t.Type, target), nil, nil
}

// targetOf returns the task's method, if that is what r starts from.
func (t *trial) targetOf(r lang.Refactoring) (method, bool) {
	for _, m := range t.targets {
		if m.is(r.From) || isExtraction(r.Type) && m.encloses(r.From) {
			return m, true
		}
	}
	return method{}, false
}

func isExtraction(kind string) bool { return types[kind].role == roleSource }

// intoCaller reports whether an inlining went into the caller that the task names, or into a
// method that this one calls. The detector names the outer one where the developers inlined both.
func (t *trial) intoCaller(caller lang.Place) (bool, error) {
	if t.Caller == "" || caller.File == "" {
		return true, nil
	}
	methods, err := methodsOf(t.baseline, caller.File)
	if err != nil {
		return false, fmt.Errorf("read the baseline: %w", err)
	}
	want := readSignature(t.Caller)
	callers := slices.DeleteFunc(slices.Clone(methods), func(m method) bool { return !want.names(m.Method) })
	for i := 0; i < len(callers); i++ {
		if len(java.CallsNamed(t.targets[0].Method, callers[i].Method)) > 0 {
			continue
		}
		for _, m := range methods {
			if !slices.Contains(callers, m) && len(java.CallsNamed(m.Method, callers[i].Method)) > 0 {
				callers = append(callers, m)
			}
		}
	}
	return len(callers) == 0 ||
		slices.ContainsFunc(callers, func(m method) bool { return m.is(caller) || m.encloses(caller) }), nil
}

// remains reports whether a method that had to leave its place is still there.
// The detector takes a copy for a move if it loses sight of the original.
func (t *trial) remains(r lang.Refactoring, target method) (bool, error) {
	if isExtraction(r.Type) || r.To.File == "" {
		return false, nil
	}
	return leftBehind(t.patched, target, readSignature(r.To.Name).name)
}

func (t *trial) outputs(miner detector, match *detection) map[string]any {
	listed := []detection{}
	for _, d := range t.Detections[:min(len(t.Detections), maxListed)] {
		listed = append(listed, detection{Type: d.Type, Description: d.Description, Pure: d.Pure})
	}
	outputs := map[string]any{
		"detector":       "RefactoringMiner " + miner.version,
		"typeDetected":   slices.ContainsFunc(t.Detections, func(d detection) bool { return d.Type == t.Type }),
		"pure":           nil,
		"detections":     listed,
		"detectionCount": len(t.Detections),
	}
	if match != nil && match.Pure != nil {
		outputs["pure"], outputs["purity"] = *match.Pure, match.Purity
	}
	if len(t.SyntaxErrors) > 0 {
		outputs["syntaxErrors"] = t.SyntaxErrors
	}
	if len(t.Ignored) > 0 {
		outputs["skippedFiles"] = t.Ignored
	}
	return outputs
}

// keep writes every detection, with its locations.
func (t *trial) keep(dir string) error {
	if dir == "" || len(t.Detections) == 0 {
		return nil
	}
	data, err := json.MarshalIndent(map[string]any{"formatVersion": 1, "detections": t.Detections}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "detections.json"), data, 0o644)
}
