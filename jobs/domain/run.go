// Package domain holds the values that the packages under jobs pass among themselves. It does no I/O.
package domain

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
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
	Search    string
	Status    string
	Benchmark string
	Agent     string
	Campaign  string
}

// MaxTrials limits a run, and a campaign.
const MaxTrials = 100_000

// NewID returns an id that sorts by the time of its making.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// TraceID is the second field of the run's W3C traceparent.
func (r *Run) TraceID() string {
	if fields := strings.Split(r.Traceparent, "-"); len(fields) > 1 {
		return fields[1]
	}
	return ""
}

// RequireEnded returns a [Conflict] unless the run is over.
func (r *Run) RequireEnded() error {
	if !r.Status.Final() {
		return Conflict(fmt.Sprintf("the run is %s; stop it first", r.Status))
	}
	return nil
}

// RunIDs lists the ids of runs.
func RunIDs(runs []*Run) []string {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	return ids
}
