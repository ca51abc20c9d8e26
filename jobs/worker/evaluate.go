package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/evalstages"
	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/jobs/store"
)

// baseline is the phase that provisions what is missing, and runs the gates on the untouched tree.
func (j *job) baseline(ctx context.Context) (err error) {
	defer j.countSetUp(time.Now())
	defer func() { j.noteSoundness(err) }()
	task, err := j.task(ctx, slices.Concat(j.run.Settings.Stages, j.run.Settings.SelfCheckStages))
	if err == nil {
		// The verdict will need it, and a failure now costs no tokens.
		_, err = j.reference(ctx, task.Stages)
	}
	if err != nil {
		return provisionFailure(err)
	}
	err = j.evaluator(ctx).Baseline(ctx, task, j.outDir)
	if broken, ok := errors.AsType[*evalstages.StageError](err); ok {
		if i := slices.IndexFunc(j.record.Stages, func(s result.Stage) bool { return s.ID == broken.ID }); i >= 0 {
			j.record.Stages[i].Status, j.record.Stages[i].Message = result.StageError, broken.Err.Error()
		}
		return failure{result.ReasonBaselineFailed, fmt.Errorf("at baseline, %w", err)}
	}
	return err
}

// noteSoundness marks a task whose baseline has failed as unsound, as an audit would. A later try takes that back.
func (j *job) noteSoundness(baseline error) {
	status := j.trial.Task.Audit
	failedBefore := func(try result.EarlierTry) bool { return try.Reason == result.ReasonBaselineFailed }
	if f, ok := errors.AsType[failure](baseline); ok && f.reason == result.ReasonBaselineFailed {
		status = result.Unsound
	} else if !slices.ContainsFunc(j.record.EarlierTries, failedBefore) {
		return
	}
	facets := map[string]string{}
	maps.Copy(facets, j.record.Facets)
	if facets[result.AuditFacet] = status; status == "" {
		delete(facets, result.AuditFacet)
	}
	j.record.Facets = facets
}

// evaluate is the phase that judges the stored patch.
func (j *job) evaluate(ctx context.Context) error {
	j.retried = domain.TryPrefix(j.record) != j.record.ArtifactPrefix
	if err := j.copyEarlierEvidence(ctx); err != nil {
		return err
	}
	// A run of given patches has only this phase.
	given := j.run.Settings.Origin.Given()
	if given {
		if err := j.baseline(ctx); err != nil {
			return err
		}
	}
	task, err := j.task(ctx, j.run.Settings.Stages)
	if err == nil {
		task.Reference, err = j.reference(ctx, task.Stages)
	}
	if err != nil {
		return provisionFailure(err)
	}
	scratch, err := j.Library.Runtime.TempDir("patch")
	if err != nil {
		return err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	r := j.record
	attempt := evalstages.Attempt{Patch: filepath.Join(scratch, result.PatchFile)}
	patchSize, err := j.fetchPatch(ctx, task.Snapshot, attempt.Patch)
	if err != nil || r.Status.Final() {
		return err
	}
	events, hasEvents := r.Artifact(result.EventsFile)
	if hasEvents && slices.ContainsFunc(task.Stages, func(s evalstages.Stage) bool { return s.Metric.ReadsEvents }) {
		attempt.Events = filepath.Join(scratch, result.EventsFile)
		if err := j.download(ctx, events, attempt.Events); err != nil {
			return err
		}
	}

	judgement, err := j.redactingEvaluator(ctx, r.Provenance.Secrets).Evaluate(ctx, task, attempt, j.outDir,
		func(stages []result.Stage) { j.reportStages(ctx, stages) })
	j.reportStages(ctx, judgement.Stages)
	r.Judgement, r.EvaluateSeconds = judgement, stageSeconds(judgement.Stages)
	_, broken := errors.AsType[*evalstages.StageError](err)
	switch {
	case broken:
		return failure{result.ReasonStageError, err}
	// A patch that the platform itself captured must apply, or the fault is ours.
	case given && errors.Is(err, workspace.ErrBadPatch):
		err = j.reject(ctx, result.ReasonPatchInvalid, "The patch cannot be judged: "+err.Error())
	case given && errors.Is(err, workspace.ErrTooLarge):
		err = j.reject(ctx, result.ReasonPatchTooLarge, "The patch cannot be judged: "+err.Error())
	}
	if err != nil {
		return err
	}
	for _, stage := range r.Stages {
		if score, ok := stage.Outputs["codebleu"].(float64); ok {
			r.CodeBLEU = &score
		}
	}
	if patchSize == 0 {
		explainNoChange(r)
	}
	lifecycle.MarkEnded(r, result.Judged, time.Now())
	return nil
}

// explainNoChange tells an agent that was cut short from one that chose to change nothing. The verdicts stand.
func explainNoChange(r *result.Trial) {
	switch code := result.OrZero(r.AgentExitCode); {
	case result.OrZero(r.Verified):
	case r.TimedOut:
		r.Reason = new(result.ReasonAgentTimedOut)
		r.Message = "The agent reached its time limit, and had changed nothing."
	case r.OverBudget:
		r.Reason = new(result.ReasonAgentOverBudget)
		r.Message = "The agent spent its budget, and had changed nothing."
	case code != 0:
		r.Reason = new(result.ReasonAgentCrashed)
		r.Message = fmt.Sprintf("The agent exited with code %d, and had changed nothing; see %s.",
			code, result.TerminalFile)
	}
}

func (j *job) reportStages(ctx context.Context, stages []result.Stage) {
	var events []domain.Event
	for i, stage := range stages {
		if stage.Status != j.record.Stages[i].Status {
			events = append(events, domain.Event{
				Type: domain.EventStage, Stage: stage.ID, Status: string(stage.Status), Message: stage.Message,
			})
		}
	}
	j.record.Stages = stages
	j.report(ctx, events...)
}

func stageSeconds(stages []result.Stage) *float64 {
	var sum float64
	for _, stage := range stages {
		if stage.Seconds != nil {
			sum += *stage.Seconds
		}
	}
	return result.Seconds(time.Duration(sum * float64(time.Second)))
}

// retryingCache outlasts a restart of the database.
type retryingCache struct{ store *store.Store }

func (c retryingCache) Baseline(ctx context.Context, key string) (data []byte, err error) {
	err = defaultRetry.Do(ctx, func() (err error) { data, err = c.store.Baseline(ctx, key); return err })
	return data, err
}

func (c retryingCache) SaveBaseline(ctx context.Context, key string, data []byte) error {
	return defaultRetry.Do(ctx, func() error { return c.store.SaveBaseline(ctx, key, data) })
}

func (j *job) evaluator(ctx context.Context) *evalstages.Evaluator {
	limits := j.run.Settings.Limits
	return &evalstages.Evaluator{
		Runtime: j.Library.Runtime, Cache: retryingCache{j.Store}, Build: j.Build, Progress: j.progress(ctx),
		StageTimeout: time.Duration(limits.StageSeconds) * time.Second, MaxLogBytes: limits.StageLogBytes,
		MaxPatchBytes: limits.PatchBytes,
	}
}
