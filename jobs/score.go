package jobs

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"assay/agentrun/sandbox"
	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/predictions"
	"assay/plugins/sdk"
)

// PredictionsAgent is the agent of a run whose patches were made elsewhere.
const PredictionsAgent = "predictions"

// Score queues a run for each model in a predictions file, to judge its patches.
// It returns the first, which names the others.
func (s *Service) Score(ctx context.Context, benchmark string, stages []string, file io.Reader) (Run, error) {
	given, err := predictions.Read(file)
	if err != nil {
		return Run{}, &Refusal{"predictions", err}
	} else if len(given) > MaxTrials {
		return Run{}, refusef("predictions", "the file has %d predictions; the limit is %d", len(given), MaxTrials)
	}
	p, err := s.planTasks(ctx, domain.RunRequest{Benchmark: benchmark, Agent: PredictionsAgent, Stages: stages})
	if err != nil {
		return Run{}, err
	}
	tasks := p.byKey()
	if err := checkIDs(given, tasks, p.tasks); err != nil {
		return Run{}, err
	}
	p.settings.Origin = domain.OriginScore
	identify := func(g predictions.Prediction) (model, task string) { return g.Model, g.ID }
	return createPerModel(ctx, s, p, given, identify,
		func(p *plan, run *domain.Run, g predictions.Prediction, repeat int) (*domain.Trial, error) {
			t, err := p.trial(run, tasks[g.ID], repeat)
			if err != nil {
				return nil, err
			}
			t.Phase, t.Record.ArtifactPrefix = domain.PhaseEvaluate, artifacts.TryPrefix(run.ID, g.ID, repeat, 1)
			return t, s.storePrediction(ctx, &t.Record, g.Patch)
		})
}

func checkIDs(given []predictions.Prediction, known map[string]sdk.Task, tasks []sdk.Task) error {
	const most = 10
	var problems []string
	for _, g := range given {
		if _, ok := known[g.ID]; ok {
			continue
		}
		if len(problems) == most {
			problems = append(problems, "and more")
			break
		}
		var near []string
		for _, t := range tasks {
			if len(near) < 3 && strings.Contains(t.Key, g.ID) {
				near = append(near, t.Key)
			}
		}
		hint := "assay tasks lists the valid ones, such as " + tasks[0].Key
		if len(near) > 0 {
			hint = "did you mean " + strings.Join(near, " or ") + "?"
		}
		problems = append(problems, fmt.Sprintf("line %d: unknown instance_id %.100q; %s", g.Line, g.ID, hint))
	}
	if len(problems) > 0 {
		return refusef("predictions", "%s", strings.Join(problems, "\n"))
	}
	return nil
}

// Rescore queues a new run that judges an ended run's stored patches again,
// with the benchmark as it is today. Without stages, it uses the old run's.
// A stored run with the predictions of several models becomes a run for each.
func (s *Service) Rescore(ctx context.Context, id string, stages []string) (Run, error) {
	old, err := s.ended(ctx, id)
	if err != nil {
		return Run{}, err
	}
	if old.Imported && s.Library.Runtime.Isolation() == sandbox.None {
		return Run{}, errNoSandbox
	} else if old.PrunedAt != nil {
		return Run{}, conflict("the run's patches were pruned, or left out of its archive")
	}
	req := old.Settings.Request
	req.Tasks = nil
	if len(stages) > 0 {
		req.Stages = stages
	}
	p, err := s.planTasks(ctx, req)
	if err != nil {
		return Run{}, err
	}
	p.settings.Request.Tasks, p.settings.ProviderURL = old.Settings.Request.Tasks, old.Settings.ProviderURL
	p.settings.Origin, p.settings.RescoreOf = domain.OriginRescore, &old.ID
	sources, err := s.Store.Trials(ctx, old.ID, 0, math.MaxInt32)
	if err != nil {
		return Run{}, err
	}
	tasks := p.byKey()
	for _, source := range sources {
		if _, ok := tasks[source.Record.TaskKey]; !ok {
			return Run{}, conflict(fmt.Sprintf("the benchmark %s no longer has the task %s", req.Benchmark,
				source.Record.TaskKey))
		}
	}
	// A patch counts only if its agent came to an end of its own.
	if !slices.ContainsFunc(sources, func(t *domain.Trial) bool { return t.Phase == domain.PhaseEvaluate }) {
		return Run{}, conflict("no trial of the run has a patch to judge")
	}
	if err := s.unpark(ctx, artifacts.RunPrefix(old.ID)); err != nil {
		return Run{}, err
	}

	again := func(p *plan, run *domain.Run, source *domain.Trial, repeat int) (*domain.Trial, error) {
		t, err := p.trial(run, tasks[source.Record.TaskKey], repeat)
		if err != nil {
			return nil, err
		}
		inherit(t, source)
		prefix := artifacts.TryPrefix(run.ID, t.Record.TaskKey, repeat, 1)
		if req.Agent == PredictionsAgent {
			return t, s.movePrediction(ctx, &t.Record, prefix)
		}
		return t, s.moveEvidence(ctx, &t.Record, prefix)
	}
	identify := func(t *domain.Trial) (model, task string) { return result.OrZero(t.Record.Model), t.Record.TaskKey }
	if req.Agent == PredictionsAgent &&
		slices.ContainsFunc(sources, func(t *domain.Trial) bool { return result.OrZero(t.Record.Model) != req.Model }) {
		return createPerModel(ctx, s, p, sources, identify, again)
	}
	return s.create(ctx, p, nil, func(run *domain.Run) (trials []*domain.Trial, err error) {
		for _, source := range sources {
			t, err := again(p, run, source, source.Record.Repeat)
			if err != nil {
				return nil, err
			}
			trials = append(trials, t)
		}
		return trials, nil
	})
}

// inherit gives a new trial all that an old one's agent did. One without a
// patch keeps its outcome too, so that the two runs have the same denominator.
func inherit(t, source *domain.Trial) {
	fresh := t.Record
	t.Phase, t.Task.Prompt, t.Record = source.Phase, source.Task.Prompt, source.Record
	r := &t.Record
	r.ID, r.RunID, r.Repeat, r.TraceID, r.Facets, r.Try = fresh.ID, fresh.RunID, fresh.Repeat, fresh.TraceID,
		fresh.Facets, 0
	r.EarlierTries = nil // their files stay with the old run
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
