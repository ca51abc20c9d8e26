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
	ID      int64     `json:"id"`
	Time    time.Time `json:"time"`
	Type    string    `json:"type"`
	Status  string    `json:"status,omitempty"`
	TrialID string    `json:"trialId,omitempty"`
	TaskKey string    `json:"taskKey,omitempty"`
	Stage   string    `json:"stage,omitempty"`
	Kind    string    `json:"kind,omitempty"`
	Message string    `json:"message,omitempty"`
}
