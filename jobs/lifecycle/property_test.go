package lifecycle

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

// Workers, schedulers and users act in a random order. The invariants hold after each event,
// and the run then comes to an end once all is well again.
func TestAnyOrderOfEvents(t *testing.T) {
	for name, settings := range map[string]domain.Settings{
		"agent":     {Origin: domain.OriginAgent},
		"retrieval": {Origin: domain.OriginAgent, Retrieval: &domain.FrozenRetrieval{}},
		"score":     {Origin: domain.OriginScore},
	} {
		for _, slots := range []int{1, 2, 4} {
			t.Run(fmt.Sprint(name, " with ", slots), rapid.MakeCheck(func(t *rapid.T) { simulate(t, settings, slots) }))
		}
	}
}

func simulate(t *rapid.T, settings domain.Settings, slots int) {
	s := &simulation{
		world: newWorld(t, settings, slots+2), logf: t.Logf, slots: slots,
		// Rapid's own draws favour the first of a list, and so reach few of the states.
		random:  rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), uint64(slots))),
		written: map[string]bool{}, agentDone: map[int]bool{}, faults: map[int]int{},
	}
	s.checkInput = s.random.IntN(8) == 0
	// A few kinds of trouble at a time meet one another more often than all of them would.
	actions := slices.Repeat([]func(*simulation){(*simulation).admit, (*simulation).claim, (*simulation).succeed}, 2)
	for _, name := range slices.Sorted(maps.Keys(troubles)) {
		if s.random.IntN(2) == 0 {
			actions = append(actions, troubles[name])
		}
	}
	for range 200 - rapid.IntRange(0, 200).Draw(t, "actions left out") {
		pick(s, actions)(s)
	}
	s.driveToEnd()
}

var troubles = map[string]func(*simulation){
	// These end a run, so they are rare.
	"stop": rarely(func(s *simulation) { s.send(wholeRun, Stop{}) }),
	"skip": rarely(func(s *simulation) { s.send(pick(s, s.trials).Position, Skip{}) }),

	"resume": func(s *simulation) { s.resume() },
	"unskip": func(s *simulation) { s.send(pick(s, s.trials).Position, Unskip{domain.SharedQueue}) },
	"budget": func(s *simulation) { s.spentBudget = pick(s, []string{"", "campaign's budget is spent"}) },
	"workers come and go": func(s *simulation) {
		s.away = map[string]bool{pick(s, []string{"", domain.OfferAgent, domain.OfferEvaluator}): true}
	},
	// Its worker stays among the jobs, and may wake late.
	"lease expires": func(s *simulation) {
		if job, ok := pickAny(s, s.queue); ok {
			s.send(job.Position, LeaseExpired{job.Epoch})
		}
		if t, ok := pickAny(s, s.where(leased)); ok {
			s.send(t.Position, LeaseExpired{t.Epoch})
		}
	},
	"job delivered again": func(s *simulation) {
		if job, ok := pickAny(s, s.queue); ok {
			s.claimJob(job)
		}
	},
	"admitted too late": func(s *simulation) {
		if t, ok := pickAny(s, s.where(func(t domain.Trial) bool { return !t.Leased })); ok {
			s.send(t.Position, Admit{s.slots, s.spentBudget})
		}
	},
	"slow commit": func(s *simulation) {
		if j, ok := pickAny(s, s.jobs); ok {
			s.work(j)
		}
	},
	"progress": func(s *simulation) {
		if j, ok := pickAny(s, s.jobs); ok {
			s.work(j)
			s.send(j.Position, Progress{j.job(), []domain.Event{{Type: domain.EventProgress}}})
		}
	},
	"fault":    endJob(func(_ *simulation, j Job) Event { return Failed{j, result.ReasonPlatformError, "broke"} }),
	"shutdown": endJob(func(_ *simulation, j Job) Event { return Shutdown{j} }),
	"error": endJob(func(s *simulation, j Job) Event {
		reasons := []string{result.ReasonDiskFull, result.ReasonRequestFailed, result.ReasonStageError}
		MarkError(&j.Record, pick(s, reasons), "failed", s.now)
		return PhaseDone{j}
	}),
	"worker obeys a user": func(s *simulation) {
		j, ok := pickAny(s, s.jobs)
		if ok && s.trials[j.Position].Cancel != "" {
			MarkCancelled(&j.Record, s.trials[j.Position].Cancel, s.now)
			s.end(j, PhaseDone{j.job()})
		}
	},
}

