package lifecycle

import (
	"assay/artifacts/result"
	"assay/jobs/domain"
)

// Event is something that happened to a run or one of its trials.
type Event interface{ apply(*step) }

// From a scheduler.
type (
	// Admit offers a free slot to a waiting trial.
	Admit struct {
		// Concurrency is how many slots there are.
		Concurrency int
		// SpentBudget is as in [BudgetRead].
		SpentBudget string
	}
	// LeaseExpired says that the worker of an epoch has gone silent, or never came.
	LeaseExpired struct{ Epoch int }
	// Unserved says that no worker can take the run's next trial.
	Unserved struct {
		// Lacks is a role, and then what the closest worker with that role does not offer.
		Lacks []string
		// LastEvent is the run's when that was found. After a later one it may no longer be true.
		LastEvent int64
	}
)

// Job is the phase that a worker was given: the epoch of its lease, and the trial's record as the worker has it.
type Job struct {
	Epoch  int
	Record result.Trial
}

// From a worker.
type (
	// Claim says that the worker begins the job of an epoch.
	Claim struct{ Epoch int }
	// Progress has the record so far, and events for the run's log.
	Progress struct {
		Job
		Events []domain.Event
	}
	// PhaseDone ends a job. If its record has a final status, it ends the trial too.
	PhaseDone struct{ Job }
	// Failed ends a job by a fault of the platform, which another try may not meet.
	Failed struct {
		Job
		Reason, Message string
	}
	// Shutdown ends a job because its process was told to end.
	Shutdown struct{ Job }
)

// From a user.
type (
	// Stop ends the run. Judged trials stay, and those under way keep their evidence.
	Stop struct{ Message string }
	// Resume redoes the run's trials that were stopped or are in error, and lifts a pause.
	Resume struct {
		// Queue is where the run goes on.
		Queue string
		// SpentBudget is as in [BudgetRead].
		SpentBudget string
	}
	// Skip ends the trial without a verdict. Its run goes on.
	Skip struct{}
	// Unskip brings a skipped trial back. A completed run goes on for it, on Queue.
	Unskip struct{ Queue string }
)

// The answers to questions.
type (
	// WorkerPicked answers [PickWorker]. Worker is empty if there is none.
	WorkerPicked struct{ Worker string }
	// WorkRecovered answers [RecoverWork].
	WorkRecovered struct {
		Record result.Trial
		// Finished is true if the agent had ended, and Record is the one that its worker stored then.
		Finished bool
	}
	// BudgetRead answers [ReadBudget].
	BudgetRead struct {
		// SpentBudget says which budget is used up, as in "run's budget is spent". It is empty if none is.
		SpentBudget string
	}
	// OpenChecked answers [CheckOpen].
	OpenChecked struct{ AnyOpen bool }
	// LeasedListed answers [ListLeased].
	LeasedListed struct{ Trials []*domain.Trial }
	// LatestListed answers [ListLatest].
	LatestListed struct{ Trials []*domain.Trial }
	// Reopened answers [Reopen].
	Reopened struct {
		Resume
		// Begun are the trials that it selects and leaves to Step.
		Begun []*domain.Trial
		// AnyOpen is as in [OpenChecked].
		AnyOpen bool
	}
)
