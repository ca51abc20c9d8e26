// Package domain holds the values that the packages under jobs pass among themselves. It does no I/O.
package domain

import (
	"time"
)

// SharedQueue holds the runs that any server may work on.
const SharedQueue = "shared"

// RunStatus is where a run is in its life.
type RunStatus string

// The values of [RunStatus].
const (
	RunQueued    RunStatus = "queued"
	RunRunning   RunStatus = "running"
	RunPaused    RunStatus = "paused"
	RunCompleted RunStatus = "completed"
	RunStopped   RunStatus = "stopped"
)

// Final reports whether the run is over.
func (s RunStatus) Final() bool { return s == RunCompleted || s == RunStopped }

// Run is one benchmark, agent, model and setup over chosen tasks.
type Run struct {
	ID            string
	Seq           int64
	Status        RunStatus
	Message       string
	StopRequested bool
	Queue         string
	Settings      Settings
	// Traceparent is the span that all of the run's jobs are children of.
	Traceparent string
	RestartOf   *string
	CampaignID  *string
	// Imported is true for a run that came from an archive.
	Imported bool
	// PrunedAt is when retention removed its evidence.
	PrunedAt  *time.Time
	LastEvent int64
	Spend

	CreatedAt             time.Time
	StartedAt, FinishedAt *time.Time
}

// RunFilter narrows a list of runs. An empty field matches all.
type RunFilter struct {
	Search    string `query:"q" maxLength:"200" doc:"Words that must all be in its id, benchmark, agent, provider, model, setup or campaign's name."`
	Status    string `query:"status" enum:"queued,running,paused,completed,stopped"`
	Benchmark string `query:"benchmark" maxLength:"200"`
	Agent     string `query:"agent" maxLength:"200"`
	Campaign  string `query:"campaign" maxLength:"200" doc:"A campaign's id."`
}
