package domain

import (
	"time"

	"assay/artifacts"
	"assay/artifacts/result"
)

// LeaseTime is how long a trial keeps its slot without a word from its worker.
const LeaseTime = 20 * time.Second

// StoppedMessage is the message of a trial whose run was stopped.
const StoppedMessage = "The run was stopped."

// Phase is one of a trial's jobs.
type Phase string

// The phases, in order.
const (
	PhaseBaseline Phase = "baseline"
	PhaseIndex    Phase = "index"
	PhaseAgent    Phase = "agent"
	PhaseEvaluate Phase = "evaluate"
)

// Trial is one task, once, within a run.
type Trial struct {
	ID, RunID string
	Position  int
	Task      Task
	Record    result.Trial

	Phase           Phase
	Claimed, Leased bool
	Epoch           int
	// Faults counts the tries that the platform has lost since it was submitted or resumed.
	Faults int
	Worker string
	Cancel result.Status
}

// Unstarted keeps who a trial is, and drops all that a try has measured.
func Unstarted(t result.Trial, settings Settings) result.Trial {
	p := t.Provenance
	return result.Trial{
		FormatVersion: t.FormatVersion, ID: t.ID, RunID: t.RunID, TaskKey: t.TaskKey, Repeat: t.Repeat,
		PairKey:    t.PairKey,
		ClusterKey: t.ClusterKey, Facets: t.Facets, Benchmark: t.Benchmark, Agent: t.Agent, Provider: t.Provider,
		Model:   t.Model,
		SetupID: t.SetupID, TraceID: t.TraceID, Try: t.Try, EarlierTries: t.EarlierTries,
		Status: result.Queued, Judgement: Unjudged(settings), Artifacts: []result.Artifact{},
		Provenance: result.Provenance{
			AssayVersion: p.AssayVersion, DataPin: p.DataPin, PromptSHA256: p.PromptSHA256,
			Concurrency: p.Concurrency, Overrides: p.Overrides,
			Plugins: map[string]string{}, Toolchain: map[string]string{},
		},
	}
}

// Unjudged has every stage of a run pending.
func Unjudged(settings Settings) result.Judgement {
	j := result.Judgement{Evidence: result.EvidenceNone}
	for _, stage := range settings.Stages {
		j.Stages = append(j.Stages, result.Stage{ID: stage.Metric, Gate: !stage.Capture, Status: result.StagePending})
	}
	return j
}

// TryPrefix is where the files of a trial's present try go.
func TryPrefix(r *result.Trial) string {
	return artifacts.TryPrefix(r.RunID, r.TaskKey, r.Repeat, r.Try)
}

// HasReason reports whether a trial ended for a reason.
func HasReason(j result.Judgement, reason string) bool { return j.Reason != nil && *j.Reason == reason }
