package worker

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"assay/agentrun"
	"assay/agentrun/sandbox"
	"assay/agentrun/setup"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/evalstages"
	"assay/plugins"
	"assay/plugins/sdk"
)

const reportLogBytes = 6000

// askedForNote keeps an agent from undoing a change of behaviour that is its task.
const askedForNote = "This comparison does not know your task. Keep what the task asks for, even if it is " +
	"named here, and mend only what you did not mean to change.\n"

// languageServer picks the one that serves most of the repository's files. Of
// two alike, a drop-in wins.
func (j *job) languageServer(ctx context.Context, snapshot *workspace.Snapshot) (*agentrun.LanguageServer, error) {
	files := snapshot.Extensions()
	var best *plugins.Plugin
	most := 0
	for _, p := range j.Library.Catalog.All() {
		if p.Err != nil || p.LSP == nil {
			continue
		}
		served := 0
		for extension := range p.LSP.Languages {
			served += files[extension]
		}
		if served > most || (served == most && best != nil && best.Shipped && !p.Shipped) {
			best, most = p, served
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%w: no language server in the catalog serves this repository's files",
			setup.ErrUnavailable)
	}
	_, ready, err := j.plugin(ctx, sdk.KindLSP, best.ID)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", setup.ErrUnavailable, err)
	}
	return &agentrun.LanguageServer{Plugin: ready, LSP: *best.LSP}, nil
}

func (j *job) selfCheck(ctx context.Context, secrets []string, covers []sandbox.Cover) (*agentrun.SelfCheck, error) {
	settings := j.run.Settings
	task, err := j.task(ctx, settings.SelfCheckStages)
	if err != nil {
		return nil, err
	}
	// The agent reads the log of its own code, which could print a release of the project.
	task.Covers = covers
	// A task may change behaviour on purpose. Only its reference solution can tell, and a self-check has none.
	for i, stage := range task.Stages {
		task.Stages[i].Advisory = stage.Metric.Accounts && stage.Metric.ReadsReference &&
			j.trial.Task.Task.Solution != ""
	}
	opts := *settings.Request.SelfCheck
	judge := func(ctx context.Context, patch, dir string) (string, bool, error) {
		evaluator := j.redactingEvaluator(ctx, secrets)
		evaluator.Progress = func(string) {} // the record is not this goroutine's to read
		judgement, err := evaluator.Evaluate(ctx, task, evalstages.Attempt{Patch: patch}, dir, func([]result.Stage) {})
		if err != nil {
			return "", false, err
		}
		report, passed := selfCheckReport(judgement, task, opts.Grader, dir)
		return report, passed, nil
	}
	return &agentrun.SelfCheck{Attempts: *opts.Attempts, Judge: judge}, nil
}

// selfCheckReport has the details of the project's own checks. Of the grader it
// has one word, since even a message could quote a hidden test.
func selfCheckReport(j result.Judgement, task evalstages.Task, grader bool, dir string) (string, bool) {
	var report strings.Builder
	for i, stage := range j.Stages {
		if !evalstages.Uses(task.Rules.Preserved, stage.ID) {
			continue
		} else if task.Stages[i].Metric.Accounts {
			fmt.Fprintf(&report, "Old and new code: %s\n", stage.Message)
			if stage.Status == result.StageFailed || stage.Inconclusive {
				report.WriteString(askedForNote)
			}
			continue
		}
		fmt.Fprintf(&report, "Build and tests: %s. %s\n", stage.Status, stage.Message)
		if stage.Status == result.StageFailed {
			log, _ := os.ReadFile(filepath.Join(dir, "eval", stage.ID+".log")) // the message stands without it
			first, _, _ := strings.Cut(string(log), evalstages.RerunMark)
			fmt.Fprintf(&report, "%s\n", strings.ToValidUTF8(first[max(0, len(first)-reportLogBytes):], ""))
		}
	}
	passed := j.Preserved == nil || *j.Preserved
	if grader {
		word := "failed"
		if j.Passed != nil && *j.Passed {
			word = "passed"
		}
		passed = passed && word == "passed"
		fmt.Fprintf(&report, "Grader: %s.\n", word)
	}
	return report.String(), passed
}
