package jobs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"assay/agentrun/setup"
	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/plugins/sdk"
)

// create stores a run with the trials that build makes. build may put objects
// under the run's prefix; they are removed if the run is not stored.
func (s *Service) create(ctx context.Context, p *plan, restartOf *string, build func(
	*domain.Run,
) ([]*domain.Trial, error)) (Run, error) {
	run, trials, err := s.buildRun(ctx, p, build)
	if err != nil {
		return Run{}, errors.Join(err, s.Objects.DeletePrefix(context.WithoutCancel(ctx), artifacts.RunPrefix(run.ID)))
	}
	run.RestartOf = restartOf
	// The objects stay if this fails, since the commit may have gone through.
	if err := s.Store.Create(ctx, run, trials); err != nil {
		return Run{}, fmt.Errorf("store the run: %w", err)
	}
	req := run.Settings.Request
	s.Log.InfoContext(ctx, "run queued", "run", run.ID, "benchmark", req.Benchmark, "agent", req.Agent, "trials",
		len(trials))
	return s.counted(ctx, run)
}

// buildRun makes a run and its trials, and stores neither.
func (s *Service) buildRun(
	ctx context.Context, p *plan, build func(*domain.Run) ([]*domain.Trial, error), opts ...trace.SpanStartOption,
) (*domain.Run, []*domain.Trial, error) {
	ctx, span := tracer.Start(ctx, "submit run", opts...)
	defer span.End()
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	run := &domain.Run{
		ID: newID(), Status: domain.RunQueued, Queue: s.queue, Settings: p.settings,
		Traceparent: carrier["traceparent"],
	}
	span.SetAttributes(attribute.String("assay.run.id", run.ID))
	trials, err := build(run)
	for i, t := range trials {
		t.Position = i + 1
		need := credential(library.Repository{
			Benchmark: p.benchmark, Name: t.Task.Task.Repository, Repository: t.Task.Repository,
		})
		if need != "" && !slices.Contains(run.Settings.Credentials, need) {
			run.Settings.Credentials = append(run.Settings.Credentials, need)
		}
	}
	return run, trials, err
}

// repeated lists every task once before any twice, so a run cut short is still even.
func (p *plan) repeated(run *domain.Run) ([]*domain.Trial, error) {
	var trials []*domain.Trial
	for _, task := range p.tasks {
		t, err := p.trial(run, task, 1)
		if err != nil {
			return nil, err
		}
		trials = append(trials, t)
	}
	for repeat := 2; repeat <= *p.settings.Request.Repeats; repeat++ {
		for _, first := range trials[:len(p.tasks)] {
			t := *first
			t.ID = newID()
			t.Record.ID, t.Record.Repeat = t.ID, repeat
			trials = append(trials, &t)
		}
	}
	return trials, nil
}

func (p *plan) trial(run *domain.Run, task sdk.Task, repeat int) (*domain.Trial, error) {
	req := p.settings.Request
	prompt, err := promptOf(p.benchmark.Benchmark, task)
	if err != nil {
		return nil, &Refusal{"tasks", err}
	}
	prompt += setup.Get(req.Setup).Briefing(result.OrZero(result.OrZero(req.SelfCheck).Attempts))
	repo := p.set.Repositories[task.Repository]
	pin := library.Repository{Benchmark: p.benchmark, Name: task.Repository, Repository: repo}.Pin()
	record := result.Trial{
		FormatVersion: result.FormatVersion, ID: newID(), RunID: run.ID, TaskKey: task.Key, Repeat: repeat,
		PairKey: cmp.Or(task.PairKey, task.Key), ClusterKey: pin, Facets: p.facets(task), TraceID: traceID(run),
		Benchmark: req.Benchmark, Agent: req.Agent, Provider: nullable(req.Provider), Model: nullable(req.Model),
		SetupID: req.Setup,
		Provenance: result.Provenance{
			AssayVersion: p.version, DataPin: pin, Concurrency: 1, Overrides: p.settings.Overrides,
		},
	}
	// Nobody knows what the maker of a prediction was told.
	if p.settings.Origin != domain.OriginScore {
		record.Provenance.PromptSHA256 = new(fmt.Sprintf("%x", sha256.Sum256([]byte(prompt))))
	}
	fingerprint := p.fingerprint(task)
	task.Options, repo.Options = p.override.outrank(task.Options), p.override.outrank(repo.Options)
	return &domain.Trial{
		ID: record.ID, Record: unstarted(record, p.settings), Phase: domain.PhaseBaseline,
		Task: domain.Task{Task: task, Repository: repo, Prompt: prompt, Fingerprint: fingerprint},
	}, nil
}

// unstarted keeps who a trial is, and drops all that a try has measured.
func unstarted(t result.Trial, settings domain.Settings) result.Trial {
	p := t.Provenance
	return result.Trial{
		FormatVersion: t.FormatVersion, ID: t.ID, RunID: t.RunID, TaskKey: t.TaskKey, Repeat: t.Repeat,
		PairKey:    t.PairKey,
		ClusterKey: t.ClusterKey, Facets: t.Facets, Benchmark: t.Benchmark, Agent: t.Agent, Provider: t.Provider,
		Model:   t.Model,
		SetupID: t.SetupID, TraceID: t.TraceID, Try: t.Try, EarlierTries: t.EarlierTries,
		Status: result.Queued, Judgement: unjudged(settings), Artifacts: []result.Artifact{},
		Provenance: result.Provenance{
			AssayVersion: p.AssayVersion, DataPin: p.DataPin, PromptSHA256: p.PromptSHA256,
			Concurrency: p.Concurrency, Overrides: p.Overrides,
			Plugins: map[string]string{}, Toolchain: map[string]string{},
		},
	}
}

func unjudged(settings domain.Settings) result.Judgement {
	j := result.Judgement{Evidence: result.EvidenceNone}
	for _, stage := range settings.Stages {
		j.Stages = append(j.Stages, result.Stage{ID: stage.Metric, Gate: !stage.Capture, Status: result.StagePending})
	}
	return j
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }
