package domain

import (
	"time"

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
