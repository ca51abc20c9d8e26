package domain

import (
	"time"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/plugins/sdk"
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

	// Phase is the job that comes next, or that a worker has Claimed.
	Phase   Phase
	Claimed bool
	// Leased is true while it holds a slot.
	Leased bool
	// Epoch grows whenever the lease changes hands, which shuts out its former holder.
	Epoch int
	// Faults counts the tries that the platform has lost since it was submitted or resumed.
	Faults int
	// Worker is the process that got its latest job.
	Worker string
	// Cancel is the status that a user asked it to end in, until its worker has stopped.
	Cancel result.Status
}

// Unstarted keeps what identifies a trial, and drops all that a try has measured.
func Unstarted(t result.Trial, settings Settings) result.Trial {
	p := t.Provenance
	return result.Trial{
		FormatVersion: t.FormatVersion, ID: t.ID, RunID: t.RunID, TaskKey: t.TaskKey, Repeat: t.Repeat,
		PairKey: t.PairKey, ClusterKey: t.ClusterKey, Facets: t.Facets, Slip: t.Slip,
		Benchmark: t.Benchmark, Agent: t.Agent, Provider: t.Provider, Model: t.Model, SetupID: t.SetupID,
		TraceID: t.TraceID, Try: t.Try, EarlierTries: t.EarlierTries,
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

// Task is a task as it was when its run was submitted.
type Task struct {
	Task       sdk.Task       `json:"task"`
	Repository sdk.Repository `json:"repository"`
	Prompt     string         `json:"prompt"`
	// Fingerprint ties an audit's finding to the task as it was.
	Fingerprint string `json:"fingerprint"`
	// AuditKey is the first of the tasks that are judged alike. Their finding is stored under it, so
	// that an audit of any of them replaces it. The default is the task's own key.
	AuditKey string `json:"auditKey,omitempty"`
	// Audit is the status that an audit had given it, if any.
	Audit string `json:"audit,omitempty"`
}
