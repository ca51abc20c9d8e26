package lifecycle

import (
	"fmt"
	"slices"
	"time"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

// retryAfter has the wait before each further try of a trial that the platform failed. Its length bounds them.
var retryAfter = []time.Duration{time.Second, 5 * time.Second, 15 * time.Second}

// reasonShutdown is for an earlier try whose process was told to end.
const reasonShutdown = "shutdown"

func (e Failed) apply(s *step) {
	if s.accept(e.Job) {
		s.fault(e.Reason, e.Message)
	}
}

func (e Shutdown) apply(s *step) {
	if s.accept(e.Job) {
		s.retry(reasonShutdown, "Its worker was shut down.")
	}
}

func (e LeaseExpired) apply(s *step) {
	switch {
	case s.Trial.Epoch != e.Epoch: // it has moved on since
	case s.Trial.Claimed:
		s.do(RecoverWork{})
	default:
		s.unassign()
	}
}

func (e WorkRecovered) apply(s *step) {
	s.Trial.Record = e.Record
	if e.Finished {
		s.advance()
	} else {
		s.fault(result.ReasonWorkerLost, "Its worker was lost.")
	}
}

// fault ends a try that the platform lost, and queues another unless there were too many.
func (s *step) fault(reason, message string) {
	t := &s.Trial
	t.Faults++
	s.do(CountFault{reason})
	switch {
	case t.Cancel != "":
	case t.Faults > len(retryAfter):
		MarkError(&t.Record, reason, fmt.Sprintf("The last of %d tries failed too. %s", t.Faults, message), s.Now)
		s.finish()
		return
	case reason != result.ReasonWorkerLost: // which has waited out a lease already
		s.do(Delay{retryAfter[t.Faults-1]})
	}
	s.retry(reason, message)
}

// retry ends a try, keeps what it left, and queues another, unless a user has asked the trial to end.
func (s *step) retry(reason, message string) {
	t := &s.Trial
	if t.Cancel != "" {
		MarkCancelled(&t.Record, t.Cancel, s.Now)
		s.finish()
		return
	}
	keepTry(&t.Record, reason, message)
	s.emit(domain.Event{
		Type: domain.EventProgress, Message: fmt.Sprintf("try %d does not count: %.500s", t.Record.Try, message),
	})
	s.requeue()
}

// keepTry adds the present try to the earlier ones, if the trial was in one.
func keepTry(r *result.Trial, reason, message string) {
	n := len(r.EarlierTries)
	if r.Try == 0 || (n > 0 && r.EarlierTries[n-1].Try >= r.Try) {
		return
	}
	r.EarlierTries = append(slices.Clone(r.EarlierTries), result.EarlierTry{
		Try: r.Try, Reason: reason, Message: fmt.Sprintf("%.1000s", message),
		ArtifactPrefix: r.ArtifactPrefix, Artifacts: slices.Clone(r.Artifacts),
	})
}

// unassign frees the slot of a trial whose job no worker has taken. That is no fault,
// and the try's number is used again, unless a file would then be written twice.
func (s *step) unassign() {
	if s.Trial.Phase != domain.PhaseEvaluate && len(s.Trial.Record.Artifacts) > 0 {
		s.retry(result.ReasonWorkerLost, "No worker took its next job.")
		return
	}
	s.Trial.Record.Try--
	s.requeue()
}

// requeue lets a trial wait for a slot. An agent that has finished is not run again: only its evaluation is.
func (s *step) requeue() {
	t, r := &s.Trial, &s.Trial.Record
	if t.Phase == domain.PhaseEvaluate {
		r.Status, r.Judgement, r.FinishedAt, r.CodeBLEU = result.Evaluating, domain.Unjudged(s.Run.Settings), nil, nil
	} else {
		t.Phase, t.Record = domain.PhaseBaseline, domain.Unstarted(t.Record, s.Run.Settings)
	}
	s.release()
}