func rarely(action func(*simulation)) func(*simulation) {
	return func(s *simulation) {
		if s.random.IntN(4) == 0 {
			action(s)
		}
	}
}

type simulation struct {
	*world
	logf   func(string, ...any)
	random *rand.Rand
	slots  int
	// jobs were claimed, and their workers have yet to end them.
	jobs []*claimedJob
	// written has the files that a worker has written, or still may.
	written map[string]bool
	// By the trial's position: whether its agent's work is stored, and the faults since a user last queued it.
	agentDone map[int]bool
	faults    map[int]int
}

// claimedJob has the worker's own copy of the trial.
type claimedJob struct {
	domain.Trial
	prefix            string
	worked, leftFiles bool
}

func (j *claimedJob) job() Job { return Job{j.Epoch, j.Record} }

func pick[T any](s *simulation, from []T) T { return from[s.random.IntN(len(from))] }

func pickAny[T any](s *simulation, from []T) (value T, ok bool) {
	if len(from) == 0 {
		return value, false
	}
	return pick(s, from), true
}

func (s *simulation) admit() {
	next := s.where(waiting)
	if len(next) > 0 && len(s.where(leased)) < s.slots && !s.run.Status.Final() {
		s.send(next[0].Position, Admit{s.slots, s.spentBudget})
	}
}

func (s *simulation) resume() bool {
	return s.send(wholeRun, Resume{domain.SharedQueue, s.spentBudget})
}

func (s *simulation) claim() {
	if t, ok := pickAny(s, s.where(func(t domain.Trial) bool { return t.Leased && !t.Claimed })); ok {
		sent := slices.ContainsFunc(s.queue, func(job domain.Trial) bool {
			return job.ID == t.ID && job.Epoch == t.Epoch && job.Worker == t.Worker
		})
		require.True(s.t, sent, "a trial holds a slot, and no worker was sent its job")
		s.claimJob(*t)
	}
}

func (s *simulation) claimJob(job domain.Trial) {
	if !s.send(job.Position, Claim{job.Epoch}) {
		return
	}
	j := &claimedJob{Trial: s.trials[job.Position]}
	j.prefix = j.Record.ArtifactPrefix
	if j.Phase == domain.PhaseEvaluate {
		j.prefix = domain.TryPrefix(&j.Record)
	} else {
		require.False(s.t, s.agentDone[j.Position] || s.run.Settings.Origin.Given(), "a finished agent runs again")
	}
	for _, file := range []string{j.prefix + string(j.Phase), j.prefix + result.ResultFile} {
		require.False(s.t, s.written[file], "%s is written twice", file)
		s.written[file] = true
	}
	s.jobs = append(s.jobs, j)
}

