package domain

import "time"

// The types of [Event].
const (
	EventRun      = "run"
	EventTrial    = "trial"
	EventStage    = "stage"
	EventAgent    = "agent"
	EventProgress = "progress"
)

// Event is one thing that happened in a run.
type Event struct {
	ID      int64     `json:"id" doc:"From 1, without gaps."`
	Time    time.Time `json:"time"`
	Type    string    `json:"type" doc:"run, trial, stage, agent or progress. Ignore a type that you do not know."`
	Status  string    `json:"status,omitempty" doc:"The new status of the run, trial or stage."`
	TrialID string    `json:"trialId,omitempty"`
	TaskKey string    `json:"taskKey,omitempty"`
	Stage   string    `json:"stage,omitempty"`
	Kind    string    `json:"kind,omitempty" doc:"For an agent's event, its type in events.jsonl."`
	Message string    `json:"message,omitempty"`
}
