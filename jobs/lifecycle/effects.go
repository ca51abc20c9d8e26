package lifecycle

import (
	"time"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

// Effect is something that the caller of [Step] must do. Storing the state's run is none: it always must.
type Effect interface{ effect() }

// Writes.
type (
	// Save stores a trial. If it is leased, the lease starts anew.
	Save struct{ Trial domain.Trial }
	// Emit adds an event to the run's log.
	Emit struct{ Event domain.Event }
	// Enqueue sends the job of a trial's epoch to its worker.
	Enqueue struct{ Trial domain.Trial }
	// Delay keeps the trial from being admitted for a while.
	Delay struct{ Wait time.Duration }
	// SaveAudit stores what the trial showed about its task.
	SaveAudit struct {
		Benchmark string
		Audit     domain.Audit
	}
	// CountTrial adds an ended trial to the metrics.
	CountTrial struct{ Record result.Trial }
	// CountFault adds a lost try to the metrics.
	CountFault struct{ Reason string }
)

// Rejections. Each undoes the transaction.
type (
	// Refuse tells a user why the state does not allow a request.
	Refuse struct{ Why domain.Conflict }
	// LeaseLost tells a worker that the trial is no longer its to change.
	LeaseLost struct{}
)

// Questions. A step has at most one, as its last effect.
type (
	// PickWorker asks for the least busy worker that can play a role for the trial.
	PickWorker struct{ Role string }
	// RecoverWork asks for the trial's record with what its lost worker had put in the database.
	RecoverWork struct{}
	// ReadBudget asks whether the run's or its campaign's budget is spent.
	ReadBudget struct{}
	// CheckOpen asks whether the run has a trial whose status is not final.
	CheckOpen struct{}
	// ListLeased asks for the run's trials that hold a slot.
	ListLeased struct{}
	// ListLatest asks for the run's last trials to get a verdict or an error.
	ListLatest struct{ Limit int }
)

// Bulk writes. The database does each in one statement, to all of the run's trials, and logs no event.
// Apply defines what it must do to each; a test in the scheduler holds the two equal.
type (
	// StopWaiting ends every trial that no worker has claimed.
	StopWaiting struct{}
	// StopUnpaid ends every trial that waits for its agent.
	StopUnpaid struct{}
	// Reopen queues the trials that it selects and that never began. It is also a question, for the others.
	Reopen struct {
		Resume
		// Agents is false if no agent may run.
		Agents bool
	}
)

// Apply returns a trial as the effect leaves it.
func (StopWaiting) Apply(t domain.Trial, now time.Time) domain.Trial {
	return stopIf(!t.Claimed, t, now)
}

// Apply returns a trial as the effect leaves it.
func (StopUnpaid) Apply(t domain.Trial, now time.Time) domain.Trial {
	return stopIf(!t.Leased && t.Phase == domain.PhaseBaseline, t, now)
}

func stopIf(selected bool, t domain.Trial, now time.Time) domain.Trial {
	if r := &t.Record; selected && !r.Status.Final() {
		r.Status, r.Message, r.FinishedAt = result.Stopped, domain.StoppedMessage, &now
		t.Leased = false
		t.Epoch++
	}
	return t
}

// Apply returns a trial as the effect leaves it, and whether it belongs in [Reopened.Begun].
func (e Reopen) Apply(t domain.Trial) (_ domain.Trial, begun bool) {
	r := &t.Record
	unfinished := r.Status == result.Stopped || r.Status == result.Error
	selected := unfinished && (e.Agents || t.Phase == domain.PhaseEvaluate)
	if selected && r.Try == 0 {
		r.Status, r.Message, r.FinishedAt = result.Queued, "", nil
	}
	return t, selected && r.Try > 0
}

func (Save) effect()        {}
func (Emit) effect()        {}
func (Enqueue) effect()     {}
func (Delay) effect()       {}
func (SaveAudit) effect()   {}
func (CountTrial) effect()  {}
func (CountFault) effect()  {}
func (Refuse) effect()      {}
func (LeaseLost) effect()   {}
func (PickWorker) effect()  {}
func (RecoverWork) effect() {}
func (ReadBudget) effect()  {}
func (CheckOpen) effect()   {}
func (ListLeased) effect()  {}
func (ListLatest) effect()  {}
func (StopWaiting) effect() {}
func (StopUnpaid) effect()  {}
func (Reopen) effect()      {}
