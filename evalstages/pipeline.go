// Package evalstages judges a patch. It sees only the task and the patch, and
// names no metric or benchmark.
//
// [Evaluator.Evaluate] prepares a clean tree with the patch applied, and runs
// each stage on it: captures, which only record, and gates, over which the
// benchmark's [Rules] give the verdicts. [Evaluator.Baseline] runs the gates on
// the untouched tree first, so that a task that cannot be judged costs no tokens.
package evalstages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/deploy/toolchain"
	"assay/plugins/sdk"
)

// Stage is one metric with its options.
type Stage struct {
	ID      string
	Gate    bool
	Metric  sdk.Metric
	Plugin  sandbox.Plugin
	Options sdk.Options
	// Suites has the options of the suites that the metric follows.
	Suites map[string]sdk.Options
	// Advisory makes the rules take a gate as passed, whatever it finds.
	Advisory bool
}

// NeedsEnvironment reports whether the metric runs the project's code.
func NeedsEnvironment(m sdk.Metric) bool { return m.RunsCode || m.Suite }

// Task is all that the evaluator knows besides the patch.
type Task struct {
	Key         string
	Snapshot    *workspace.Snapshot
	Environment []toolchain.Tool
	Stages      []Stage
	Rules       Rules
	// Reference is the reference solution as a patch, if the task has one and no agent will read the logs.
	Reference []byte
	// Covers hide the project's releases from a patch whose logs an agent will read.
	Covers []sandbox.Cover
}

// Evaluator runs stages. It is safe for concurrent use.
type Evaluator struct {
	Runtime *sandbox.Runtime
	Cache   Cache
	// Build identifies the code of this binary, so that no other's baselines are reused.
	Build string
	// StageTimeout limits one call of a module.
	StageTimeout time.Duration
	// MaxLogBytes limits a stage's log, and the files that it keeps.
	MaxLogBytes int64
	// MaxPatchBytes limits a patch, and the files that it changes.
	MaxPatchBytes int64
	// Progress tells a person of a long wait.
	Progress func(string)
}

// StageError means that a gate could not do its job, so there is no verdict.
type StageError struct {
	ID  string
	Err error
}

func (e *StageError) Error() string { return fmt.Sprintf("stage %s: %v", e.ID, e.Err) }
func (e *StageError) Unwrap() error { return e.Err }

// errUntouched marks a suite that does not work without any patch.
var errUntouched = errors.New("the untouched repository does not build or run its tests")

// errOtherCode marks a suite that no patch could break.
var errOtherCode = errors.New("the tests do not run the repository's code")

// blame makes a [StageError] of a failure that says something about the task.
// Any other is the platform's, such as a database that is down.
func blame(stage Stage, err error) error {
	_, own := errors.AsType[*sandbox.ModuleError](err)
	if own || errors.Is(err, errUntouched) || errors.Is(err, errOtherCode) {
		return &StageError{stage.ID, err}
	}
	return fmt.Errorf("stage %s: %w", stage.ID, err)
}

// Attempt is the files that an agent left.
type Attempt struct {
	Patch string
	// Events may be empty. Only captures see it.
	Events string
}

