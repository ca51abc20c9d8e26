package jobs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"

	"assay/agentrun"
	"assay/artifacts/result"
	"assay/jobs/library"
	"assay/jobs/store"
	"assay/plugins"
	"assay/plugins/sdk"
)

// Limits of one run.
const (
	MaxTrials = 100_000
	// MaxCommandBytes is within what Linux allows one argument.
	MaxCommandBytes = 120 << 10
)

// Refusal says why a request cannot work. Nothing was stored.
type Refusal struct {
	Field string
	Err   error
}

func (r *Refusal) Error() string { return r.Err.Error() }

func refusef(field, format string, args ...any) error {
	return &Refusal{field, fmt.Errorf(format, args...)}
}

// Submit queues a run, or returns a [Refusal].
func (s *Service) Submit(ctx context.Context, req store.RunRequest) (Run, error) {
	return s.submit(ctx, req, nil)
}

func (s *Service) submit(ctx context.Context, req store.RunRequest, restartOf *string) (Run, error) {
	ctx, span := tracer.Start(ctx, "submit run")
	defer span.End()
	req.Setup = cmp.Or(req.Setup, agentrun.DefaultSetup)
	req.Repeats = cmp.Or(req.Repeats, new(1))
	req.TimeoutSeconds = cmp.Or(req.TimeoutSeconds, new(int(math.Ceil(s.Timeout.Seconds()))))

	p, err := s.plan(ctx, req)
	if err != nil {
		return Run{}, err
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	run := &store.Run{
		ID: newID(), Status: store.RunQueued, Queue: s.queue, Settings: p.settings,
		Traceparent: carrier["traceparent"], RestartOf: restartOf,
	}
	span.SetAttributes(attribute.String("assay.run.id", run.ID))
	trials, err := s.trials(run, p)
	if err != nil {
		return Run{}, err
	}
	if err := s.Store.Create(ctx, run, trials); err != nil {
		return Run{}, fmt.Errorf("store the run: %w", err)
	}
	s.Log.InfoContext(ctx, "run queued", "run", run.ID, "benchmark", req.Benchmark, "agent", req.Agent, "trials", len(trials))
	return view(run, store.Counts{Planned: len(trials), Queued: len(trials)}), nil
}

// plan is a request that can work.
type plan struct {
	settings  store.Settings
	benchmark *plugins.Plugin
	set       sdk.TaskSet
	tasks     []sdk.Task
}

func (s *Service) plan(ctx context.Context, req store.RunRequest) (*plan, error) {
	benchmark, err := s.Library.Catalog.Get(sdk.KindBenchmark, req.Benchmark)
	if err != nil {
		return nil, &Refusal{"benchmark", err}
	}
	agent, err := s.Library.Catalog.Get(sdk.KindAgent, req.Agent)
	if err != nil {
		return nil, &Refusal{"agent", err}
	}
	b := benchmark.Benchmark
	p := &plan{benchmark: benchmark, settings: store.Settings{
		FormatVersion: store.SettingsVersion, Request: req, Environment: b.Environment, Ignore: b.Ignore,
		Rules: library.Rules(b), Limits: s.Limits,
	}}
	if err := checkAgent(agent, req); err != nil {
		return nil, err
	}
	if p.settings.ProviderURL, err = s.checkModel(agent, req); err != nil {
		return nil, err
	}
	if p.settings.Stages, err = chooseStages(b.Stages, req.Stages); err != nil {
		return nil, err
	}

	if p.set, err = s.Library.Tasks(ctx, benchmark, s.Progress); err != nil {
		return nil, &Refusal{"benchmark", err}
	}
	if p.tasks, err = library.Select(p.set, req.Tasks); err != nil {
		return nil, &Refusal{"tasks", err}
	}
	if n := len(p.tasks) * *req.Repeats; n < 1 || n > MaxTrials {
		return nil, refusef("repeats", "the run would have %d trials; the limit is %d", n, MaxTrials)
	}
	if i := slices.IndexFunc(p.tasks, func(t sdk.Task) bool { return t.Solution == "" }); i >= 0 && agent.Agent.SeesSolution {
		return nil, refusef("agent", "%s needs a reference solution, and the task %s has none", agent.ID, p.tasks[i].Key)
	}
	return p, nil
}

func checkAgent(agent *plugins.Plugin, req store.RunRequest) error {
	a := agent.Agent
	setups := a.Setups
	if len(setups) == 0 {
		setups = []string{agentrun.DefaultSetup}
	}
	switch {
	case !slices.Contains(agentrun.Setups(), req.Setup):
		return refusef("setup", "unknown setup %q; valid: %s", req.Setup, strings.Join(agentrun.Setups(), ", "))
	case !slices.Contains(setups, req.Setup):
		return refusef("setup", "the agent %s cannot run the setup %s; valid: %s", agent.ID, req.Setup, strings.Join(setups, ", "))
	case a.TakesCommand && strings.TrimSpace(req.Command) == "":
		return refusef("command", "the agent %s needs a command", agent.ID)
	case !a.TakesCommand && req.Command != "":
		return refusef("command", "the agent %s takes no command; the agent command does", agent.ID)
	case len(req.Command) > MaxCommandBytes:
		return refusef("command", "the command is over the limit of %d KiB", MaxCommandBytes>>10)
	case strings.ContainsRune(req.Command, 0):
		return refusef("command", "the command holds a NUL byte")
	}
	return nil
}

func (s *Service) checkModel(agent *plugins.Plugin, req store.RunRequest) (providerURL string, err error) {
	need := cmp.Or(agent.Agent.Model, sdk.NeedNone)
	if req.Provider == "" && req.Model == "" && need != sdk.NeedRequired {
		return "", nil
	}
	provider, err := s.Providers.Get(req.Provider)
	_, known := s.Providers[req.Provider]
	switch {
	case req.Provider != "" && !known:
		return "", &Refusal{"provider", err}
	case need == sdk.NeedNone:
		return "", refusef("model", "the agent %s uses no model; leave out provider and model", agent.ID)
	case req.Provider == "":
		return "", refusef("provider", "the agent %s needs a provider with its model; valid: %s", agent.ID, strings.Join(s.Providers.Names(), ", "))
	case err != nil:
		return "", &Refusal{"provider", err}
	case strings.TrimSpace(req.Model) == "":
		return "", refusef("model", "a model is needed: any id that %s serves", req.Provider)
	case strings.ContainsFunc(req.Model, unicode.IsControl):
		return "", refusef("model", "the model id %q holds a control character", req.Model)
	}
	return provider.PublicURL(), nil
}

func chooseStages(stages []sdk.Stage, only []string) ([]sdk.Stage, error) {
	var ids []string
	for _, stage := range stages {
		ids = append(ids, stage.Metric)
	}
	for _, id := range only {
		if !slices.Contains(ids, id) {
			return nil, refusef("stages", "the benchmark has no stage %.100q; valid: %s", id, strings.Join(ids, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(stages), func(s sdk.Stage) bool { return len(only) > 0 && !slices.Contains(only, s.Metric) }), nil
}

// trials lists every task once before any twice, so a run cut short is still even.
func (s *Service) trials(run *store.Run, p *plan) ([]*store.Trial, error) {
	req := p.settings.Request
	var trials []*store.Trial
	for _, task := range p.tasks {
		prompt, err := plugins.Prompt(p.benchmark.Benchmark, task)
		if err != nil {
			return nil, &Refusal{"tasks", err}
		}
		repo := p.set.Repositories[task.Repository]
		pin := library.Repository{Benchmark: p.benchmark, Name: task.Repository, Repository: repo}.Pin()
		record := result.Trial{
			FormatVersion: result.FormatVersion, RunID: run.ID, TaskKey: task.Key, PairKey: cmp.Or(task.PairKey, task.Key),
			ClusterKey: pin, Facets: orEmpty(task.Facets), Benchmark: req.Benchmark, Agent: req.Agent, Setup: req.Setup,
			TraceID:    traceID(run),
			Provenance: result.Provenance{AssayVersion: s.Version, DataPin: pin, PromptSHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(prompt))), Concurrency: slots},
		}
		if req.Provider != "" {
			record.Provider, record.Model = &req.Provider, &req.Model
		}
		trials = append(trials, &store.Trial{
			Task: store.Task{Task: task, Repository: repo, Prompt: prompt}, Record: unstarted(record, p.settings), Phase: store.PhaseBaseline,
		})
	}

	all := make([]*store.Trial, 0, len(trials)**req.Repeats)
	for repeat := range *req.Repeats {
		for _, first := range trials {
			t := *first
			t.ID, t.Position = newID(), len(all)+1
			t.Record.ID, t.Record.Repeat = t.ID, repeat+1
			all = append(all, &t)
		}
	}
	return all, nil
}

// unstarted keeps who a trial is, and drops all that a try has measured.
func unstarted(t result.Trial, settings store.Settings) result.Trial {
	p := t.Provenance
	return result.Trial{
		FormatVersion: t.FormatVersion, ID: t.ID, RunID: t.RunID, TaskKey: t.TaskKey, Repeat: t.Repeat, PairKey: t.PairKey,
		ClusterKey: t.ClusterKey, Facets: t.Facets, Benchmark: t.Benchmark, Agent: t.Agent, Provider: t.Provider, Model: t.Model,
		Setup: t.Setup, TraceID: t.TraceID, Try: t.Try,
		Status: result.Queued, Judgement: unjudged(settings), Artifacts: []result.Artifact{},
		Provenance: result.Provenance{
			AssayVersion: p.AssayVersion, DataPin: p.DataPin, PromptSHA256: p.PromptSHA256, Concurrency: p.Concurrency,
			Plugins: map[string]string{}, Toolchain: map[string]string{},
		},
	}
}

func unjudged(settings store.Settings) result.Judgement {
	j := result.Judgement{Evidence: result.EvidenceNone}
	for _, stage := range settings.Stages {
		j.Stages = append(j.Stages, result.Stage{ID: stage.Metric, Gate: !stage.Capture, Status: result.StagePending})
	}
	return j
}

func orEmpty(m map[string]string) map[string]string {
	if m == nil {
		return map[string]string{}
	}
	return m
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }
