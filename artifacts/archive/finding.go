package archive

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"assay/artifacts/result"
)

// Outcome is what judging a patch again showed.
type Outcome string

// The values of [Outcome].
const (
	// Reproduced means the same verdicts, whatever the evaluator.
	Reproduced Outcome = "reproduced"
	// DifferentVerdict means other verdicts from the same evaluator and data.
	DifferentVerdict Outcome = "different_verdict"
	// DifferentEvaluator means other verdicts, from another evaluator or other data.
	DifferentEvaluator Outcome = "different_evaluator"
	// Failed means that this deployment came to no verdict.
	Failed Outcome = "error"
	// NotJudged means that it lacks the benchmark or the task, or the archive the patch.
	NotJudged Outcome = "not_judged"
)

// Outcomes lists every outcome.
func Outcomes() []Outcome {
	return []Outcome{Reproduced, DifferentVerdict, DifferentEvaluator, Failed, NotJudged}
}

// Finding is about one judged trial of an archive.
type Finding struct {
	TrialID string  `json:"trialId"`
	TaskKey string  `json:"taskKey"`
	Repeat  int     `json:"repeat"`
	Outcome Outcome `json:"outcome"`
	// Archived and Now are the verdicts, in words.
	Archived string `json:"archived"`
	Now      string `json:"now,omitempty"`
	// Differences name what is not the same in the evaluator or the data.
	Differences []string `json:"differences"`
	Message     string   `json:"message,omitempty"`
}

// Verdicts gives a trial's four in words.
func Verdicts(t *result.Trial) string {
	var words []string
	for i, v := range []*bool{t.Passed, t.Performed, t.Preserved, t.Verified} {
		word := "null"
		if v != nil {
			word = strconv.FormatBool(*v)
		}
		words = append(words, verdicts[i]+"="+word)
	}
	return strings.Join(words, " ")
}

// Against compares an archived trial with the same patch judged again, which
// is nil if it was not.
func Against(old, now *result.Trial) Finding {
	f := Finding{
		TrialID: old.ID, TaskKey: old.TaskKey, Repeat: old.Repeat, Outcome: NotJudged, Archived: Verdicts(old),
		Differences: []string{},
	}
	if now == nil {
		return f
	} else if now.Status != result.Judged {
		f.Outcome, f.Message = Failed, now.Message
		return f
	}
	before, after := evaluator(old), evaluator(now)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		// A part that only one of them had shows in the stages.
		if was, ok := before[name]; ok && was != after[name] {
			f.Differences = append(f.Differences, fmt.Sprintf("%s: %s then, %s now", name, was, after[name]))
		}
	}
	f.Now = Verdicts(now)
	// An always-open verdict takes its task out of the rates, so that claim must be reproduced too.
	if slices.ContainsFunc(old.AlwaysOpen,
		func(verdict string) bool { return !slices.Contains(now.AlwaysOpen, verdict) }) {
		f.Archived += " alwaysOpen=" + strings.Join(old.AlwaysOpen, ",")
		f.Now += " alwaysOpen=" + cmp.Or(strings.Join(now.AlwaysOpen, ","), "none")
	}
	switch {
	case f.Now == f.Archived:
		f.Outcome = Reproduced
	case len(f.Differences) > 0:
		f.Outcome, f.Message = DifferentEvaluator, now.Message
	default:
		f.Outcome, f.Message = DifferentVerdict, now.Message
	}
	return f
}

// evaluator is all that a verdict rests on besides the patch.
func evaluator(t *result.Trial) map[string]string {
	parts := map[string]string{"Assay": t.Provenance.AssayVersion, "the overrides": t.Provenance.JudgingOverrides()}
	for _, stage := range t.Stages {
		parts["the stages"] = strings.TrimSpace(parts["the stages"] + " " + stage.ID)
	}
	if tree := t.Provenance.DataTree; tree != nil {
		parts["the repository's files"] = *tree
	}
	if file := t.Provenance.TaskFileSHA256; file != nil {
		parts["the task's file"] = *file
	}
	for name, revision := range t.Provenance.Plugins {
		if result.Judges(name) {
			parts[name] = revision
		}
	}
	for name, version := range t.Provenance.Toolchain {
		parts["the tool "+name] = version
	}
	return parts
}