// work fills in the worker's record, as the phase would.
func (s *simulation) work(j *claimedJob) {
	if j.worked {
		return
	}
	r := &j.Record
	j.worked, j.leftFiles = true, j.Phase == domain.PhaseAgent || s.random.IntN(2) == 0
	r.ArtifactPrefix = j.prefix
	if j.leftFiles {
		r.AddArtifacts(result.Artifact{Name: string(j.Phase)})
	}
	switch {
	case j.Phase == domain.PhaseAgent && s.spentBudget != "":
		MarkCancelled(r, result.Stopped, s.now)
	// An agent's phase gives a verdict if the patch is too large.
	case j.Phase == domain.PhaseEvaluate, j.Phase == domain.PhaseAgent && s.random.IntN(8) == 0:
		r.Verified = new(s.random.IntN(2) == 0)
		MarkEnded(r, result.Judged, s.now)
	default:
		r.Stages = []result.Stage{{ID: "tests", Status: result.StageRunning}}
	}
	if j.Phase == domain.PhaseAgent && s.trials[j.Position].Epoch == j.Epoch {
		s.finishedWork[j.Position] = *r
		// Unless it has ended the trial, its worker has only to commit, and writes no result even if it wakes late.
		s.agentDone[j.Position], s.written[j.prefix+result.ResultFile] = !r.Status.Final(), r.Status.Final()
	}
}

func (s *simulation) succeed() {
	j, ok := pickAny(s, s.jobs)
	if !ok {
		return
	}
	s.work(j)
	if s.end(j, PhaseDone{j.job()}) && !j.Record.Status.Final() {
		s.written[j.prefix+string(j.Phase)], s.written[j.prefix+result.ResultFile] = j.leftFiles, false
	}
}

// endJob ends some job badly. An agent's that has done its work has only to commit it.
func endJob(event func(*simulation, Job) Event) func(*simulation) {
	return func(s *simulation) {
		if j, ok := pickAny(s, s.jobs); ok && (j.Phase != domain.PhaseAgent || !j.worked) {
			s.end(j, event(s, j.job()))
		}
	}
}

func (s *simulation) end(j *claimedJob, event Event) (accepted bool) {
	s.jobs = slices.DeleteFunc(s.jobs, func(other *claimedJob) bool { return other == j })
	if s.trials[j.Position].Epoch == j.Epoch {
		delete(s.finishedWork, j.Position)
	}
	accepted = s.send(j.Position, event)
	if done, ok := event.(PhaseDone); ok && accepted && done.Record.Status == result.Judged {
		require.Equal(s.t, done.Record, s.trials[j.Position].Record, "a verdict was lost")
	}
	return accepted
}

// driveToEnd has the workers do their jobs, and a user resume the run if it is paused.
func (s *simulation) driveToEnd() {
	s.away = nil
	for round := 0; len(s.where(open)) > 0; round++ {
		require.Less(s.t, round, 10*len(s.trials)+len(s.written), "the run is stuck: %s", s.run.Status)
		s.admit()
		s.claim()
		s.succeed()
		if s.run.Status == domain.RunPaused {
			s.resume()
		}
	}
	if s.run.Status == domain.RunPaused {
		s.send(wholeRun, Stop{})
	}
	require.True(s.t, s.run.Status.Final())
}

// send applies an event, and checks the invariants.
func (s *simulation) send(position int, event Event) (accepted bool) {
	before := s.tables
	effects, accepted := s.world.send(position, event)
	s.logf("%T on %d: %s", event, position, effectList(effects))
	if epoch, fenced := epochOf(event); fenced && epoch != before.trials[position].Epoch {
		require.Equal(s.t, before, s.tables, "a stale epoch changed something")
	}
	for _, effect := range effects {
		if _, ok := effect.(CountFault); ok {
			s.faults[position]++
		}
	}
	for i, t := range s.trials {
		s.checkChange(before.trials[i], t, event)
		s.checkTrial(t)
	}
	s.checkRun(before, event)
	return accepted
}

// effectList is described only if a failure prints it.
type effectList []Effect

func (l effectList) String() string { return fmt.Sprintf("%q", describeAll(l)) }

func epochOf(event Event) (epoch int, fenced bool) {
	switch e := event.(type) {
	case Claim:
		return e.Epoch, true
	case LeaseExpired:
		return e.Epoch, true
	case Progress:
		return e.Epoch, true
	case PhaseDone:
		return e.Epoch, true
	case Failed:
		return e.Epoch, true
	case Shutdown:
		return e.Epoch, true
	}
	return 0, false
}

