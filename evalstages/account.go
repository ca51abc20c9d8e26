package evalstages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

const maxWhy = 200

// judgeAccounts runs a metric that accounts for the changed lines.
func (s *session) judgeAccounts(ctx context.Context, stage Stage, keepDir string, log io.Writer) (finding, error) {
	if len(s.patched.Changes) == 0 {
		return accounted(sdk.Verdict{Passed: true, Message: "The patch changes no line."}), nil
	}
	req := sdk.Request{Op: sdk.OpEvaluate, TaskKey: s.task.Key, Refuted: s.refuted}
	resp, err := s.call(ctx, stage, req, keepDir, log)
	// The module got through the baseline. If it now dies without an answer, the patch's code ended it.
	if _, own := errors.AsType[*sandbox.ModuleError](err); own && resp.Protocol == 0 {
		return s.unaccounted(err)
	} else if err != nil {
		return finding{}, err
	}
	return accounted(*resp.Verdict), nil
}

// unaccounted is the finding on a patch of which nothing is known.
func (s *session) unaccounted(cause error) (finding, error) {
	hunks, err := lang.ReadHunks(s.patch)
	v := sdk.Verdict{
		Passed: true, Inconclusive: true, Reason: result.ReasonUnaccounted,
		Message: "No changed line is accounted for, since the stage did not reach its end: " + cause.Error(),
	}
	for _, file := range s.patched.Changes {
		r := sdk.Range{Path: file.Path, Account: sdk.Unaccounted, Why: "the stage did not reach its end"}
		if len(hunks[file.Path]) == 0 {
			v.Changes = append(v.Changes, r)
		}
		for _, h := range hunks[file.Path] {
			r.StartLine, r.EndLine, r.Deleted = h.After.Start, h.After.End, h.After.Len() == 0
			if r.Deleted {
				r.StartLine, r.EndLine = h.Before.Start, h.Before.End
			}
			v.Changes = append(v.Changes, r)
		}
	}
	return accounted(v), err
}

// accounted keeps a verdict's ranges, and adds outputs such as linesCompared.
func accounted(v sdk.Verdict) finding {
	f, lines := fromVerdict(v), map[sdk.Account]int{}
	f.changes, f.Outputs = []result.Change{}, map[string]any{}
	for _, r := range v.Changes {
		f.changes = append(f.changes, result.Change{
			Path: r.Path, StartLine: r.StartLine, EndLine: r.EndLine, Deleted: r.Deleted,
			Account: string(r.Account), Why: fmt.Sprintf("%.*s", maxWhy, r.Why),
		})
		// A file without lines counts as one, so that a count of 0 means none.
		lines[r.Account] += r.EndLine - r.StartLine + 1
	}
	maps.Copy(f.Outputs, v.Outputs)
	for _, account := range sdk.Accounts() {
		f.Outputs["lines"+strings.ToUpper(string(account[:1]))+string(account[1:])] = lines[account]
	}
	return f
}

// keepChanges gives the judgement the stages' ranges. If they are too many for every page
// of trials to carry, it gets those that bear on the verdict first, and a file gets all.
func keepChanges(j *result.Judgement, findings []finding, outDir string) error {
	for _, f := range findings {
		if f.changes != nil {
			j.Changes = append(f.changes, j.Changes...)
		}
	}
	slices.SortStableFunc(j.Changes, byPlace)
	if len(j.Changes) <= result.MaxChanges {
		return nil
	}
	all, err := json.Marshal(result.AllChanges{FormatVersion: result.FormatVersion, Changes: j.Changes})
	urgency := map[sdk.Account]int{sdk.Different: 2, sdk.Unaccounted: 1}
	slices.SortStableFunc(j.Changes, func(a, b result.Change) int {
		return urgency[sdk.Account(b.Account)] - urgency[sdk.Account(a.Account)]
	})
	j.Changes, j.ChangesLeftOut = j.Changes[:result.MaxChanges], len(j.Changes)-result.MaxChanges
	slices.SortStableFunc(j.Changes, byPlace)
	return errors.Join(err, keep(outDir, result.ChangesFile, all))
}

func byPlace(a, b result.Change) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.StartLine, b.StartLine))
}

// keepCounterexample stores the script of the first stage that has one.
func keepCounterexample(findings []finding, outDir string) error {
	for _, f := range findings {
		if c := f.counterexample; c != nil {
			return keep(outDir, result.CounterexamplePrefix+c.Extension, []byte(c.Script))
		}
	}
	return nil
}
