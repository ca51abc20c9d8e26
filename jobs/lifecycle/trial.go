package lifecycle

import (
	"cmp"
	"strings"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

// A trial's way from admission to its end, when nothing fails.

func (e Admit) apply(s *step) {
	t, r := &s.Trial, &s.Trial.Record
	if r.Status.Final() || s.Run.Status == domain.RunPaused {
		return // that happened between the choice of the trial and the lock on its run
	}
	needsAgent := t.Phase == domain.PhaseBaseline
	if needsAgent && e.SpentBudget != "" {
		s.outOfBudget(e.SpentBudget)
		return
	}
	if strings.HasPrefix(s.Run.Message, waitingFor) {
		s.Run.Message = ""
	}
	if s.Run.Status == domain.RunQueued {
		s.setStatus(domain.RunRunning)
	}
	t.Leased = true
	r.Try++
	if needsAgent {
		r.Status, r.ArtifactPrefix, r.Provenance.Concurrency = result.Running, domain.TryPrefix(r), e.Concurrency
	} else {
		// Its agent may have run under another limit. The record has the larger.
		r.Status, r.Provenance.Concurrency = result.Evaluating, max(r.Provenance.Concurrency, e.Concurrency)
	}
	if needsAgent || r.StartedAt == nil {
		r.StartedAt = new(s.Now)
	}
	s.pickWorker()
}

func (s *step) pickWorker() {
	if s.Trial.Phase == domain.PhaseIndex || s.Trial.Phase == domain.PhaseAgent {
		s.do(PickWorker{domain.OfferAgent})
	} else {
		// The baseline runs where the evaluation will, so that both have the same limits.
		s.do(PickWorker{domain.OfferEvaluator})
	}
}

func (e WorkerPicked) apply(s *step) {
	if e.Worker == "" {
		s.unassign()
		return
	}
	t := &s.Trial
	t.Epoch, t.Worker = t.Epoch+1, e.Worker
	s.do(Enqueue{*t})
	if t.Phase == domain.PhaseIndex || t.Phase == domain.PhaseAgent {
		s.do(Save{*t}) // its status is still running, so there is nothing to log
	} else {
		s.publish()
	}
}

func (e Claim) apply(s *step) {
	// The queue may deliver a job twice.
	if s.Trial.Epoch != e.Epoch || s.Trial.Claimed {
		s.do(LeaseLost{})
		return
	}
	s.Trial.Claimed = true
	s.do(Save{s.Trial})
}

// accept takes a job's record, unless the lease has changed hands since the job began.
func (s *step) accept(j Job) bool {
	if s.Trial.Epoch != j.Epoch {
		s.do(LeaseLost{})
		return false
	}
	s.Trial.Record = j.Record
	return true
}

func (e Progress) apply(s *step) {
	// Only a job's end may end its trial. Else the run could end around a trial that then needs another try.
	if e.Record.Status.Final() {
		e.Record = s.Trial.Record
	}
	if !s.accept(e.Job) {
		return
	}
	for _, event := range e.Events {
		s.emit(event)
	}
	s.do(Save{s.Trial})
}

func (e PhaseDone) apply(s *step) {
	if s.accept(e.Job) {
		s.advance()
	}
}

// advance moves a trial to its next phase, unless this one or a user has ended it.
func (s *step) advance() {
	t := &s.Trial
	if t.Record.Status.Final() {
		s.finish()
		return
	}
	switch {
	case t.Phase == domain.PhaseAgent:
		t.Phase, t.Record.Status = domain.PhaseEvaluate, result.Evaluating
	case t.Phase == domain.PhaseBaseline && s.Run.Settings.Retrieval != nil:
		t.Phase = domain.PhaseIndex
	default:
		t.Phase = domain.PhaseAgent
	}
	t.Claimed = false
	if t.Cancel != "" {
		s.cancel(t.Cancel)
	} else {
		s.pickWorker()
	}
}

// cancel ends a trial at once, or asks its worker to.
func (s *step) cancel(status result.Status) {
	if s.Trial.Claimed {
		s.Trial.Cancel = status
		s.do(Save{s.Trial})
		return
	}
	MarkCancelled(&s.Trial.Record, status, s.Now)
	s.finish()
}

// finish stores a trial whose record is final, frees its slot, and sees what follows for the run.
func (s *step) finish() {
	s.release()
	s.saveAudit()
	s.do(CountTrial{s.Trial.Record})
	switch {
	case s.Run.StopRequested:
		s.do(CheckOpen{})
	case s.Trial.Record.Status == result.Stopped:
		s.do(ReadBudget{}) // no user stopped it, so a budget did
	default:
		s.pauseIfHopeless()
	}
}

// release frees the trial's slot. The new epoch shuts out the worker that had it.
func (s *step) release() {
	t := &s.Trial
	t.Leased, t.Claimed, t.Cancel = false, false, ""
	t.Epoch++
	s.publish()
}

// saveAudit stores what an audit's trial showed.
func (s *step) saveAudit() {
	r := s.Trial.Record
	if s.Run.Settings.Origin != domain.OriginAudit || !domain.HasFinding(r) {
		return
	}
	r.Stages, r.Changes = nil, nil
	if r.Provenance.Solution != "" {
		r.Message += " " + r.Provenance.Solution
	}
	s.do(SaveAudit{r.Benchmark, domain.Audit{
		TaskKey: cmp.Or(s.Trial.Task.AuditKey, r.TaskKey), Agent: r.Agent, Finding: r.Judgement,
		Fingerprint: s.Trial.Task.Fingerprint + " " + result.OrZero(r.Provenance.DataTree),
	}})
}