// must is cheaper than require, for what is checked of every trial after every event.
func (s *simulation) must(holds bool, otherwise string) {
	if !holds {
		require.FailNow(s.t, otherwise)
	}
}

func (s *simulation) checkTrial(t domain.Trial) {
	r := t.Record
	s.must(!t.Leased || open(t), "an ended trial holds a slot")
	s.must(!t.Claimed || t.Leased, "a trial is claimed without a lease")
	s.must(t.Cancel == "" || t.Claimed, "a trial is asked to end, and no worker will hear it")
	s.must(t.Cancel != result.Stopped || s.run.StopRequested, "a trial is being stopped in a run that is not")
	s.must(open(t) == (r.FinishedAt == nil), "finishedAt does not match the status")
	s.must(r.Verified == nil || r.Status == result.Judged, "a trial that is not judged has a verdict")
	s.must(s.faults[t.Position] <= 4 && (s.faults[t.Position] < 4 || !open(t)), "a trial gets a fifth try")
	// Every try but the present one is on record, once.
	s.must(r.Try == len(r.EarlierTries) || r.Try == len(r.EarlierTries)+1, "a try is not on record")
	for i, earlier := range r.EarlierTries {
		s.must(earlier.Try == i+1, "the earlier tries are not numbered from 1")
	}
}

func (s *simulation) checkChange(before, t domain.Trial, event Event) {
	_, resumed := event.(Resume)
	_, unskipped := event.(Unskip)
	switch was := before.Record.Status; {
	case was == result.Judged:
		require.Equal(s.t, before, t, "a verdict was overwritten")
	case was.Final() && t.Record.Status != was:
		s.must(resumed && was != result.Skipped || unskipped && was == result.Skipped, "an ended trial changed")
		s.must(t.Faults == 0 || !open(t), "a reopened trial does not get all its tries")
		s.faults[t.Position] = 0
	}
	s.must(t.Epoch >= before.Epoch, "the epoch fell")
	sameHolder := t.Leased == before.Leased && t.Phase == before.Phase && t.Worker == before.Worker
	s.must(sameHolder || t.Epoch > before.Epoch, "the lease changed hands within an epoch")
	s.must(before.Cancel == "" || t.Epoch == before.Epoch || !open(t), "a trial went on after a user had ended it")
	if _, stopped := event.(Stop); stopped {
		s.must(!open(t) || t.Cancel == result.Stopped, "a stop missed a trial")
	}
	if _, admitted := event.(Admit); admitted && t.Leased && !before.Leased {
		s.must(s.spentBudget == "" || t.Phase == domain.PhaseEvaluate, "an agent was admitted with the budget spent")
	}
}

func (s *simulation) checkRun(before tables, event Event) {
	run, anyOpen := s.run, len(s.where(open)) > 0
	s.must(!run.Status.Final() || !anyOpen, "the run has ended, and a trial is open")
	s.must(run.Status.Final() || anyOpen || run.Status == domain.RunPaused && !run.StopRequested,
		"no trial is open, and the run has not ended")
	s.must(run.Status != domain.RunPaused || !run.StopRequested || len(s.where(waiting)) == 0,
		"a trial waits in a run that neither admits it nor can be resumed")
	s.must(run.Status.Final() == (run.FinishedAt != nil), "the run's finishedAt does not match its status")
	s.must(!run.Status.Final() || run.StopRequested == (run.Status == domain.RunStopped),
		"the run ended as the wrong one")
	if _, admitted := event.(Admit); admitted && before.run.Status == domain.RunPaused {
		require.Equal(s.t, before, s.tables, "a paused run admitted a trial")
	}
	logged := before.run.Status
	for _, e := range s.log[len(before.log):] {
		if e.Type == domain.EventRun {
			logged = domain.RunStatus(e.Status)
		}
	}
	s.must(logged == run.Status, "the run's status is not the last that it logged")
}
