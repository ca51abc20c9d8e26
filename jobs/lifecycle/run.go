package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

// How a run waits, pauses and ends of its own accord.

// waitingFor starts the message of a run that no worker can take.
const waitingFor = "Waiting for a worker with the role "

func (e Unserved) apply(s *step) {
	message := waitingFor + strings.Join(e.Lacks, " and ") + "."
	if s.Run.LastEvent == e.LastEvent && s.Run.Message != message && !s.Run.StopRequested {
		s.Run.Message = message
		s.do(Emit{domain.Event{Type: domain.EventProgress, Message: message}})
	}
}

func (e OpenChecked) apply(s *step) {
	switch {
	case e.AnyOpen:
	case s.Run.StopRequested:
		s.setStatus(domain.RunStopped)
	case s.Run.Status != domain.RunPaused: // whose trials in error wait to be resumed
		s.setStatus(domain.RunCompleted)
	}
}

func (e BudgetRead) apply(s *step) {
	// A campaign's budget may have been raised since it ended the trial.
	s.outOfBudget(cmp.Or(e.SpentBudget, "budget was spent"))
}

// outOfBudget ends the trials that have not begun. Those under way were paid for, and go on.
func (s *step) outOfBudget(spent string) {
	s.Run.StopRequested, s.Run.Message = true, "The "+spent+"."
	// A run that is stopping cannot be resumed, so in a paused one the paid trials would wait for ever.
	if s.Run.Status == domain.RunPaused {
		s.setStatus(domain.RunRunning)
	}
	s.Trial = StopUnpaid{}.Apply(s.Trial, s.Now)
	s.do(StopUnpaid{})
	s.do(CheckOpen{})
}

// A run pauses when the provider has failed a request in so many of its latest trials.
const failedTrials, latestTrials = 3, 5

// pauseIfHopeless pauses a run whose next trials would likely end as this one did.
func (s *step) pauseIfHopeless() {
	switch reason := result.OrZero(s.Trial.Record.Reason); {
	case newlyFailedRequest(&s.Trial):
		s.do(ListLatest{latestTrials})
		return
	case reason == result.ReasonProviderFailed, reason == result.ReasonDiskFull:
		s.pause(s.Trial.Record.Message)
	}
	s.do(CheckOpen{})
}

func (e LatestListed) apply(s *step) {
	failed := 0
	for _, t := range e.Trials {
		if newlyFailedRequest(t) {
			failed++
		}
	}
	if failed >= failedTrials {
		s.pause(fmt.Sprintf("a request failed in %d of its last %d trials. In the last, %s",
			failed, len(e.Trials), s.Trial.Record.Message))
	}
	s.do(CheckOpen{})
}

func (s *step) pause(why string) {
	s.Run.Message = fmt.Sprintf("To go on, run assay resume %s. It paused because %s", s.Run.ID, why)
	s.setStatus(domain.RunPaused)
}

// newlyFailedRequest leaves out a trial that was resumed and failed again. Those go first, so a few tasks that the
// provider always refuses would keep the run from ever getting further.
func newlyFailedRequest(t *domain.Trial) bool {
	failedBefore := slices.ContainsFunc(t.Record.EarlierTries, func(earlier result.EarlierTry) bool {
		return earlier.Reason == result.ReasonRequestFailed
	})
	return result.OrZero(t.Record.Reason) == result.ReasonRequestFailed && !failedBefore
}
