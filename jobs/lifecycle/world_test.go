package lifecycle

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/plugins/sdk"
)

// tables is what the database holds of one run.
type tables struct {
	run    domain.Run
	trials []domain.Trial
	log    []domain.Event
	// queue has the jobs that were sent to workers.
	queue []domain.Trial
}

// world does in memory what the scheduler does on Postgres.
type world struct {
	t require.TestingT
	tables
	now time.Time
	// away are the roles that no worker plays.
	away        map[string]bool
	spentBudget string
	// finishedWork has the records that workers stored as their agents ended, by the trial's position.
	finishedWork map[int]result.Trial
	// checkInput is whether to check that Step leaves its input alone, which takes far longer than the step.
	checkInput bool
}

// wholeRun is the position of an event that is about no trial.
const wholeRun = -1

func newWorld(t require.TestingT, settings domain.Settings, trials int) *world {
	settings.Stages = []sdk.Stage{{Metric: "tests"}}
	w := &world{
		t: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		away: map[string]bool{}, finishedWork: map[int]result.Trial{}, checkInput: true,
	}
	w.run = domain.Run{ID: "R", Status: domain.RunQueued, Queue: domain.SharedQueue, Settings: settings}
	for i := range trials {
		id := fmt.Sprint("t", i)
		trial := domain.Trial{
			ID: id, RunID: w.run.ID, Position: i, Phase: domain.PhaseBaseline,
			Record: domain.Unstarted(result.Trial{ID: id, RunID: w.run.ID, TaskKey: id, Repeat: 1}, settings),
		}
		if settings.Origin.Given() {
			trial.Phase, trial.Record.ArtifactPrefix = domain.PhaseEvaluate, "runs/R/"+id+"/1/try-1/"
		}
		w.trials = append(w.trials, trial)
	}
	return w
}

// send applies an event and the answers that follow from it, all or nothing. It returns their effects.
func (w *world) send(position int, event Event) (all []Effect, accepted bool) {
	before := w.tables
	w.trials = slices.Clone(w.trials)
	w.now = w.now.Add(time.Second)
	state := State{Run: w.run, Now: w.now}
	if position != wholeRun {
		state.Trial = w.trials[position]
	}
	for event != nil {
		input, asked := w.marshal(state, event), event
		next, effects := Step(state, event)
		require.Equal(w.t, input, w.marshal(state, event), "Step changed its input")
		all, state, event, w.run = append(all, effects...), next, nil, next.Run
		for _, effect := range effects {
			require.Nil(w.t, event, "a question is not the last effect of %T", asked)
			switch effect.(type) {
			case Refuse, LeaseLost:
				w.tables = before
				return all, false
			}
			event = w.execute(state.Trial, effect)
		}
	}
	if state.Trial.ID != "" {
		require.Equal(w.t, state.Trial, w.trials[state.Trial.Position], "the trial's new state was not saved")
	}
	return all, true
}

func (w *world) marshal(state State, event Event) string {
	if !w.checkInput {
		return ""
	}
	data, err := json.Marshal([]any{state, event})
	require.NoError(w.t, err)
	return string(data)
}

func (w *world) execute(t domain.Trial, effect Effect) (answer Event) {
	switch e := effect.(type) {
	case Save:
		w.trials[e.Trial.Position] = e.Trial
	case Emit:
		w.run.LastEvent++
		w.log = append(w.log, e.Event)
	case Enqueue:
		w.queue = append(w.queue, e.Trial)
	case StopWaiting:
		w.stop(e.Apply)
	case StopUnpaid:
		w.stop(e.Apply)
	case Reopen:
		var begun []*domain.Trial
		for i, t := range w.trials {
			after, ok := e.Apply(t)
			w.trials[i] = after
			if ok {
				begun = append(begun, &after)
			}
		}
		return Reopened{e.Resume, begun, len(w.where(open)) > 0}
	case PickWorker:
		if w.away[e.Role] {
			return WorkerPicked{}
		}
		return WorkerPicked{e.Role + "-worker"}
	case RecoverWork:
		record, finished := w.finishedWork[t.Position]
		if !finished {
			record = t.Record
		}
		delete(w.finishedWork, t.Position)
		return WorkRecovered{record, finished}
	case ReadBudget:
		return BudgetRead{w.spentBudget}
	case CheckOpen:
		return OpenChecked{len(w.where(open)) > 0}
	case ListLeased:
		return LeasedListed{w.where(leased)}
	case ListLatest:
		ended := w.where(func(t domain.Trial) bool {
			return t.Record.Status == result.Judged || t.Record.Status == result.Error
		})
		slices.SortFunc(ended, func(a, b *domain.Trial) int {
			return b.Record.FinishedAt.Compare(*a.Record.FinishedAt)
		})
		return LatestListed{ended[:min(e.Limit, len(ended))]}
	}
	return nil
}

func (w *world) stop(apply func(domain.Trial, time.Time) domain.Trial) {
	for i, t := range w.trials {
		w.trials[i] = apply(t, w.now)
	}
}

func (w *world) where(match func(domain.Trial) bool) (found []*domain.Trial) {
	for _, t := range w.trials {
		if match(t) {
			found = append(found, &t)
		}
	}
	return found
}

func open(t domain.Trial) bool    { return !t.Record.Status.Final() }
func leased(t domain.Trial) bool  { return t.Leased }
func waiting(t domain.Trial) bool { return open(t) && !t.Leased }
