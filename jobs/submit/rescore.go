package submit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/agentrun/sandbox"
	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/plan"
	"assay/plugins/sdk"
)

// ErrNoSandbox refuses to judge an archive's patches with the user's own rights.
const ErrNoSandbox domain.Conflict = "tests run the code in a patch, " +
	"and this deployment has no sandbox to run a stranger's in"

// Rescore queues a new run that judges an ended run's stored patches again,
// with the benchmark as it is today. Without stages, it uses the old run's.
// A stored run with the predictions of several models becomes a run for each.
func (s *Submitter) Rescore(ctx context.Context, id string, stages []string) ([]*domain.Run, error) {
	old, err := s.ended(ctx, id)
	if err != nil {
		return nil, err
	}
	if old.Imported && s.Isolation == sandbox.None {
		return nil, ErrNoSandbox
	} else if old.PrunedAt != nil {
		return nil, domain.Conflict("the run's patches were pruned, or left out of its archive")
	}
	req := old.Settings.Request
	req.Tasks = nil
	if len(stages) > 0 {
		req.Stages = stages
	}
	p, err := s.Planner.PlanTasks(ctx, req)
	if err != nil {
		return nil, err
	}
	p.Settings.Request.Tasks, p.Settings.ProviderURL = old.Settings.Request.Tasks, old.Settings.ProviderURL
	p.Settings.Origin, p.Settings.RescoreOf = domain.OriginRescore, &old.ID
	sources, err := s.Store.Trials(ctx, old.ID, 0, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	tasks := p.ByKey()
	for _, source := range sources {
		if _, ok := tasks[source.Record.TaskKey]; !ok {
			return nil, domain.Conflict(fmt.Sprintf("the benchmark %s no longer has the task %s",
				req.Benchmark, source.Record.TaskKey))
		}
	}
	// A patch counts only if its agent came to an end of its own.
	if !slices.ContainsFunc(sources, func(t *domain.Trial) bool { return t.Phase == domain.PhaseEvaluate }) {
		return nil, domain.Conflict("no trial of the run has a patch to judge")
	}
	if err := s.Evidence.Unpark(ctx, artifacts.RunPrefix(old.ID)); err != nil {
		return nil, err
	}

	again := func(p *plan.Plan, run *domain.Run, source *domain.Trial, repeat int) (*domain.Trial, error) {
		t, err := p.Trial(run, tasks[source.Record.TaskKey], repeat)
		if err != nil {
			return nil, err
		}
		inherit(t, source)
		prefix := artifacts.TryPrefix(run.ID, t.Record.TaskKey, repeat, 1)
		if req.Agent == PredictionsAgent || source.Record.Slip != nil {
			return t, s.Evidence.CopyPrediction(ctx, &t.Record, prefix)
		}
		return t, s.Evidence.Copy(ctx, &t.Record, prefix)
	}
	identify := func(t *domain.Trial) (model, task string) { return result.OrZero(t.Record.Model), t.Record.TaskKey }
	ofOtherModel := func(t *domain.Trial) bool { return result.OrZero(t.Record.Model) != req.Model }
	if req.Agent == PredictionsAgent && slices.ContainsFunc(sources, ofOtherModel) {
		return createPerModel(ctx, s, p, sources, identify, again)
	}
	run, err := s.Create(ctx, p, nil, func(run *domain.Run) (trials []*domain.Trial, err error) {
		for _, source := range sources {
			t, err := again(p, run, source, source.Record.Repeat)
			if err != nil {
				return nil, err
			}
			trials = append(trials, t)
		}
		return trials, nil
	})
	return []*domain.Run{run}, err
}

// inherit gives a new trial all that an old one's agent did. One without a
// patch keeps its outcome too, so that the two runs have the same denominator.
func inherit(t, source *domain.Trial) {
	fresh := t.Record
	t.Phase, t.Task.Prompt, t.Record = source.Phase, source.Task.Prompt, source.Record
	r := &t.Record
	r.ID, r.RunID, r.Repeat, r.TraceID, r.Facets = fresh.ID, fresh.RunID, fresh.Repeat, fresh.TraceID, fresh.Facets
	r.Try, r.EarlierTries = 0, nil // the earlier tries' files stay with the old run
	if t.Phase != domain.PhaseEvaluate {
		return
	}
	r.Status, r.Judgement, r.CodeBLEU = result.Queued, fresh.Judgement, nil
	r.StartedAt, r.FinishedAt, r.BaselineSeconds, r.EvaluateSeconds, r.OverheadSeconds = nil, nil, nil, nil, nil
	r.Provenance.AssayVersion = fresh.Provenance.AssayVersion
	// The prompt is the one that the agent got, and all else is today's.
	prompts := slices.DeleteFunc(slices.Clone(r.Provenance.Overrides), func(name string) bool {
		return !result.IsPromptOverride(name)
	})
	r.Provenance.Overrides = slices.Concat(prompts,
		slices.DeleteFunc(slices.Clone(fresh.Provenance.Overrides), result.IsPromptOverride))
	for name := range r.Provenance.Plugins {
		if strings.HasPrefix(name, string(sdk.KindMetric)+"/") {
			delete(r.Provenance.Plugins, name)
		}
	}
}