// Evaluate judges an attempt's patch, and writes evidence under outDir/eval.
// It passes observe the stages whenever one changes. With an error, it returns
// the stages and no verdict. The error may wrap [workspace.ErrBadPatch] or
// [workspace.ErrTooLarge].
func (e *Evaluator) Evaluate(
	ctx context.Context, task Task, attempt Attempt, outDir string, observe func([]result.Stage),
) (result.Judgement, error) {
	j := result.Judgement{Evidence: result.EvidenceNone}
	for _, stage := range task.Stages {
		j.Stages = append(j.Stages, result.Stage{ID: stage.ID, Gate: stage.Gate, Status: result.StagePending})
	}
	s, err := e.prepare(ctx, task, attempt.Patch)
	if err != nil {
		return j, err
	}
	s.events = attempt.Events
	defer s.close()
	if err := s.writeReference(ctx); err != nil {
		return j, err
	}

	var broken error
	var findings []finding
	evidence := result.EvidenceNone
	for i, stage := range task.Stages {
		j.Stages[i].Status = result.StageRunning
		observe(slices.Clone(j.Stages))
		s.refuted = stage.Metric.Accounts && task.Rules.refutePreserved(findings)
		finding, err := s.runStage(ctx, stage, filepath.Join(outDir, "eval"))
		if ctx.Err() != nil {
			j.Stages[i].Status = result.StagePending
			return j, context.Cause(ctx)
		}
		j.Stages[i], findings = finding.Stage, append(findings, finding)
		// A patch that is broken already may be past accounting for, and must not lose its verdict to that.
		_, own := errors.AsType[*sandbox.ModuleError](err)
		spare := own && s.refuted
		if stage.Gate && err != nil && broken == nil && !spare {
			broken = blame(stage, err)
		}
		if stage.Gate && finding.evidence.Stronger(evidence) {
			evidence = finding.evidence
		}
	}
	if broken != nil {
		return j, broken
	}
	j.Evidence = evidence
	if err := errors.Join(keepChanges(&j, findings, outDir), keepCounterexample(findings, outDir)); err != nil {
		return j, err
	}
	return j, task.Rules.decide(&j, findings)
}

// session is one patch applied to one task.
type session struct {
	*Evaluator
	task          Task
	patch, events string
	patched       *workspace.Patched
	scratch       string
	// readOnly is the patched tree that all stages that only read share.
	readOnly string
	shared   *workspace.Checkout
	parsed   *parsed
	// reference is nil if no stage gets one.
	reference *sdk.Reference
	// refuted says that the stages so far have made preserved false.
	refuted bool
}

func (e *Evaluator) prepare(ctx context.Context, task Task, patch string) (*session, error) {
	scratch, err := e.Runtime.TempDir("evaluate")
	if err != nil {
		return nil, err
	}
	s := &session{Evaluator: e, task: task, patch: patch, scratch: scratch}
	s.parsed = &parsed{dir: filepath.Join(scratch, "parsed")}
	if patch == "" {
		s.patch = filepath.Join(scratch, "empty.patch")
		err = os.WriteFile(s.patch, nil, 0o644)
	}
	if err == nil {
		s.patched, err = task.Snapshot.Apply(ctx, s.patch, scratch, e.MaxPatchBytes)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	if len(s.patched.Changes) == 0 {
		s.readOnly = task.Snapshot.Files()
	}
	return s, nil
}

func (s *session) close() {
	if s.shared != nil {
		s.shared.Release()
	}
	sandbox.RemoveAll(s.scratch) //nolint:errcheck // the runtime sweeps what is left
}

// onBaseline calls f with a session for the untouched tree.
func (s *session) onBaseline(ctx context.Context, f func(*session) error) error {
	base, err := s.prepare(ctx, s.task, "")
	if err != nil {
		return err
	}
	defer base.close()
	base.parsed = s.parsed
	return f(base)
}

// mountTree shows the patched tree: a copy of the box's own if writable, else
// the shared one. Call release when the box has ended.
func (s *session) mountTree(
	ctx context.Context, box *sandbox.Box, writable bool,
) (seen string, release func(), err error) {
	const target = "/workspace"
	if writable || s.readOnly == "" {
		lend := s.Runtime.Workspaces.ForReading
		if writable {
			lend = s.Runtime.Workspaces.ForStage
		}
		tree, err := lend(ctx, s.patched)
		if err != nil {
			return "", nil, fmt.Errorf("write the patched tree: %w", err)
		} else if writable {
			return box.MountCheckout(tree, target), tree.Release, nil
		}
		s.shared, s.readOnly = tree, tree.Dir
	}
	return box.Mount(s.readOnly, target), func() {}, nil
}
