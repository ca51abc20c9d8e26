// Package lifecycle holds the rules by which runs and trials change, as one pure function, [Step].
//
// A run may have 10,000 trials, so a [State] has only the one that an event is about. Step changes the others by
// bulk effects, and asks what it must know of them by a question: a last effect, whose answer is the next event.
// The caller applies all the steps that follow from one event in one transaction, with the run locked.
package lifecycle

import (
	"time"

	"assay/jobs/domain"
)

// State is all that a step knows, besides its event.
type State struct {
	Run domain.Run
	// Trial is the one that the event is about. It is zero if the event is about the run.
	Trial domain.Trial
	Now   time.Time
}

// Step returns the state after an event, and what must be done, in order, to make it so.
// It changes nothing that its arguments point to.
func Step(state State, event Event) (State, []Effect) {
	s := &step{State: state}
	event.apply(s)
	return s.State, s.effects
}

// step collects one call's result.
type step struct {
	State
	effects []Effect
}

func (s *step) do(e Effect) { s.effects = append(s.effects, e) }

// emit adds an event about the trial to the run's log.
func (s *step) emit(e domain.Event) {
	e.TrialID, e.TaskKey = s.Trial.ID, s.Trial.Record.TaskKey
	s.do(Emit{e})
}

// publish saves the trial, and logs its status.
func (s *step) publish() {
	r := s.Trial.Record
	s.emit(domain.Event{Type: domain.EventTrial, Status: string(r.Status), Message: r.Message})
	s.do(Save{s.Trial})
}

func (s *step) setStatus(status domain.RunStatus) {
	s.Run.Status = status
	if status == domain.RunRunning && s.Run.StartedAt == nil {
		s.Run.StartedAt = new(s.Now)
	} else if status.Final() {
		s.Run.FinishedAt = new(s.Now)
	}
	s.do(Emit{domain.Event{Type: domain.EventRun, Status: string(status), Message: s.Run.Message}})
}
