package lifecycle

import (
	"cmp"
	"fmt"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

// What users can do to a run.

func (e Stop) apply(s *step) {
	if s.Run.Status.Final() {
		return
	}
	s.Run.StopRequested, s.Run.Message = true, e.Message
	s.do(StopWaiting{})
	s.do(ListLeased{})
}

// Only claimed trials are left open after [StopWaiting].
func (e LeasedListed) apply(s *step) {
	for _, t := range e.Trials {
		s.Trial = *t
		s.cancel(result.Stopped)
	}
	OpenChecked{AnyOpen: len(e.Trials) > 0}.apply(s)
}

func (e Resume) apply(s *step) {
	if why := s.whyNotResumable(); why != "" {
		s.do(Refuse{why})
		return
	}
	// With the budget spent, work that was paid for is still judged.
	s.do(Reopen{Resume: e, Agents: !s.Run.Settings.Origin.Given() && e.SpentBudget == ""})
}

func (e Reopened) apply(s *step) {
	if len(e.Begun) == 0 && !e.AnyOpen {
		s.refuse("the %s", cmp.Or(e.SpentBudget, "run has no trial left to do"))
		return
	}
	for _, t := range e.Begun {
		s.Trial = *t
		s.reopenTrial()
	}
	s.reopenRun(e.Queue)
}

func (Skip) apply(s *step) {
	if status := s.Trial.Record.Status; status.Final() {
		s.refuse("the trial is already %s, and stays so", status)
		return
	}
	s.cancel(result.Skipped)
}

func (e Unskip) apply(s *step) {
	r := &s.Trial.Record
	switch why := s.whyNotResumable(); {
	case why != "":
		s.do(Refuse{why})
	case r.Status != result.Skipped:
		s.refuse("the trial is %s, not skipped", r.Status)
	case s.Run.Settings.Origin.Given() && s.Trial.Phase != domain.PhaseEvaluate:
		s.refuse("the trial has no patch to judge; bring it back in the run that it came from")
	case s.Run.Status == domain.RunStopped: // it waits with the others for the run to be resumed
		MarkCancelled(r, result.Stopped, s.Now)
		s.publish()
	default:
		s.reopenTrial()
		if s.Run.Status == domain.RunCompleted {
			s.reopenRun(e.Queue)
		}
	}
}

func (s *step) refuse(format string, args ...any) {
	s.do(Refuse{domain.Conflict(fmt.Sprintf(format, args...))})
}

// whyNotResumable says why the run cannot take up a trial again. It is empty if it can.
func (s *step) whyNotResumable() domain.Conflict {
	switch {
	case s.Run.Imported:
		return domain.ErrImported
	case s.Run.PrunedAt != nil:
		return "the run's evidence was pruned; restart it instead"
	case s.Run.StopRequested && !s.Run.Status.Final():
		return "the run is stopping; try again when it has"
	}
	return ""
}

// reopenTrial queues a trial that ended without a verdict, with all its tries anew.
func (s *step) reopenTrial() {
	r := &s.Trial.Record
	s.Trial.Faults = 0
	keepTry(r, cmp.Or(result.OrZero(r.Reason), string(r.Status)), r.Message)
	s.requeue()
}

func (s *step) reopenRun(queue string) {
	run := &s.Run
	run.Queue, run.StopRequested, run.Message, run.FinishedAt = queue, false, "", nil
	if run.Status != domain.RunRunning {
		s.setStatus(domain.RunQueued)
	}
}
