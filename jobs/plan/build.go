package plan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/plugins/sdk"
)

var tracer = otel.Tracer("assay/jobs")

// Build makes a run, with the trials that build makes for it, and stores neither.
func (p *Plan) Build(
	ctx context.Context, build func(*domain.Run) ([]*domain.Trial, error), opts ...trace.SpanStartOption,
) (*domain.Run, []*domain.Trial, error) {
	ctx, span := tracer.Start(ctx, "submit run", opts...)
	defer span.End()
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	run := &domain.Run{
		ID: domain.NewID(), Status: domain.RunQueued, Queue: p.process.Queue, Settings: p.Settings,
		Traceparent: carrier["traceparent"],
	}
	// An audit is how one finds out, and given patches cost nothing more.
	if p.Settings.Origin == domain.OriginAgent {
		run.Settings.Warnings = p.Warnings()
	}
	span.SetAttributes(attribute.String("assay.run.id", run.ID))
	trials, err := build(run)
	for i, t := range trials {
		t.Position = i + 1
		repo := library.Repository{Benchmark: p.benchmark, Name: t.Task.Task.Repository, Repository: t.Task.Repository}
		need := repo.Credential()
		if need != "" && !slices.Contains(run.Settings.Credentials, need) {
			run.Settings.Credentials = append(run.Settings.Credentials, need)
		}
	}
	return run, trials, err
}

// Repeated lists every task once before any twice, so a run cut short is still even.
func (p *Plan) Repeated(run *domain.Run) ([]*domain.Trial, error) {
	var trials []*domain.Trial
	for _, task := range p.Tasks {
		t, err := p.Trial(run, task, 1)
		if err != nil {
			return nil, err
		}
		trials = append(trials, t)
	}
	for repeat := 2; repeat <= *p.Settings.Request.Repeats; repeat++ {
		for _, first := range trials[:len(p.Tasks)] {
			t := *first
			t.ID = domain.NewID()
			t.Record.ID, t.Record.Repeat = t.ID, repeat
			trials = append(trials, &t)
		}
	}
	return trials, nil
}

// Trial makes one of a run's trials.
func (p *Plan) Trial(run *domain.Run, task sdk.Task, repeat int) (*domain.Trial, error) {
	req := p.Settings.Request
	prompt, err := library.Prompt(p.benchmark.Benchmark, task)
	if err != nil {
		return nil, domain.Refuse("tasks", err)
	}
	prompt += setup.Get(req.Setup).Briefing(result.OrZero(result.OrZero(req.SelfCheck).Attempts))
	repo := p.repositories[task.Repository]
	pin := p.Repository(task).Pin()
	record := result.Trial{
		FormatVersion: result.FormatVersion, ID: domain.NewID(), RunID: run.ID, TaskKey: task.Key, Repeat: repeat,
		PairKey: PairKey(task), ClusterKey: pin, Facets: p.Facets(task), TraceID: run.TraceID(),
		Benchmark: req.Benchmark, Agent: req.Agent, SetupID: req.Setup,
		Provider: result.OrNull(req.Provider), Model: result.OrNull(req.Model),
		Provenance: result.Provenance{
			AssayVersion: p.process.Version, DataPin: pin, Concurrency: 1, Overrides: p.Settings.Overrides,
		},
	}
	// Nobody knows what the maker of a prediction was told.
	if p.Settings.Origin != domain.OriginScore {
		record.Provenance.PromptSHA256 = new(fmt.Sprintf("%x", sha256.Sum256([]byte(prompt))))
	}
	fingerprint, auditKey := p.fingerprint(task), ""
	if p.Settings.Origin == domain.OriginAudit {
		auditKey = p.alike(task)[0].Key
	}
	task.Options, repo.Options = p.override.Outrank(task.Options), p.override.Outrank(repo.Options)
	return &domain.Trial{
		ID: record.ID, Record: domain.Unstarted(record, p.Settings), Phase: domain.PhaseBaseline,
		Task: domain.Task{
			Task: task, Repository: repo, Prompt: prompt, Fingerprint: fingerprint, AuditKey: auditKey,
			Audit: record.Facets[result.AuditFacet],
		},
	}, nil
}
